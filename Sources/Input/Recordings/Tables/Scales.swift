import ShakeMotion

/// What turns a table's numbers into g and radians a second: from the options, its names, or its first samples.
struct Scales {
    private let zero: SIMD3<Double>
    private let vector: Double
    private let rotation: Double?
    private let faceAxis: FaceAxis

    /// `timeScale` is the seconds in one unit of the samples' times.
    init(plan: ColumnPlan, request: TableRequest, evidence: UnitEvidence, timeScale: Double) throws(RecordingProblem) {
        let scale = try Self.accelerationScale(plan: plan, request: request, evidence: evidence, timeScale: timeScale)
        switch scale {
        case .unit(let unit):
            if unit == .acceleration(.milliG), evidence.showsThousandsMarksInMilliG { throw .thousandsMarks }
            zero = .zero
            vector = unit.scale
            rotation = (plan.rotationUnit ?? evidence.rotationUnit(mayBeCounts: false))?.scale
        case .counts(let counts):
            zero = SIMD3(counts.zero, counts.zero, plan.hasZ ? counts.zero : 0)
            vector = 1 / counts.perG
            rotation = (plan.rotationUnit ?? evidence.rotationUnit(mayBeCounts: true))?.scale
        }
        faceAxis = request.faceAxis
    }

    @inline(__always)
    func apply(to sample: inout MotionSample) {
        sample.acceleration = (sample.acceleration - zero) * vector
        guard let rate = sample.rotationRate else { return }
        sample.rotationRate = rotation.map { rate * $0 }
        sample.faceAxis = faceAxis
    }

    private static func accelerationScale(
        plan: ColumnPlan, request: TableRequest, evidence: UnitEvidence, timeScale: Double
    ) throws(RecordingProblem) -> UnitEvidence.Scale {
        func noteOverride(_ words: String) {
            guard case .acceleration(let named) = plan.vectorUnit, named != request.options.unit else { return }
            evidence.warnings.add("The file's unit seems to be \(named.rawValue), but \(words).")
        }
        if let counts = request.options.counts {
            noteOverride("--counts says otherwise")
            return .counts(counts)
        }
        if let unit = request.options.unit {
            noteOverride("--unit says \(unit.rawValue)")
            return .unit(.acceleration(unit))
        }
        if let unit = plan.vectorUnit { return .unit(unit) }
        guard request.quantity == .acceleration else { throw .needsUnit }
        return try evidence.accelerationScale(timeScale: timeScale, plan: plan)
    }
}
