/// Puts a device's own timestamps on the monotonic clock.
///
/// The device's clock knows the spacing of samples, which radio links and batches lose. The arrival time knows the
/// time of day, which the device's clock drifts from. So the first is followed, and drawn gently towards the second.
package struct DeviceClock: Sendable {
    /// A sample that seems later than this shows that the device's clock stood still, as in a loss of packets.
    private static let longestDelay = 0.25
    /// The share of the delay that each sample makes up.
    private static let pull = 0.02
    private static let shortestStep = 1e-5

    private var last: (device: Double, time: Double)?

    package init() {}

    /// Always later than the last result, and otherwise never later than `arrival`.
    package mutating func time(of device: Double, arrival: Double) -> Double {
        var time = arrival
        if let last {
            let step = device - last.device
            let delay = arrival - (last.time + step)
            if step > 0, delay > 0, delay < Self.longestDelay { time -= delay * (1 - Self.pull) }
            time = max(time, last.time + Self.shortestStep)
        }
        last = (device, time)
        return time
    }
}
