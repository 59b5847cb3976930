/// One reading of a motion sensor.
package struct MotionSample: Equatable, Sendable {
    /// Seconds, on whichever clock the source uses.
    package var time: Double
    /// In g, with or without gravity. A two-axis sensor leaves z at zero.
    package var acceleration: SIMD3<Double>
    /// In radians a second, where there is a gyroscope.
    package var rotationRate: SIMD3<Double>?

    package init(time: Double, acceleration: SIMD3<Double>, rotationRate: SIMD3<Double>? = nil) {
        self.time = time
        self.acceleration = acceleration
        self.rotationRate = rotationRate
    }
}
