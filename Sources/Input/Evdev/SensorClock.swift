/// Spaces frames by the sensor's own clock, which is even, while following the event clock, which is right.
package struct SensorClock: Sendable {
    /// Further apart than this, the sensor's clock has been reset or has stood still.
    private static let largestDisagreement = 0.5
    /// A smaller disagreement fades over about this many seconds: slowly enough to even out radio packets.
    private static let settlingTime = 0.5

    private var previousTime = -Double.infinity
    private var previousStamp: UInt32?

    package init() {}

    /// `stamp` is the sensor's count of microseconds, which may wrap or be reset. The result always rises.
    package mutating func time(ofFrameAt eventTime: Double, stamped stamp: UInt32?) -> Double {
        var time = eventTime
        if let stamp, let previousStamp, stamp != previousStamp {
            let step = Double(stamp &- previousStamp) / 1e6
            let disagreement = eventTime - (previousTime + step)
            if abs(disagreement) < Self.largestDisagreement {
                time = previousTime + step + disagreement * min(1, step / Self.settlingTime)
            }
        }
        previousStamp = stamp
        // Two microseconds stay apart in a recording, which rounds to one.
        previousTime = max(time, previousTime + 2e-6)
        return previousTime
    }
}
