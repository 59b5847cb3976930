import Glibc
import ShakeMotion
import Testing

extension Motion {
    /// Each nudge, with the seconds for which it is shown.
    fileprivate func nudges(seconds: Double = 8, _ kind: KeyPath<ShakeDetector, Nudge?> = \.nudge) -> [Nudge: Double] {
        var detector = ShakeDetector()
        var shown: [Nudge: Double] = [:]
        for sample in samples(seconds: seconds, noise: 0.01) {
            _ = detector.add(sample)
            if let nudge = detector[keyPath: kind] { shown[nudge, default: 0] += 1.0 / 50 }
        }
        #expect(detector[keyPath: kind] == nil, "every nudge ends")
        return shown
    }

    fileprivate var nearMiss: NearMiss? {
        var detector = ShakeDetector()
        var finder = NearMissFinder()
        for sample in samples(seconds: 8, noise: 0.01) {
            #expect(detector.add(sample) == nil)
            if let evaluation = detector.evaluation { finder.add(evaluation) }
        }
        return finder.nearest
    }
}

@Suite struct Nudges {
    @Test(arguments: [(2.5, 0.5), (4, 0.45), (6, 0.45)]) func aGentleShakeIsToldHarder(hertz: Double, size: Double) {
        let shown = Motion.wave(hertz: hertz, size: size, during: 1..<4).nudges()
        #expect(shown[.harder, default: 0] > 2 && shown[.keepGoing] == nil)
    }

    @Test func aFirmShakeThatStopsShortIsToldToKeepGoing() {
        #expect(Motion.wave(hertz: 4, size: 2, during: 1..<1.3).nudges().keys.map(\.self) == [.keepGoing])
    }

    @Test(arguments: UInt64(0)..<5) func aGoodShakeGetsNoneBeforeOrAfter(seed: UInt64) {
        #expect(Motion.shake(seed: seed).nudges(\.eagerNudge) == [:])
    }

    @Test(arguments: [(2.0, true), (9, false)]) func aTrySoonAfterOneCountsAtHigh(pause: Double, counts: Bool) throws {
        // It is over before it could earn a nudge of its own.
        func retry(_ size: Double) -> Motion { .wave(hertz: 4, size: size, during: 3 + pause..<3.5 + pause) }
        let sizes = stride(from: 0.5, to: 3, by: 0.1).filter {
            let samples = retry($0).samples(seconds: 5 + pause, rate: 25)
            return samples.shakes.isEmpty && !ShakeDetector.shakes(in: samples, sensitivity: .high).isEmpty
        }
        let size = try #require(sizes.last)
        var detector = ShakeDetector()
        detector.adapts = true
        let samples = Motion.wave(hertz: 4, size: 0.4).adding(retry(size)).samples(seconds: 5 + pause, rate: 25)
        #expect(samples.compactMap { detector.add($0) }.isEmpty != counts)
    }

    @Test func restGetsNone() {
        #expect(Motion.rest.nudges(\.eagerNudge) == [:])
    }

    @Test func anyDeliberateMotionGetsOneWhenAShakeIsExpected() {
        let swing = Motion.wave(hertz: 1, size: 1, during: 1..<4)
        #expect(swing.nudges(\.eagerNudge)[.faster, default: 0] > 2)
    }

    @Test func aLongActivityGetsAFewSecondsAtMost() {
        for motion in [NotShakes.footfalls(hertz: 2.7, size: 2.5), .wave(hertz: 5, size: 0.4, during: 0..<30)] {
            #expect(motion.nudges(seconds: 30, \.eagerNudge).values.reduce(0, +) < 7)
        }
    }
}

@Suite struct NearMisses {
    private static let motions: [NearMiss.Reason: Motion] = [
        .tooWeak: .wave(hertz: 4, size: 0.45, during: 3..<6),
        .tooBrief: .wave(hertz: 4, size: 4, during: 3..<3.25),
        .tooSlow: .wave(hertz: 1, size: 1.5, during: 3..<6),
        .likeWalking: Motion {
            (3..<7).contains($0) ? NotShakes.footfalls(hertz: 1.8, size: 1.3).acceleration($0) : [0, 0, 1]
        },
    ]

    @Test(arguments: [NearMiss.Reason.tooWeak, .tooBrief, .tooSlow, .likeWalking])
    func sayWhatWasLackingAndWhen(reason: NearMiss.Reason) throws {
        let miss = try #require(Self.motions[reason]?.nearMiss)
        #expect(miss.reason == reason)
        #expect((3..<7.6).contains(miss.time))
    }

    @Test func aHardKnockOrVibrationIsNotCalledWeak() {
        #expect(Motion { SIMD3(0, 0, (2.99..<3.01).contains($0) ? 3.5 : 1) }.nearMiss?.reason == .tooBrief)
        #expect(Motion.wave(hertz: 14, size: 3.2, during: 3..<6).nearMiss?.reason == .irregular)
    }

    @Test func restHasNone() {
        #expect(Motion.rest.nearMiss == nil)
    }
}
