/// Three rows of three numbers: a covariance of motions, or a rotation from one device's axes to another's.
struct Matrix {
    private(set) var x = Vector()
    private(set) var y = Vector()
    private(set) var z = Vector()

    var trace: Double { x.x + y.y + z.z }

    /// Adds the outer product of two vectors.
    mutating func add(_ a: Vector, times b: Vector) {
        x += b * a.x
        y += b * a.y
        z += b * a.z
    }

    func applied(to v: Vector) -> Vector { Vector(x: x.dot(v), y: y.dot(v), z: z.dot(v)) }

    /// The sum of the products of like entries.
    func dot(_ other: Matrix) -> Double { x.dot(other.x) + y.dot(other.y) + z.dot(other.z) }

    /// For a covariance, the direction of most variance. Zero if there is no variance.
    var mainAxis: Vector {
        guard trace > 1e-9 else { return Vector() }
        // In the eighth power, every row points along the largest eigenvector.
        let power = squared.squared.squared
        var row = power.x
        if power.y.y > power.x.x { row = power.y }
        if power.z.z > max(power.x.x, power.y.y) { row = power.z }
        return row * (1 / row.squaredLength.squareRoot())
    }

    /// For the covariance of two motions, the rotation or reflection that best lays the second on the first.
    var bestRotation: Matrix {
        let size = dot(self).squareRoot()
        guard size > 0 else { return self }
        // The Newton-Schulz iteration takes every singular value to one. It needs no inverse, which the motion of a
        // two-axis sensor wouldn't have.
        var turn = mappingRows { $0 * (1 / size) }
        for _ in 0..<20 {
            let last = turn
            turn = last.mappingRows { row in
                let overlap = last.applied(to: row)
                return row * 1.5 - (last.x * overlap.x + last.y * overlap.y + last.z * overlap.z) * 0.5
            }
        }
        return turn
    }

    /// Only right for a symmetric matrix.
    private var squared: Matrix { mappingRows(applied) }

    private func mappingRows(_ change: (Vector) -> Vector) -> Matrix {
        Matrix(x: change(x), y: change(y), z: change(z))
    }
}
