import Glibc
import ShakeMotion
import ShakeTestSupport
import Testing

/// Expects one shake that lasts from 1 s to 3 s, and is reported promptly.
private func expectTheShake(in samples: [MotionSample], sourceLocation: SourceLocation = #_sourceLocation) throws {
    let shakes = samples.shakes
    try #require(shakes.count == 1, sourceLocation: sourceLocation)
    #expect(abs(shakes[0].start - 1) < 0.1, sourceLocation: sourceLocation)
    #expect((1.25...1.7).contains(shakes[0].detected), sourceLocation: sourceLocation)
    #expect(abs(shakes[0].end - 3) < 0.15, sourceLocation: sourceLocation)
}

@Suite struct AnySensor {
    @Test(arguments: [20.0, 25, 32, 50, 100, 250, 1000], [3.0, 4.5, 6.5])
    func findsAShakeAtAnyRate(rate: Double, hertz: Double) throws {
        try expectTheShake(in: Motion.shake(seed: 1, hertz: hertz).samples(rate: rate))
    }

    @Test(arguments: UInt64(0)..<10) func givesTheSameTimesInAnyOrientation(seed: UInt64) {
        let motion = Motion.shake(seed: seed)
        func milliseconds(_ motion: Motion) -> [Double] {
            motion.samples().shakes.flatMap { [$0.start, $0.detected, $0.end] }.map { ($0 * 1000).rounded() }
        }
        #expect(milliseconds(motion).count == 3)
        #expect(milliseconds(motion.reflected(times: 2, seed: seed)) == milliseconds(motion))
    }

    @Test(arguments: UInt64(0)..<10) func needsNoGravity(seed: UInt64) throws {
        try expectTheShake(in: Motion.shake(seed: seed).changed { $0 - Motion.gravity }.samples())
    }

    @Test(arguments: UInt64(0)..<10) func bearsJitterNoiseAndLostSamples(seed: UInt64) throws {
        var chance = SeededGenerator(seed: seed)
        let samples = Motion.shake(seed: seed).samples(rate: 60, jitter: 0.9, noise: 0.05, seed: seed)
        try expectTheShake(in: samples.filter { _ in Double.random(in: 0..<1, using: &chance) > 0.2 })
    }

    @Test(arguments: [0.1, 0.3, 0.5]) func bridgesAGap(seconds: Double) throws {
        try expectTheShake(in: Motion.shake(seed: 2).samples().filter { !(1.8..<1.8 + seconds).contains($0.time) })
    }

    @Test(arguments: UInt64(0)..<5) func bearsClippingAndTwoAxes(seed: UInt64) throws {
        let hard = Motion.shake(seed: seed).changed { $0 * 2 - Motion.gravity }.reflected(times: 2, seed: seed)
        try expectTheShake(in: hard.changed { $0.clamped(lowerBound: -2 * .one, upperBound: 2 * .one) }.samples())
        try expectTheShake(in: Motion.shake(seed: seed).changed { SIMD3($0.x, $0.y, 0) }.samples())
    }

    @Test func worksOnAUnixClock() throws {
        let shake = try #require(Motion.shake(seed: 3).samples().delayed(by: 1.8e9).shakes.first)
        #expect(abs(shake.start - 1.8e9 - 1) < 0.1)
    }
}

@Suite struct Gestures {
    @Test func aLongShakeIsOneGesture() throws {
        let shakes = Motion.shake(seed: 4, during: 1..<31).samples(seconds: 33, rate: 25).shakes
        try #require(shakes.count == 1)
        #expect(abs(shakes[0].end - 31) < 0.15)
    }

    @Test(arguments: [(1.3, 4.0), (1.5, 4), (1.5, 3), (2, 2.5)]) func aSlowFirmShakeCounts(hertz: Double, size: Double)
        throws
    {
        let shakes = Motion.wave(hertz: hertz, size: size, during: 1..<5).samples(seconds: 7).shakes
        try #require(shakes.count == 1)
        #expect(abs(shakes[0].start - 1) < 0.2 && abs(shakes[0].end - 5) < 0.3)
    }

