import ShakeMotion

/// Measures gravity in a sensor's own counts, from the first stretch in which it lies still.
struct GravityEstimator {
    private static let restSeconds = 0.4
    private static let tolerance = 0.06

    private let fullScale: Double
    private var rest: (reading: SIMD3<Double>, since: Double)?

    init(fullScale: Double) {
        self.fullScale = fullScale
    }

    /// No sensor in use has a range above 32 g, so a smaller reading is a fall, or a driver that hasn't started.
    static func couldBeGravity(_ counts: Double, fullScale: Double) -> Bool {
        counts >= fullScale / 40
    }

    mutating func gravity(after reading: SIMD3<Double>, at time: Double) -> Double? {
        if let rest, Self.couldBeGravity(rest.reading.length, fullScale: fullScale) {
            // A still device may send nothing, so the time up to this reading counts whatever the reading is.
            if time - rest.since >= Self.restSeconds { return rest.reading.length }
            if (reading - rest.reading).length <= Self.tolerance * rest.reading.length { return nil }
        }
        rest = (reading, time)
        return nil
    }
}
