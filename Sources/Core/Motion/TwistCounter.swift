/// Counts swings back and forth about the axis out of the device's face, by integrating the gyroscope's rate.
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
    /// Positive if the last second's turning was mostly about that axis. A jogger's thigh turns about all.
    private var dominance = 0.0
    /// The furthest angles since the last swing was counted.
    private var lowest = TurningPoint(angle: 0, time: -.infinity)
    private var highest = TurningPoint(angle: 0, time: -.infinity)
    /// The sign of the last swing, or zero before the first.
    private var direction = 0.0

    private struct TurningPoint {
        let angle: Double
        let time: Double
    }

    mutating func restart(at time: Double) {
        for index in swings.indices { swings[index] = -.infinity }
        angle = 0
        rate = 0
        dominance = 0
        lastSwing = -.infinity
        beginSwing(at: time, after: 0)
    }

    /// Returns when the twisting began, if this sample completes enough swings in the window.
    mutating func add(_ rotation: SIMD3<Double>, about axis: FaceAxis, at time: Double, after step: Double) -> Double? {
        let aboutAll = Vector(x: rotation.x, y: rotation.y, z: rotation.z).squaredLength
        guard aboutAll < Self.fastestRate * Self.fastestRate else { return nil }
        let twisting = axis == .z ? rotation.z : rotation.y
        let aboutOthers = aboutAll - twisting * twisting
        dominance += (twisting * twisting - aboutOthers - dominance) * step
        angle += (rate + twisting) / 2 * step
        rate = twisting
        // A device at rest is still at its turning point, wherever drift has taken the angle.
        if abs(rate) < 0.3, time - lastSwing > ShakeDetector.longestPause { beginSwing(at: time, after: 0) }
        if angle < lowest.angle { lowest = TurningPoint(angle: angle, time: time) }
        if angle > highest.angle { highest = TurningPoint(angle: angle, time: time) }
        let rose = direction <= 0 && angle - lowest.angle >= Self.swingAngle
        guard rose || direction >= 0 && highest.angle - angle >= Self.swingAngle else { return nil }
        for index in 1..<swings.count { swings[index - 1] = swings[index] }
        swings[swings.count - 1] = rose ? lowest.time : highest.time
        lastSwing = time
        beginSwing(at: time, after: rose ? 1 : -1)
        return time - swings[0] <= Self.window && dominance > 0 ? swings[0] : nil
    }

    private mutating func beginSwing(at time: Double, after direction: Double) {
        self.direction = direction
        lowest = TurningPoint(angle: angle, time: time)
        highest = lowest
    }
}
