import ShakeMotion

/// Works out units from a table's first samples, where the numbers leave no real doubt, and says so.
struct UnitEvidence {
    enum Scale {
        case unit(Unit)
        case counts(Counts)
    }

    let samples: [MotionSample]
    let warnings: Warnings

    /// Also checks that the times can be used at all.
    func timeUnit(named: Unit?) throws(RecordingProblem) -> Unit {
        let steps = zip(samples.dropFirst(), samples).map { $0.time - $1.time }
        let forward = steps.filter { $0 > 0 }
        if steps.count(where: { $0 < 0 }) > max(2, forward.count / 2) { throw .timeRunsBackwards }
        if forward.isEmpty, steps.count > 8 { throw .timeStandsStill }
        if let named { return named }

        // Rows that share a time share its step.
        let step = (forward.median ?? 0) * Double(forward.count) / Double(max(1, steps.count))
        let last = samples.last?.time ?? 0
        let units: [(unit: Unit, name: String)] = [
            (.seconds, "seconds"), (.milliseconds, "milliseconds"), (.microseconds, "microseconds"),
            (.nanoseconds, "nanoseconds"),
        ]
        let epoch = units.first { (9e8...4e9).contains(last * $0.unit.scale) }
        if let epoch, step == 0 || (2e-4...5).contains(step * epoch.unit.scale) { return epoch.unit }
        // 0, 1, 2... may be seconds, milliseconds or a mere count.
        if steps.count > 1, steps.allSatisfy({ $0 == 1 }) { throw .needsRate }
        // Motion is recorded at 2 to 2,000 Hz, a span that only one of the units can give.
        guard let match = units.first(where: { step * $0.unit.scale < 0.5 }) else { throw .needsRate }
        if match.unit != .seconds {
            warnings.add("Its times name no unit, and are read as \(match.name). If that is wrong, give --rate HZ.")
        }
        return match.unit
    }

    func accelerationScale(timeScale: Double, plan: ColumnPlan) throws(RecordingProblem) -> Scale {
        let gravity = GravityEvidence(samples, timeScale: timeScale)
        if gravity.hasOffset(axes: plan.hasZ ? 3 : 2) { throw .needsCounts }
        if gravity.areUnsigned { throw .unsignedCounts }
        if let unit = gravity.unit {
            warnings.add("It names no unit; gravity shows it to be \(unit.rawValue). If that is wrong, give --unit.")
            return .unit(.acceleration(unit))
        }
        if let perG = gravity.countsPerG {
            warnings.add(
                "It names no unit; its stillest stretch shows raw counts, \(Int(perG)) to the g. "
                    + "If that is wrong, give --counts or --unit.")
            return .counts(Counts(perG: perG))
        }
        guard let likely = plan.likelyUnit else {
            throw samples.allSatisfy { $0.acceleration == .zero } ? .allZeros : .needsUnit
        }
        warnings.add("It names no unit; its columns suggest \(likely.rawValue). If that is wrong, give --unit.")
        return .unit(.acceleration(likely))
    }

    // Whole numbers that stop short of 1000 and carry on as 1.000 have thousands marks, read as decimal marks.

    var showsThousandsMarksInTimes: Bool {
        let times = samples.map(\.time)
        guard let drop = times.indices.dropFirst().first(where: { times[$0] < times[$0 - 1] }) else { return false }
        return times[..<drop].allSatisfy(\.isWhole) && (500..<1000).contains(times[drop - 1])
            && (1..<1.5).contains(times[drop])
    }

    var showsThousandsMarksInMilliG: Bool {
        let sizes = samples.flatMap { [$0.acceleration.x, $0.acceleration.y, $0.acceleration.z] }.map(abs)
        let fractional = sizes.filter { !$0.isWhole }
        return !fractional.isEmpty && fractional.allSatisfy((1..<20).contains)
            && sizes.contains(where: (20..<1000).contains)
            && sizes.allSatisfy { $0 < 1000 }
    }

    /// Nil if there is no gyroscope, if it turned too little to tell, or if it may give raw counts.
    func rotationUnit(mayBeCounts: Bool) -> Unit? {
        guard let fastest = samples.compactMap({ $0.rotationRate?.length }).max() else { return nil }
        // Gyroscopes end at 2,000 degrees, or 35 radians, a second on each axis.
        if fastest > 61, !mayBeCounts {
            warnings.add("Its gyroscope names no unit, and is read as degrees a second.")
            return .degreesPerSecond
        }
        warnings.add("Its gyroscope names no unit, so twists are not sought. Add (rad/s) or (deg/s) to its columns.")
        return nil
    }
}

extension Double {
    fileprivate var isWhole: Bool { self == rounded() }
}

extension [Double] {
    var median: Double? { isEmpty ? nil : sorted()[count / 2] }
}
