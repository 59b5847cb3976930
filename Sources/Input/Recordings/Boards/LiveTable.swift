import ShakeMotion

/// Lines of one layout. Their samples are held back until they show their units.
struct LiveTable {
    /// Seconds of samples that units are first worked out from, and the most samples held for that.
    private static let trial = 0.5
    private static let mostHeld = 1000
    /// Samples that are enough, however quickly they came.
    private static let enough = 50

    private enum State {
        case holding([MotionSample], nextTrial: Double?)
        /// `timeScale` is the seconds in a unit of the samples' times; nil if arrival is the only clock.
        case passingThrough(Scales, timeScale: Double?)
    }

    private let plan: ColumnPlan
    private let request: TableRequest
    private var reader: RowReader
    private var state = State.holding([], nextTrial: nil)
    private var clock = ArrivalClock()
    private var previousTime: Double?
    /// Why the units couldn't be worked out.
    private(set) var problem: RecordingProblem?
    /// Whether the latest samples came straight through, with none that were held.
    private(set) var isPassingThrough = false

    init(_ plan: ColumnPlan, request: TableRequest) {
        self.plan = plan
        self.request = request
        reader = RowReader(plan)
    }

    mutating func sample(from row: Row) -> MotionSample? {
        try? reader.sample(from: row)
    }

    mutating func add(_ arrived: [MotionSample], at now: Double) -> [MotionSample] {
        clock.noteArrival(of: arrived.count, at: now)
        switch state {
        case .passingThrough(let scales, let timeScale):
            isPassingThrough = true
            return finished(arrived, scales, timeScale: timeScale)
        case .holding(let earlier, let nextTrial):
            let held = Array((earlier + arrived).suffix(max(Self.mostHeld, arrived.count)))
            let due = nextTrial ?? now + Self.trial
            // A sender that hands over everything at once may send nothing more.
            let isDue = now >= due || arrived.count >= Self.enough
            state = .holding(held, nextTrial: isDue ? now + Self.trial : due)
            guard isDue, let found = units(of: held) else { return [] }
            state = .passingThrough(found.scales, timeScale: found.timeScale)
            return finished(held, found.scales, timeScale: found.timeScale)
        }
    }

    private mutating func units(of samples: [MotionSample]) -> (scales: Scales, timeScale: Double?)? {
        let evidence = UnitEvidence(samples: samples, warnings: Warnings())
        do {
            let timeScale = try ownTimeScale(evidence)
            // Without a clock of their own, the samples are judged by their numbers in line.
            let numbered = samples.enumerated().map { index, sample in
                var sample = sample
                if timeScale == nil { sample.time = Double(index) }
                return sample
            }
            guard let seconds = timeScale ?? clock.period else { return nil }
            let scales = try Scales(
                plan: plan, request: request,
                evidence: UnitEvidence(samples: numbered, warnings: evidence.warnings), timeScale: seconds)
            (plan.warnings + evidence.warnings.all).forEach(request.warnings.add)
            problem = nil
            return (scales, timeScale)
        } catch {
            problem = error
            return nil
        }
    }

    /// Nil if the lines have no times, or only a count or a clock too coarse to tell each from the next.
    private func ownTimeScale(_ evidence: UnitEvidence) throws(RecordingProblem) -> Double? {
        if let rate = request.options.rate { return 1 / rate }
        guard plan.hasTime else { return nil }
        let steps = zip(evidence.samples.dropFirst(), evidence.samples).map { $0.time - $1.time }
        if steps.count(where: { $0 < 0 }) > max(2, steps.count / 8) { throw .firstColumnIsNoTime }
        guard steps.count(where: { $0 <= 0 }) <= steps.count / 8 else { return nil }
        return try? evidence.timeUnit(named: reader.hasClockTimes ? .seconds : plan.timeUnit).scale
    }

    private mutating func finished(_ samples: [MotionSample], _ scales: Scales, timeScale: Double?) -> [MotionSample] {
        // Only a first arrival has no measured rate, and then its samples have times of their own.
        let period = clock.period ?? 0.01
        let steps = samples.map { sample in
            defer { previousTime = sample.time }
            guard let timeScale, let previousTime else { return period }
            // A board that restarts, or a damaged line, makes the time jump.
            let step = (sample.time - previousTime) * timeScale
            return step > 0 && step < 1 ? step : period
        }
        return zip(samples, clock.times(after: steps)).map { sample, time in
            var sample = sample
            sample.time = time
            scales.apply(to: &sample)
            return sample
        }
    }
}
