import FoundationEssentials
import ShakeMotion
import Testing

private func shake(_ seed: UInt64) -> Motion { .shake(seed: seed, during: 1..<5) }

private func trace(_ motion: Motion, from start: Double = 1, rate: Double = 100, seed: UInt64 = 0) throws -> MotionTrace
{
    try #require(MotionTrace(samples: motion.samples(rate: rate, noise: 0.05, seed: seed), from: start))
}

@Suite struct Comparisons {
    @Test(arguments: UInt64(0)..<8) func oneMotionIsTogetherOnAnySensor(seed: UInt64) throws {
        let other = shake(seed).reflected(times: 2 + Int(seed % 2), seed: seed).changed { $0 * 0.9 }
        let (a, b) = (try trace(shake(seed)), try trace(other, from: 1.13, rate: seed < 4 ? 25 : 250, seed: 1))
        // The clocks disagree by 30 ms.
        let comparison = MotionComparison(a, b, offset: 0.16)
        #expect(comparison.together)
        #expect(abs(MotionComparison(b, a, offset: -0.16).score - comparison.score) < 1e-9, "both sides must agree")
    }

    @Test func aClippedOrTwoAxisSensorStillAgrees() throws {
        let clipped = shake(1).changed { $0.clamped(lowerBound: -2 * .one, upperBound: 2 * .one) }
        for other in [clipped, shake(1).changed { SIMD3($0.x, $0.y, 0) }] {
            #expect(MotionComparison(try trace(shake(1)), try trace(other, seed: 1), offset: 0).together)
        }
    }

    /// The hardest case: the same tempo, strength and moment, so that the waves alone would nearly always pass.
    @Test func twoHandsInStepAreSeldomTogether() throws {
        let fooled = try (UInt64(0)..<50).count { seed in
            MotionComparison(try trace(shake(seed)), try trace(shake(seed + 100), seed: 1), offset: 0).together
        }
        #expect(fooled <= 5)
    }

    @Test func aGuessedSteadyWaveIsApart() throws {
        let wave = Motion.wave(hertz: 4, size: 3, during: 0..<5)
        #expect(!MotionComparison(try trace(wave), try trace(wave, seed: 1), offset: 0).together)
    }

    @Test func restIsNotTogetherEvenWithItself() throws {
        let rest = try trace(.rest)
        #expect(MotionComparison(rest, rest, offset: 0).score == 0)
    }

    @Test(arguments: [1.2, -1.2, 1e300, .nan, -.infinity]) func tooLittleOverlapScoresZero(offset: Double) throws {
        let one = try trace(shake(2))
        #expect(MotionComparison(one, one, offset: offset).score == 0)
    }

    @Test func longRecordingsAreComparedOverTheirSharedShake() {
        let shared = Motion.shake(seed: 3, during: 12..<15)
        let a = shared.adding(.shake(seed: 4, during: 1..<6)).samples(seconds: 18)
        let b = shared.adding(.shake(seed: 5, during: 7..<10)).reflected(times: 2, seed: 1).samples(
            seconds: 20, rate: 40)
        #expect(MotionComparison(a, b).together)
        #expect(!MotionComparison(a, b.delayed(by: 0.6)).together)
        #expect(MotionComparison(a, b.delayed(by: 100)).score == 0)
        #expect(MotionComparison(a, []).score == 0)
    }
}

@Suite struct Traces {
    @Test func bytesAreVersionedBigEndianThousandthsOfAG() throws {
        let cut = try #require(MotionTrace(samples: Motion { _ in SIMD3(1, -0.002, 500) }.samples(), from: 1))
        #expect(cut.bytes.prefix(7) == [1, 0x03, 0xE8, 0xFF, 0xFE, 0x7F, 0xFF])
        #expect(cut.bytes.count == 1501 && cut.duration == 2.5)
    }

    @Test func surviveJSON() throws {
        let cut = try trace(shake(1))
        #expect(try JSONDecoder().decode(MotionTrace.self, from: JSONEncoder().encode(cut)) == cut)
    }

    @Test(arguments: [(1, 0), (2, 1500), (1, 1499), (1, 600), (1, 2406)])
    func malformedBytesAreRefused(version: UInt8, count: Int) throws {
        let json = try JSONEncoder().encode(Data([version] + [UInt8](repeating: 0, count: count)))
        #expect(throws: DecodingError.self) { try JSONDecoder().decode(MotionTrace.self, from: json) }
    }

    @Test func holdOnlyWhatTheSamplesCover() throws {
        let samples = shake(1).samples(seconds: 6)
        #expect(abs(try #require(MotionTrace(samples: samples, from: 4)).duration - 2) < 0.011)
        #expect(MotionTrace(samples: samples, from: 1, duration: .infinity)?.duration == MotionTrace.maximumDuration)
        #expect(MotionTrace(samples: samples.filter { !(2..<2.5).contains($0.time) }, from: 1) == nil)
        for start in [5, -1, .nan, 1e300] { #expect(MotionTrace(samples: samples, from: start) == nil) }
    }
}
