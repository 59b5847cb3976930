import Glibc
import ShakeMotion
import ShakeTestSupport

/// Synthetic motion: acceleration in g as a function of time.
struct Motion: Sendable {
    static let gravity = SIMD3<Double>(0, 0, 1)
    static let rest = Motion { _ in gravity }

    let acceleration: @Sendable (Double) -> SIMD3<Double>

    /// A steady wave along x, with gravity along z.
    static func wave(hertz: Double, size: Double, during span: Range<Double> = 1..<3) -> Motion {
        Motion { SIMD3(span.contains($0) ? size * sin(2 * .pi * hertz * ($0 - span.lowerBound)) : 0, 0, 1) }
    }

    /// A hand's shake, whose tempo and strength wander in a way that follows from the seed.
    static func shake(seed: UInt64, hertz: Double = 4.5, during span: Range<Double> = 1..<3) -> Motion {
        var chance = SeededGenerator(seed: seed)
        let drifts = (0..<4).map { _ in
            (Double.random(in: 0.5...2, using: &chance), Double.random(in: 0...7, using: &chance))
        }
        return Motion { time in
            guard span.contains(time) else { return gravity }
            func drift(_ index: Int) -> Double { sin(2 * .pi * drifts[index].0 * time + drifts[index].1) }
            let phase = 2 * .pi * hertz * (time - span.lowerBound) + 0.25 * drift(0)
            let size = 2.6 + 0.3 * drift(1)
            return SIMD3(size * sin(phase), 0.4 * drift(2) * cos(phase), 1 + 0.3 * drift(3) * sin(2 * phase))
        }
    }

    func changed(_ change: @escaping @Sendable (SIMD3<Double>) -> SIMD3<Double>) -> Motion {
        Motion { change(acceleration($0)) }
    }

    func adding(_ other: Motion) -> Motion { Motion { acceleration($0) + other.acceleration($0) - Self.gravity } }

    /// Reflected in random planes: two make a turn, and three a mirror image.
    func reflected(times: Int, seed: UInt64) -> Motion {
        var chance = SeededGenerator(seed: seed)
        return (0..<times).reduce(self) { motion, _ in
            let normal = SIMD3<Double>.random(in: -1..<1, using: &chance)
            let scaled = normal * 2 / (normal * normal).sum()
            return motion.changed { $0 - scaled * ($0 * normal).sum() }
        }
    }

    /// `jitter` is the share of an interval by which a sample may be late.
    func samples(seconds: Double = 4.5, rate: Double = 50, jitter: Double = 0, noise: Double = 0, seed: UInt64 = 0)
        -> [MotionSample]
    {
        var chance = SeededGenerator(seed: seed)
        return (0...Int(seconds * rate)).map { index in
            let time = (Double(index) + (jitter > 0 ? Double.random(in: 0..<jitter, using: &chance) : 0)) / rate
            let value = acceleration(time)
            return MotionSample(
                time: time,
                acceleration: noise > 0 ? value + SIMD3<Double>.random(in: -noise..<noise, using: &chance) : value)
        }
    }
}

extension [MotionSample] {
    var shakes: [Shake] { ShakeDetector.shakes(in: self) }

    func delayed(by seconds: Double) -> [MotionSample] {
        map { MotionSample(time: $0.time + seconds, acceleration: $0.acceleration, rotationRate: $0.rotationRate) }
    }
}
