import Glibc
import ShakeMatch
import ShakeMotion
import ShakeSystem
import Testing

@Suite @EventLoop
struct GentleShakeTests {
    /// It is over before a nudge could come.
    private static let seconds = 0.7
    /// The size of a wave that only `high` takes for a shake.
    private let gentle: Double

    init() throws {
        func counts(_ size: Double, at sensitivity: Sensitivity) -> Bool {
            let samples = stride(from: 0.0, to: Self.seconds, by: 0.02).map {
                MotionSample(time: $0, acceleration: [size * sin(2 * .pi * 4 * $0), 0, 1])
            }
            return !ShakeDetector.shakes(in: samples, sensitivity: sensitivity).isEmpty
        }
        let sizes = stride(from: 0.5, to: 3, by: 0.05).filter { counts($0, at: .high) && !counts($0, at: .normal) }
        gentle = try #require(sizes.dropFirst(sizes.count / 2).first)
    }

    /// Whether the gentle wave counts on a device that has heard so many peers begin, five seconds apart.
    private func counts(afterPeers count: Int, asks: Bool = true, _ adjust: (inout DeviceOptions) -> Void = { _ in })
        async throws -> Bool
    {
        let party = Party()
        let hand = Hand(party.clock)
        let aiko = try await party.join("Aiko", motion: hand, asks: asks, adjust: adjust)
        for _ in 0..<count {
            try await party.clock.run(for: 5)
            try await party.shake(party.join("Ben"), seconds: 2)
            try await party.clock.run(for: 0.5)
        }
        hand.wave(hertz: 4, size: gentle, seconds: Self.seconds)
        await party.end()
        return aiko.events.contains("shakeBegan")
    }

    @Test func countsOnlyWhenOnePeerShakesInAQuietRoom() async throws {
        #expect(try await !counts(afterPeers: 0))
        #expect(try await counts(afterPeers: 1))
        #expect(try await !counts(afterPeers: 2))
    }

    @Test func countsInTheHand() async throws {
        #expect(try await counts(afterPeers: 0) { $0.isInHand = true })
    }

    @Test func neverCountsAgainstLowOrForAYesOnTimingAlone() async throws {
        #expect(try await !counts(afterPeers: 1) { ($0.isInHand, $0.sensitivity) = (true, .low) })
        #expect(try await !counts(afterPeers: 1, asks: false) { $0.isInHand = true })
        #expect(try await counts(afterPeers: 1, asks: false) { $0.match = .together })
    }

    @Test(arguments: [(0.5, true), (1.5, false)]) func whoeverBeganFirstIsFound(lead: Double, isFound: Bool)
        async throws
    {
        let party = Party()
        let hand = Hand(party.clock)
        let aiko = try await party.join("Aiko", motion: hand, asks: true)
        let ben = try await party.join("Ben", asks: true)
        hand.wave(hertz: 4, size: gentle, seconds: Self.seconds)
        try await party.clock.run(for: lead)
        try await party.shake(ben, seconds: 2)
        try await party.clock.run(for: 0.1)
        hand.wave(hertz: 4, size: 0, seconds: lead + 0.1)
        try await party.clock.run(for: 0.5)
        #expect(aiko.status.prompts.count == (isFound ? 1 : 0))
        await party.end()
    }

    @Test func doesNotEndAQuestion() async throws {
        let party = Party()
        let hand = Hand(party.clock)
        let aiko = try await party.join("Aiko", motion: hand, asks: true) { $0.isInHand = true }
        try await party.shake(aiko, party.join("Ben", asks: true))
        try await party.clock.run(for: 5)
        hand.wave(hertz: 4, size: gentle, seconds: Self.seconds)
        #expect(aiko.status.prompts.count == 1 && aiko.events.count { $0 == "shakeBegan" } == 1)
        await party.end()
    }
}
