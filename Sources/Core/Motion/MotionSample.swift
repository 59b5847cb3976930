/// One reading of a motion sensor.
public struct MotionSample: Equatable, Sendable {
    /// Seconds, on whichever clock the source uses.
    public var time: Double
    /// In g, with or without gravity. A two-axis sensor leaves z at zero.
    public var acceleration: SIMD3<Double>
    /// In radians a second, where there is a gyroscope.
    public var rotationRate: SIMD3<Double>?
    package var faceAxis = FaceAxis.z

    /// Makes a sample.
    public init(time: Double, acceleration: SIMD3<Double>, rotationRate: SIMD3<Double>? = nil) {
        self.time = time
        self.acceleration = acceleration
        self.rotationRate = rotationRate
    }
}

/// The sensor's axis that points out of the device's face. A twist turns about it.
package enum FaceAxis: Sendable {
    case y, z
}

package let radiansPerDegree = Double.pi / 180

extension SIMD3<Double> {
    @inlinable package var squaredLength: Double { x * x + y * y + z * z }
    @inlinable package var length: Double { squaredLength.squareRoot() }
}