    @Test func aHardLopsidedShakeCounts() {
        let wave = Motion.wave(hertz: 3, size: 1)
        #expect(wave.changed { SIMD3(3 * $0.x + 1.2 * $0.x * $0.x, 0, 1) }.samples().shakes.count == 1)
    }

    @Test func burstsAreOneGesture() {
        let bursts = [1.0, 2.2, 3.4].reduce(Motion.rest) { $0.adding(.wave(hertz: 5, size: 3, during: $1..<$1 + 0.8)) }
        #expect(bursts.samples(seconds: 6).shakes.count == 1)
    }

    @Test func aSecondGentleTryIsFoundLikeTheFirst() throws {
        let twice = Motion.wave(hertz: 4, size: 1.2).adding(.wave(hertz: 4, size: 1.2, during: 5..<7))
        let shakes = twice.samples(seconds: 8).shakes
        try #require(shakes.count == 2)
        #expect(abs(shakes[1].start - 5) < 0.1)
        #expect(shakes[1].detected < 5.8)
    }

    @Test func aShakeWhileWalkingBeginsWithTheShake() throws {
        let motion = Motion.shake(seed: 5, during: 8..<10).adding(NotShakes.footfalls(hertz: 1.8, size: 0.8))
        let shakes = motion.samples(seconds: 13).shakes
        try #require(shakes.count == 1)
        #expect(abs(shakes[0].start - 8) < 0.15)
        #expect(abs(shakes[0].end - 10) < 0.3)
    }

    @Test(arguments: UInt64(0)..<20) func twoDevicesShakenAsOneAgreeOnTheStart(seed: UInt64) throws {
        let swell = 0.05 * Double(seed + 1)
        let full = Motion.shake(seed: seed, hertz: 3 + Double(seed % 4))
        let motion = Motion { Motion.gravity + (full.acceleration($0) - Motion.gravity) * min(1, ($0 - 1) / swell) }
        let other = motion.reflected(times: 2, seed: seed).changed { $0 * 0.85 }
        let a = try #require(motion.samples(rate: 100, noise: 0.03).shakes.first)
        let b = try #require(
            other.samples(rate: 33, noise: 0.03, seed: 1).dropFirst(Int(seed % 5)).map(\.self).shakes.first)
        #expect(abs(a.start - b.start) <= 0.15)
    }

    @Test func aStreamThatOpensMidShakeStartsAtItsFirstSample() {
        let samples = Motion.shake(seed: 6).samples().filter { $0.time >= 1.5 }
        #expect(samples.shakes.map(\.start) == [1.5])
    }

    @Test func finishEndsAnOpenShakeOnce() {
        var detector = ShakeDetector()
        let events = Motion.shake(seed: 7).samples(seconds: 2).compactMap { detector.add($0) }
        #expect(events.count == 1 && detector.isShaking)
        #expect(detector.finish() != nil)
        #expect(!detector.isShaking && detector.finish() == nil)
    }

    @Test func eachSensitivityAsksForLessThanTheOneBefore() throws {
        let weakest = try Sensitivity.allCases.map { sensitivity in
            try #require(
                stride(from: 0.4, to: 2, by: 0.05).first {
                    !ShakeDetector.shakes(in: Motion.wave(hertz: 4, size: $0).samples(), sensitivity: sensitivity)
                        .isEmpty
                })
        }
        #expect(weakest[0] > weakest[1] && weakest[1] > weakest[2])
    }
}

@Suite struct NotShakes {
    static func footfalls(hertz: Double, size: Double) -> Motion {
        Motion { SIMD3(0.2 * size * sin(.pi * hertz * $0), 0, 1 + size * (pow(sin(.pi * hertz * $0), 8) - 0.27)) }
    }

    private static func knock(at start: Double, size: Double, ringing hertz: Double = 35) -> Motion {
        Motion {
            SIMD3(0, 0, 1 + ($0 < start ? 0 : size * exp((start - $0) / 0.02) * cos(2 * .pi * hertz * ($0 - start))))
        }
    }

