import ShakeMatch
import ShakeSystem
import Testing

@Suite @EventLoop
struct ButtonTests {
    @Test func isSuggestedForAMinuteAfterANudge() async throws {
        let party = Party()
        let hand = Hand(party.clock)
        let aiko = try await party.join("Aiko", motion: hand)
        #expect(!aiko.status.suggestsButton)
        hand.wave(hertz: 4, size: 0.4)
        hand.putDown()
        try await party.clock.run(for: 59)
        #expect(aiko.statuses.last?.suggestsButton == true)
        try await party.clock.run(for: 2)
        #expect(aiko.statuses.last?.suggestsButton == false)
        await party.end()
    }

    @Test(arguments: [0, 13]) func isSuggestedAfterAPeerShookAloneAndUntilAMatch(bystanders: Int) async throws {
        let party = Party()
        let aiko = try await party.join("Aiko")
        let ben = try await party.join("Ben")
        for _ in 0..<bystanders { _ = try await party.join(nil) }
        try await party.shake(ben, seconds: 2)
        try await party.clock.run(for: 1)
        #expect(!aiko.status.suggestsButton)
        try await party.clock.run(for: 5)
        #expect(aiko.statuses.last?.suggestsButton == true && !ben.status.suggestsButton)
        try await party.shake(aiko, ben, seconds: 2)
        #expect(!aiko.status.suggestsButton)
        try await party.clock.run(for: 10)
        #expect(aiko.status.phase == .exchanged && !aiko.status.suggestsButton && !ben.status.suggestsButton)
        await party.end()
    }

    @Test func isNotSuggestedWhereOnlyMotionMatches() async throws {
        let party = Party()
        let hand = Hand(party.clock)
        let aiko = try await party.join("Aiko", motion: hand) { $0.match = .together }
        hand.wave(hertz: 4, size: 0.4)
        #expect(aiko.status.instruction == .harder && !aiko.status.suggestsButton)
        await party.end()
    }
}
