import ShakeMotion

/// What the steady part of some readings says about their scale. Gravity is the one known quantity.
struct GravityEvidence {
    /// Fewer counts in a g could as well be the bias of a sensor that leaves gravity out.
    private static let fewestCounts = 100.0
    /// No sensor's range is wider than this many g.
    private static let widestRange = 32.0

    private struct Stretch {
        let steady: Double
        let unsteady: Double

        var restlessness: Double { steady > 0 ? unsteady / steady : .infinity }
        var isStill: Bool { restlessness < 0.1 }
    }

    private let readings: [SIMD3<Double>]
    /// Seconds between them.
    private let step: Double

    init(_ samples: [MotionSample], timeScale: Double) {
        readings = samples.map(\.acceleration)
        step = zip(samples.dropFirst(), samples).map { ($0.time - $1.time) * timeScale }.filter { $0 > 0 }.median ?? 1
    }

    /// An analogue sensor reads about half its range at 0 g. Its axes are all large and never negative, so that
    /// their length may be anything, and is often near 1,000.
    func hasOffset(axes: Int) -> Bool {
        let mean = readings.reduce(.zero, +) / Double(readings.count)
        return mean.length > Self.fewestCounts && (0..<axes).allSatisfy { mean[$0] > 0.33 * mean.length }
            && readings.allSatisfy { $0.min() >= 0 } && areWhole
    }

    /// A sketch that forgets the sign of a 16-bit count prints -1 as 65535.
    var areUnsigned: Bool {
        areWhole && readings.allSatisfy { $0.min() >= 0 && $0.max() <= 65535 }
            && readings.contains { $0.max() > 60000 } && readings.contains { $0.min() < 5000 }
    }

    /// The unit in which the steady part is 1 g. A recording without gravity has none.
    var unit: AccelerationUnit? {
        let stretches = stretches(seconds: 0.5)
        let still = stretches.filter(\.isStill).map(\.steady)
        let steady = stretches.map(\.steady).median ?? 0
        let strength = readings.map(\.length).median ?? 0
        return AccelerationUnit.allCases.first { unit in
            let restsAtOneG = still.count * 10 >= stretches.count && abs((still.median ?? 0) * unit.inG - 1) < 0.15
            return restsAtOneG
                ? steady * unit.inG > 0.6 : abs(steady * unit.inG - 1) < 0.25 && abs(strength * unit.inG - 1) < 0.25
        }
    }

    /// A digital sensor's counts in one g, from its stillest stretch.
    var countsPerG: Double? {
        guard areWhole, let stillest = stretches(seconds: 0.1).min(by: { $0.restlessness < $1.restlessness }),
            stillest.isStill, case let gravity = stillest.steady, gravity >= Self.fewestCounts,
            readings.allSatisfy({ $0.length < Self.widestRange * gravity })
        else { return nil }
        // Most chips count a power of two, give or take their own error. Any other figure needs true rest.
        let power = [gravity.binade, 2 * gravity.binade].first { abs(gravity / $0 - 1) < 0.2 }
        let rests = stretches(seconds: 0.5).contains { $0.restlessness < 0.03 }
        return power ?? (rests ? gravity.rounded() : nil)
    }

    private var areWhole: Bool { readings.allSatisfy { $0 == $0.rounded(.toNearestOrEven) } }

    private func stretches(seconds: Double) -> [Stretch] {
        let length = min(readings.count, Int(min(500, max(8, seconds / step))))
        return stride(from: 0, through: readings.count - length, by: length).map { start in
            let part = readings[start..<start + length]
            let mean = part.reduce(.zero, +) / Double(length)
            return Stretch(steady: mean.length, unsteady: part.reduce(0) { $0 + ($1 - mean).length } / Double(length))
        }
    }
}
