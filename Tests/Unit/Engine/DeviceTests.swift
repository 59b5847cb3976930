import FoundationEssentials
import ShakeMatch
import ShakeSystem
import ShakeTestSupport
import Testing

@Suite(.timeLimit(.minutes(2))) @EventLoop
struct DeviceTests {
    let party = Party()

    @Test func anExchangeGoesThroughItsPhasesAndNamesThePeer() async throws {
        let card = Profile(userName: "Aiko", userImage: Data((0..<Wire.attachmentBytes).map { UInt8($0 % 251) }))
        let aiko = try await party.join(nil, card: card)
        let ben = try await party.join("Ben")
        try await party.shake(aiko, ben)
        try await until { [aiko, ben].allSatisfy { $0.events.contains("finished") } }

        #expect(ben.shelf.cards.last == card && aiko.shelf.cards == [Profile(userName: "Ben")])
        #expect(aiko.phases == [.ready, .seeking, .matched, .exchanged] && aiko.status.headline == "Exchanged!")
        #expect(aiko.events.first == "ready" && aiko.events.count { $0 == "received" } == 1)
        #expect(Set(aiko.status.steps.keys) == [.shaking, .matched, .received, .sent])
        #expect(aiko.status.name(of: ben.device.id.text) == "Ben")

        try await until { !aiko.device.isBusy }
        aiko.device.clearOutcome()
        #expect(aiko.status.phase == .ready && aiko.status.arrival == nil && aiko.status.steps.isEmpty)
        await party.end()
    }

    @Test func theReceiptWaitsForTheInbox() async throws {
        let aiko = try await party.join("Aiko")
        let ben = try await party.join("Ben")
        ben.shelf.isHeld = true
        try await party.shake(aiko, ben)
        try await until { ben.shelf.calls == 1 && ben.status.isDelivered }
        #expect(!aiko.status.isDelivered && aiko.status.phase == .matched)

        // Stopping lets the card that is being kept have its receipt.
        ben.device.end()
        ben.shelf.isHeld = false
        try await until { aiko.status.phase == .exchanged }
        #expect(aiko.status.isDelivered)
        await party.end()
    }

    @Test func anInboxThatFailsIsToldToBoth() async throws {
        let aiko = try await party.join("Aiko")
        let ben = try await party.join("Ben")
        ben.shelf.isBroken = true
        try await party.shake(aiko, ben)
        try await until { aiko.status.phase == .failed && ben.status.phase == .failed }
        #expect(aiko.status.detail == ExchangeFailure.peerCouldNotStore.explanation && !aiko.status.isDelivered)
        #expect(ben.status.detail == ExchangeFailure.notStored.explanation)
        await party.end()
    }

    @Test func oneWhoOnlyReceivesGivesNothing() async throws {
        let aiko = try await party.join("Aiko")
        let kiosk = try await party.join(nil)
        try await party.shake(aiko, kiosk)
        try await until { aiko.status.phase == .exchanged && kiosk.status.phase == .exchanged }
        #expect(aiko.status.headline == "Sent!" && kiosk.status.headline == "Received!" && aiko.shelf.calls == 0)
        await party.end()
    }

    @Test func aNewShakeNeverShowsTheLastOnesNoMatch() async throws {
        let aiko = try await party.join("Aiko")
        try await party.shake(aiko, seconds: 0.1)
        try await until { !aiko.status.isShaking }
        aiko.device.shake(seconds: 30)
        #expect(aiko.events.contains("noMatch"))
        #expect(aiko.status.phase == .seeking && aiko.status.instruction == .keepGoing && aiko.status.advice == nil)
        await party.end()
    }

    @Test func theRestOfABrokenGestureLeavesTheCardOnShow() async throws {
        let hand = Hand()
        let aiko = try await party.join("Aiko", motion: hand)
        let ben = try await party.join("Ben")
        try await party.shake(ben, seconds: 30)
        hand.wave(hertz: 4, size: 2.5)
        try await until { aiko.status.phase == .exchanged }
        hand.putDown()
        hand.wave(hertz: 4, size: 2.5)
        hand.putDown()
        try await until { !aiko.device.isBusy }
        #expect(aiko.events.count { $0 == "shakeBegan" } == 2)
        #expect(aiko.phases == [.ready, .seeking, .matched, .exchanged])
        #expect(aiko.status.arrival?.contact.profile.userName == "Ben" && aiko.status.steps.count == 4)
        await party.end()
    }

