import ShakeMotion

/// A table's samples in seconds, g and radians a second. Units that the table doesn't name come from its first rows.
struct ScaledTable<Rows: RowSource>: SampleDecoder {
    private static var lookAhead: Int { 8192 }

    private var decoder: TableDecoder<Rows>
    private var firstSamples: [MotionSample] = []
    private let timeScale: Double
    private let vectorScale: Double
    private let rotationScale: Double?

    init(_ rows: Rows, request: TableRequest) throws(RecordingProblem) {
        let (plan, options, warnings) = (rows.plan, request.options, request.warnings)
        guard plan.hasTime || options.rate != nil else { throw .needsRate }
        plan.warnings.forEach(warnings.add)
        decoder = TableDecoder(rows, warnings: warnings)
        var samples: [MotionSample] = []
        try decoder.read(into: &samples, upTo: Self.lookAhead)
        guard !samples.isEmpty else { throw .noSamples }
        let evidence = UnitEvidence(samples: samples, warnings: warnings)

        if let rate = options.rate {
            timeScale = 1 / rate
        } else {
            timeScale = try evidence.timeUnit(named: decoder.hasClockTimes ? .seconds : plan.timeUnit).scale
        }
        if let unit = options.unit {
            if case .acceleration(let named) = plan.vectorUnit, named != unit {
                warnings.add("The file's unit seems to be \(named.rawValue), but --unit says \(unit.rawValue).")
            }
            vectorScale = unit.inG
        } else if let unit = plan.vectorUnit {
            vectorScale = unit.scale
        } else {
            guard request.quantity == .acceleration else { throw .needsUnit }
            vectorScale = try evidence.accelerationUnit(timeScale: timeScale, likely: plan.likelyUnit).inG
        }
        if evidence.showsThousandsMarks(inMilliG: vectorScale == AccelerationUnit.milliG.inG) { throw .thousandsMarks }
        rotationScale = (plan.rotationUnit ?? evidence.rotationUnit())?.scale

        // Apps write zeros until the sensor's first reading, and Sensor Logger dates them to the phone's last start.
        let real = samples.firstIndex { $0.acceleration != .zero } ?? 0
        let afterPause = (0..<real).last { abs(samples[$0 + 1].time - samples[$0].time) * timeScale > 1 }
        firstSamples = Array(samples[(afterPause.map { $0 + 1 } ?? 0)...])
    }

    var fractionRead: Double? { decoder.rows.fractionRead }

    mutating func read(into batch: inout [MotionSample]) throws(RecordingProblem) {
        if firstSamples.isEmpty { try decoder.read(into: &batch, upTo: batchSize) } else { swap(&batch, &firstSamples) }
        for index in batch.indices {
            batch[index].time *= timeScale
            batch[index].acceleration *= vectorScale
            if let rate = batch[index].rotationRate { batch[index].rotationRate = rotationScale.map { rate * $0 } }
        }
    }
}
