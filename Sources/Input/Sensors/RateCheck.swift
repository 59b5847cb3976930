import ShakeMotion

/// Notices a sensor that reports too slowly for shakes to be found.
///
/// Many sensors say nothing while they are still, so only the gaps between samples that differ are counted.
package struct RateCheck: Sendable {
    private static let gapsNeeded = 15
    /// The least change, in g, that shows motion.
    private static let change = 0.2

    private var previous: MotionSample?
    private var gaps: [Double] = []

    package init() {}

    /// Whether a rate is under the detector's minimum by more than a timer's rounding.
    static func isTooSlow(_ rate: Double) -> Bool { rate < 0.9 * ShakeDetector.minimumRate }

    /// Returns the measured rate, once, if it is too slow.
    package mutating func add(_ samples: [MotionSample]) -> Double? {
        guard gaps.count < Self.gapsNeeded else { return nil }
        for sample in samples {
            defer { previous = sample }
            guard let previous else { continue }
            let difference = sample.acceleration - previous.acceleration
            if (difference * difference).sum() > Self.change * Self.change { gaps.append(sample.time - previous.time) }
        }
        guard gaps.count >= Self.gapsNeeded else { return nil }
        // Knocks and turns give isolated samples, so it is the short gaps that tell what the sensor can do.
        let rate = 1 / gaps.sorted()[gaps.count / 4]
        return Self.isTooSlow(rate) ? rate : nil
    }
}