    @Test func inACrowdTheFirstShakeIsStepOneOfTwo() async throws {
        for number in 0..<13 { _ = try await party.join("Bystander \(number)") }
        let aiko = try await party.join("Aiko")
        let ben = try await party.join("Ben")
        try await party.shake(aiko, ben)
        try await until { aiko.phases.contains(.shakeAgain) && ben.phases.contains(.shakeAgain) }
        try await party.shake(aiko, ben)
        try await until { aiko.status.phase == .exchanged }
        #expect(aiko.phases == [.ready, .seeking, .halfway, .shakeAgain, .seeking, .matched, .exchanged])
        #expect(aiko.statuses.first { $0.phase == .halfway }?.headline == "Step 1 of 2")
        await party.end()
    }

    @Test(arguments: [true, false]) func aCodeIsOnShowUntilBothHaveAnswered(accept: Bool) async throws {
        let aiko = try await party.join("Aiko") { $0.confirm = true }
        let ben = try await party.join("Ben") { $0.confirm = true }
        try await party.shake(aiko, ben)
        try await until { aiko.device.awaitsAnswer && ben.device.awaitsAnswer }
        #expect(aiko.status.prompt?.code == ben.status.prompt?.code && aiko.status.instruction == .compareCode)
        aiko.device.answer(accept: true)
        #expect(aiko.status.prompt?.needsAnswer == false && aiko.status.instruction == .wait)
        ben.device.answer(accept: accept)
        try await until { aiko.status.phase == (accept ? .exchanged : .noMatch) }
        #expect(aiko.status.prompts.isEmpty && aiko.shelf.calls == (accept ? 1 : 0))
        await party.end()
    }

    @Test func aYesNeverAnswersTheCodeOfAnEarlierShake() async throws {
        let aiko = try await party.join("Aiko") { $0.confirm = true }
        let ben = try await party.join("Ben")
        let cleo = try await party.join("Cleo")
        for partner in [ben, cleo] {
            try await party.shake(aiko, partner)
            try await until { aiko.status.prompts.map(\.peer) == [partner.device.id.text] }
        }
        aiko.device.answer(accept: true)
        try await until { aiko.status.phase == .exchanged }
        #expect(ben.shelf.cards.isEmpty && cleo.shelf.cards == [Profile(userName: "Aiko")])
        await party.end()
    }

    @Test func aPausedDeviceIsInvisibleAndDeafUntilItResumes() async throws {
        let aiko = try await party.join("Aiko")
        let ben = try await party.join("Ben")
        try await party.shake()
        try await aiko.device.setPaused(true)
        try await until { ben.status.peers.isEmpty }
        aiko.device.shake(seconds: 1)
        #expect(aiko.status.phase == .paused && aiko.status.peers.isEmpty && !aiko.events.contains("shakeBegan"))

        try await aiko.device.setPaused(false)
        try await party.shake(aiko, ben)
        try await until { aiko.status.phase == .exchanged }
        await party.end()
    }

    @Test func aPauseDeclinesTheCodeOnShow() async throws {
        let aiko = try await party.join("Aiko") { $0.confirm = true }
        let ben = try await party.join("Ben")
        try await party.shake(aiko, ben)
        try await until { aiko.device.awaitsAnswer }
        try await aiko.device.setPaused(true)
        #expect(aiko.status.prompts.isEmpty && aiko.status.phase == .paused && !aiko.device.isBusy)
        try await until { ben.status.phase == .noMatch }
        await party.end()
    }

    @Test func oneProcessHoldsHundredsOfDevices() async throws {
        let parties = (0..<100).map { _ in Party() }
        var couples: [(Party.Member, Party.Member)] = []
        for (number, party) in parties.enumerated() {
            couples.append((try await party.join("A\(number)"), try await party.join("B\(number)")))
        }
        for (party, (a, b)) in zip(parties, couples) {
            try await party.shake(a, b)
            try await until { a.status.phase == .exchanged }
        }
        #expect(couples.map { $0.0.shelf.cards.map(\.userName) } == (0..<100).map { ["B\($0)"] })
        for party in parties { await party.end() }
    }
}
