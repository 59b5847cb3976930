/// Three numbers. `SIMD3` would do, but its generic operators make a debug build a hundred times slower.
struct Vector: Sendable {
    var x = 0.0
    var y = 0.0
    var z = 0.0

    var squaredLength: Double { x * x + y * y + z * z }
    var length: Double { squaredLength.squareRoot() }

    func dot(_ other: Vector) -> Double { x * other.x + y * other.y + z * other.z }

    static func + (a: Vector, b: Vector) -> Vector { Vector(x: a.x + b.x, y: a.y + b.y, z: a.z + b.z) }
    static func - (a: Vector, b: Vector) -> Vector { Vector(x: a.x - b.x, y: a.y - b.y, z: a.z - b.z) }
    static func * (a: Vector, scale: Double) -> Vector { Vector(x: a.x * scale, y: a.y * scale, z: a.z * scale) }
    static func += (a: inout Vector, b: Vector) { a = a + b }
}

extension Vector {
    /// The sample's acceleration. Nil for what no sensor reports: a value that isn't finite, or over 1,000 g.
    init?(_ sample: MotionSample) {
        self.init(x: sample.acceleration.x, y: sample.acceleration.y, z: sample.acceleration.z)
        guard sample.time.isFinite, squaredLength <= 1e6 else { return nil }
    }
}
