import ShakeMatch
import ShakeSystem
import Testing

@Suite @EventLoop
struct NudgeTests {
    @Test func aGentleShakeIsToldHarderAndNoPeerHearsOfIt() async throws {
        let party = Party()
        let hand = Hand(party.clock)
        let aiko = try await party.join("Aiko", motion: hand)
        let ben = try await party.join("Ben")
        try await party.until { ben.status.peers.count == 1 }
        hand.wave(hertz: 4, size: 0.4)
        #expect(aiko.statuses.last?.instruction == .harder && aiko.events.count { $0 == "nudge" } == 1)
        hand.putDown()
        #expect(aiko.statuses.last?.instruction == .shake)
        await party.end()
        #expect(!ben.events.contains("state") && !ben.events.contains("nudge"))
    }

    @Test func anyMotionIsNudgedWhileAPeerShakes() async throws {
        let party = Party()
        let hand = Hand(party.clock)
        let aiko = try await party.join("Aiko", motion: hand)
        let ben = try await party.join("Ben")
        hand.wave(hertz: 0.7, size: 1.2)
        #expect(aiko.status.instruction == .shake)
        try await party.shake(ben, seconds: 30)
        try await party.until { aiko.status.peers.values.contains(.shaking) }
        hand.putDown()
        hand.wave(hertz: 0.7, size: 1.2)
        #expect(aiko.status.instruction == .faster && aiko.status.headline == "Faster!")
        await party.end()
    }
}
