import Glibc
import ShakeMotion
import ShakeProtocol
import ShakeTestSupport

/// The one source of randomness of a simulation, so that all of it follows from the seed.
package final class Chance {
    private var generator: SeededGenerator

    package init(seed: UInt64) {
        generator = SeededGenerator(seed: seed)
    }

    package func happens(_ probability: Double) -> Bool {
        probability > 0 && number(in: 0...1) < probability
    }

    package func number(in range: ClosedRange<Double>) -> Double {
        Double.random(in: range, using: &generator)
    }

    package func pick<Element>(_ elements: [Element]) -> Element {
        elements[Int.random(in: elements.indices, using: &generator)]
    }

    package func bytes(_ count: Int) -> [UInt8] {
        (0..<count).map { _ in UInt8(truncatingIfNeeded: generator.next()) }
    }

    func normal(deviation: Double) -> Double {
        deviation * sqrt(-2 * log(number(in: 1e-12...1))) * cos(number(in: 0...(2 * .pi)))
    }

    /// The wait for the next of some events that come at random.
    func wait(mean: Double) -> Double {
        -mean * log(number(in: 1e-12...1))
    }

    /// Seeded bytes, and a quick mixer where the real program has SHA-256 and ECDSA. No simulated device tries to break it.
    package var cryptography: Cryptography {
        Cryptography(sha256: Self.mix, randomBytes: bytes) { signature, message, publicKey in
            signature == Self.mix(publicKey + message)
        }
    }

    /// What a yes gives, under a key that is made of a name.
    package static func disclosure(_ payload: Payload?, by name: String) -> Disclosure {
        Disclosure(payload: payload, publicKey: Array(name.utf8)) { mix(Array(name.utf8) + $0) }
    }

    package static func mix(_ bytes: [UInt8]) -> [UInt8] {
        Chance(seed: bytes.reduce(0xCBF2_9CE4_8422_2325) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 }).bytes(32)
    }

    /// A synthetic shake from time 0, whose tempo and strength wander as a hand's do.
    package func motion(seconds: Double = 3.5) -> [MotionSample] {
        let rate = 50.0
        var (phase, tempo, strength) = (number(in: 0...6), number(in: 3...6), 2.0)
        var sideways = 0.0
        return (0...Int(seconds * rate)).map { index in
            tempo = min(7, max(2.5, tempo + normal(deviation: 0.35)))
            strength = min(3, max(1, strength + normal(deviation: 0.15)))
            sideways = 0.7 * sideways + normal(deviation: 0.5)
            phase += 2 * .pi * tempo / rate
            return MotionSample(time: Double(index) / rate, acceleration: SIMD3(strength * sin(phase), sideways, 1))
        }
    }
}
