import Glibc

/// Whether two devices moved as one, whichever way each was turned.
package struct MotionComparison: Equatable, Sendable {
    /// The lowest score that counts as together.
    package static let threshold = 0.91
    private static let largestLag = 5

    /// From 0 (nothing in common, or too little motion to tell) to 1 (the same motion).
    package let score: Double

    package var together: Bool { score >= Self.threshold }

    /// Compares two traces. `offset` is the start of `second` minus the start of `first`, in seconds on one clock.
    package init(_ first: MotionTrace, _ second: MotionTrace, offset: Double) {
        guard abs(offset) < MotionTrace.maximumDuration else {
            score = 0
            return
        }
        let (a, b) = (Self.filtered(first.points), Self.filtered(second.points))
        let shift = Int((offset * MotionTrace.rate).rounded())
        score = (-Self.largestLag...Self.largestLag).map { Self.correlation(a, b, shift: shift + $0) }.max() ?? 0
    }

    /// Compares two whole recordings whose times are on one clock.
    package init(_ first: [MotionSample], _ second: [MotionSample]) {
        let starts = [first, second].map { ShakeDetector.shakes(in: $0).first?.start ?? $0.first?.time ?? 0 }
        let start = starts.max() ?? 0
        guard let a = MotionTrace(samples: first, from: start), let b = MotionTrace(samples: second, from: start) else {
            self.init(score: 0)
            return
        }
        self.init(a, b, offset: 0)
    }

    private init(score: Double) {
        self.score = score
    }

    private static func filtered(_ points: [SIMD3<Double>]) -> [SIMD3<Double>] {
        var slow = points.reduce(.zero, +) / Double(points.count)
        var smooth = SIMD3<Double>.zero
        return points.map {
            slow += ($0 - slow) * 0.06
            smooth += ($0 - slow - smooth) * 0.5
            return smooth
        }
    }

    private static func correlation(_ a: [SIMD3<Double>], _ b: [SIMD3<Double>], shift: Int) -> Double {
        var (x, y, z) = (SIMD3<Double>.zero, SIMD3<Double>.zero, SIMD3<Double>.zero)
        var (energyA, energyB, count) = (0.0, 0.0, 0.0)
        for (p, q) in zip(a.dropFirst(max(0, shift)), b.dropFirst(max(0, -shift))) {
            (x, y, z) = (x + p.x * q, y + p.y * q, z + p.z * q)
            (energyA, energyB, count) = (energyA + (p * p).sum(), energyB + (q * q).sum(), count + 1)
        }
        guard count >= 150, min(energyA, energyB) > 0.05 * count else { return 0 }
        // The sum of the singular values, from the invariants of the matrix.
        let squares = (x * x + y * y + z * z).sum()
        let crosses = [cross(x, y), cross(y, z), cross(z, x)]
        let minors = crosses.reduce(0) { $0 + ($1 * $1).sum() }
        let volume = abs((crosses[0] * z).sum())
        var sum = sqrt(squares)
        for _ in 0..<20 { sum = sqrt(squares + 2 * sqrt(minors + 2 * volume * sum)) }
        return min(1, sum / sqrt(energyA * energyB))
    }

    private static func cross(_ a: SIMD3<Double>, _ b: SIMD3<Double>) -> SIMD3<Double> {
        SIMD3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }
}
