import ShakeMotion

/// A table's samples in seconds, g and radians a second. Units that the table doesn't name come from its first rows.
struct ScaledTable<Rows: RowSource>: SampleDecoder {
    private static var lookAhead: Int { 8192 }

    private var decoder: TableDecoder<Rows>
    private var firstSamples: [MotionSample] = []
    private let timeScale: Double
    private let scales: Scales

    init(_ rows: Rows, request: TableRequest) throws(RecordingProblem) {
        let plan = rows.plan
        let options = request.options
        let warnings = request.warnings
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
            timeScale = try evidence.timeUnit(named: decoder.reader.hasClockTimes ? .seconds : plan.timeUnit).scale
        }
        if evidence.showsThousandsMarksInTimes { throw .thousandsMarks }
        scales = try Scales(plan: plan, request: request, evidence: evidence, timeScale: timeScale)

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
            scales.apply(to: &batch[index])
        }
    }
}