    private static let motions: [String: Motion] = [
        "rest": .rest,
        "knock": knock(at: 1, size: 12),
        "three knocks": knock(at: 1, size: 4).adding(knock(at: 1.25, size: 4)).adding(knock(at: 1.5, size: 4)),
        "drop": Motion { (1..<1.45).contains($0) || (1.5..<1.7).contains($0) ? .zero : Motion.gravity }
            .adding(knock(at: 1.45, size: 16, ringing: 12)).adding(knock(at: 1.7, size: 5, ringing: 12)),
        "flick": .wave(hertz: 4, size: 5, during: 1..<1.25),
        "slow turn": Motion { SIMD3(sin(3 * $0), 0, cos(3 * $0)) },
        "turning over and back": Motion { SIMD3(sin(1.6 * sin(6 * $0)), 0, cos(1.6 * sin(6 * $0))) },
        "arm swing": .wave(hertz: 1.2, size: 1.5, during: 1..<5),
        "slow tremor": .wave(hertz: 5, size: 0.4, during: 1..<5),
        "quick tremor": .wave(hertz: 9, size: 0.6, during: 1..<5),
        "walking": footfalls(hertz: 1.8, size: 1),
    ]

    @Test(arguments: motions.keys.sorted(), [20.0, 50, 400]) func doNotFire(name: String, rate: Double) throws {
        let samples = try #require(Self.motions[name]).samples(rate: rate)
        for sensitivity in [Sensitivity.low, .normal] {
            #expect(ShakeDetector.shakes(in: samples, sensitivity: sensitivity) == [], "at \(sensitivity)")
        }
    }

    @Test(arguments: [15.0, 21, 29, 46, 54, 104]) func vibrationDoesNotFoldIntoAShake(hertz: Double) {
        #expect(Motion.wave(hertz: hertz, size: 2).samples(rate: 500).shakes == [])
    }
}

@Suite struct BadSamples {
    @Test func areSkippedWithoutChangingTheVerdict() {
        let clean = Motion.shake(seed: 8).samples()
        let dirty = clean.flatMap { sample in
            [
                sample, sample, MotionSample(time: sample.time - 0.1, acceleration: SIMD3(9, 9, 9)),
                MotionSample(time: .nan, acceleration: .one),
                MotionSample(time: sample.time + 0.001, acceleration: SIMD3(.nan, 1e300, .infinity)),
            ]
        }
        #expect(dirty.shakes == clean.shakes)
    }

    @Test(arguments: [1e6, -1e6]) func aJumpInTimeEndsTheShakeAndBeginsAnew(jump: Double) throws {
        let motion = Motion.shake(seed: 9)
        let shakes = (motion.samples(seconds: 2) + motion.samples().delayed(by: jump)).shakes
        try #require(shakes.count == 2)
        #expect(shakes[0].end <= 2)
        #expect(abs(shakes[1].start - jump - 1) < 0.1)
    }

    @Test(arguments: UInt64(0)..<10) func eventsAlternateAndStayInOrder(seed: UInt64) {
        var chance = SeededGenerator(seed: seed)
        let oddities = [.nan, .infinity, -.infinity, .greatestFiniteMagnitude, -1e300, 1e17, 999, 0, 1e-300]
        func spoilt(_ value: Double) -> Double {
            Int.random(in: 0..<300, using: &chance) == 0 ? oddities.randomElement(using: &chance) ?? value : value
        }
        var detector = ShakeDetector(sensitivity: .high)
        var open: (start: Double, detected: Double)?
        var ended = 0
        for sample in Motion.shake(seed: seed, during: 0..<40).samples(seconds: 40, rate: 30) {
            let acceleration = SIMD3(spoilt(sample.acceleration.x), sample.acceleration.y, spoilt(1))
            let rate = SIMD3(0, 0, spoilt(9 * sin(10 * sample.time)))
            switch detector.add(MotionSample(time: spoilt(sample.time), acceleration: acceleration, rotationRate: rate))
            {
            case .began(let start, let detected):
                #expect(open == nil && start.isFinite && start <= detected)
                open = (start, detected)
            case .ended(let shake):
                #expect(shake.start == open?.start && shake.detected == open?.detected && shake.end >= shake.detected)
                (open, ended) = (nil, ended + 1)
            case nil:
                #expect(detector.isShaking == (open != nil))
            }
        }
        #expect((detector.finish() != nil) == (open != nil))
        #expect(ended > 0 || open != nil)
    }
}
