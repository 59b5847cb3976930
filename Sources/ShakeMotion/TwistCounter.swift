/// Counts swings back and forth about the z axis, by integrating the gyroscope's rate.
struct TwistCounter: Sendable {
    /// A swing is "about a radian". Slow sampling shaves its ends, so a little less counts.
    private static let swingAngle = 0.8
    private static let swingsNeeded = 7
    private static let window = 3.0
    /// No gyroscope measures more radians a second than this.
    private static let fastestRate = 200.0

    /// When the latest swing was counted.
    private(set) var lastSwing = -Double.infinity
    /// When each of the latest swings began, oldest first.
    private var swings = [Double](repeating: -.infinity, count: swingsNeeded)
    private var angle = 0.0
    private var rate = 0.0
    /// Positive if the last second's turning was mostly about z. A jogger's thigh turns a phone about every axis.
    private var dominance = 0.0
    /// The furthest angles since the last swing was counted, and when the device was last at each.
    private var lowest = (angle: 0.0, time: -Double.infinity)
    private var highest = (angle: 0.0, time: -Double.infinity)
    /// The sign of the last swing, or zero before the first.
    private var direction = 0.0

    mutating func restart(at time: Double) {
        for index in swings.indices { swings[index] = -.infinity }
        (angle, rate, dominance, direction, lastSwing) = (0, 0, 0, 0, -.infinity)
        (lowest, highest) = ((0, time), (0, time))
    }

    /// Returns when the twisting began, if this sample completes enough swings in the window.
    mutating func add(_ rotation: SIMD3<Double>, at time: Double, after step: Double) -> Double? {
        let (aboutZ, aboutOthers) = (rotation.z * rotation.z, rotation.x * rotation.x + rotation.y * rotation.y)
        guard aboutZ + aboutOthers < Self.fastestRate * Self.fastestRate else { return nil }
        dominance += (aboutZ - aboutOthers - dominance) * step
        angle += (rate + rotation.z) / 2 * step
        rate = rotation.z
        // A device at rest is still at its turning point, wherever drift has taken the angle.
        if abs(rate) < 0.3, time - lastSwing > ShakeDetector.longestPause {
            (lowest, highest, direction) = ((angle, time), (angle, time), 0)
        }
        if angle < lowest.angle { lowest = (angle, time) }
        if angle > highest.angle { highest = (angle, time) }
        let rose = direction <= 0 && angle - lowest.angle >= Self.swingAngle
        guard rose || direction >= 0 && highest.angle - angle >= Self.swingAngle else { return nil }
        for index in 1..<swings.count { swings[index - 1] = swings[index] }
        swings[swings.count - 1] = rose ? lowest.time : highest.time
        (direction, lastSwing) = (rose ? 1 : -1, time)
        (lowest, highest) = ((angle, time), (angle, time))
        return time - swings[0] <= Self.window && dominance > 0 ? swings[0] : nil
    }
}
