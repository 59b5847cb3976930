import FoundationEssentials
import PeerLinks
import ShakeMatch
import ShakeSystem
import Testing

@Suite @EventLoop
struct DeviceTests {
    let party = Party()

    @Test func anExchangeGoesThroughItsPhasesAndNamesThePeer() async throws {
        let card = Profile(userName: "Aiko", userImage: Data((0..<Payload.mostBytes).map { UInt8($0 % 251) }))
        let aiko = try await party.join(nil, card: card)
        let ben = try await party.join("Ben")
        try await party.shake(aiko, ben)
        try await party.until { [aiko, ben].allSatisfy { $0.events.contains("finished") } }

        #expect(ben.shelf.cards.last == card && aiko.shelf.cards == [Profile(userName: "Ben")])
        #expect(aiko.phases == [.ready, .seeking, .matched, .exchanged] && aiko.status.headline == "Exchanged!")
        #expect(aiko.events.first == "ready" && aiko.events.count { $0 == "received" } == 1)
        #expect(Set(aiko.status.steps.keys) == [.shaking, .matched, .received, .sent])
        #expect(aiko.status.name(of: ben.device.id.text) == "Ben")

        try await party.until { !aiko.device.isBusy }
        aiko.device.clearOutcome()
        #expect(aiko.status.phase == .ready && aiko.status.arrival == nil && aiko.status.steps.isEmpty)
        await party.end()
    }

    @Test func theReceiptWaitsForTheInbox() async throws {
        let aiko = try await party.join("Aiko")
        let ben = try await party.join("Ben")
        ben.shelf.gate = Latch()
        try await party.shake(aiko, ben)
        try await party.until { ben.shelf.calls == 1 && ben.status.isDelivered }
        #expect(!aiko.status.isDelivered && aiko.status.phase == .matched)

        // Stopping lets the card that is being kept have its receipt.
        ben.device.end()
        ben.shelf.gate?.open()
        try await party.until { aiko.status.phase == .exchanged }
        #expect(aiko.status.isDelivered)
        await party.end()
    }

    @Test func anInboxThatFailsIsToldToBoth() async throws {
        let aiko = try await party.join("Aiko")
        let ben = try await party.join("Ben")
        ben.shelf.isBroken = true
        try await party.shake(aiko, ben)
        try await party.until { aiko.status.phase == .failed && ben.status.phase == .failed }
        #expect(aiko.status.detail == ExchangeFailure.peerCouldNotStore.explanation && !aiko.status.isDelivered)
        #expect(ben.status.detail == ExchangeFailure.notStored.explanation)
        await party.end()
    }

    @Test func oneWhoOnlyReceivesGivesNothing() async throws {
        let aiko = try await party.join("Aiko")
        let kiosk = try await party.join(nil)
        try await party.shake(aiko, kiosk)
        try await party.until { aiko.status.phase == .exchanged && kiosk.status.phase == .exchanged }
        #expect(aiko.status.headline == "Sent!" && kiosk.status.headline == "Received!" && aiko.shelf.calls == 0)
        await party.end()
    }

    @Test func aNewShakeNeverShowsTheLastOnesNoMatch() async throws {
        let aiko = try await party.join("Aiko")
        try await party.shake(aiko, seconds: 0.1)
        try await party.until { !aiko.status.isShaking }
        aiko.device.shake(seconds: 30)
        #expect(aiko.events.contains("noMatch"))
        #expect(aiko.status.phase == .seeking && aiko.status.instruction == .keepGoing && aiko.status.reason == nil)
        await party.end()
    }

    @Test func theRestOfABrokenGestureLeavesTheCardOnShow() async throws {
        let hand = Hand(party.clock)
        let aiko = try await party.join("Aiko", motion: hand)
        let ben = try await party.join("Ben")
        try await party.shake(ben, seconds: 30)
        hand.wave(hertz: 4, size: 2.5)
        try await party.until { aiko.status.phase == .exchanged }
        hand.putDown()
        try await party.clock.run(for: 2.5)
        hand.wave(hertz: 4, size: 2.5)
        hand.putDown()
        try await party.until { !aiko.device.isBusy }
        #expect(aiko.events.count { $0 == "shakeBegan" } == 2)
        #expect(aiko.phases == [.ready, .seeking, .matched, .exchanged])
        #expect(aiko.status.arrival?.contact.profile.userName == "Ben" && aiko.status.steps.count == 4)
        await party.end()
    }

    @Test func inACrowdOneShakeAPickAndTwoYesesSwapCards() async throws {
        for number in 0..<13 { _ = try await party.join("Bystander \(number)") }
        let (aiko, ben) = (try await party.join("Aiko", asks: true), try await party.join("Ben", asks: true))
        let cleo = try await party.join("Cleo", asks: true)
        try await party.shake(aiko, ben, cleo)
        try await party.until { [aiko, ben].allSatisfy { $0.status.choice?.candidates.count == 2 } }
        #expect(aiko.status.instruction == .choose && aiko.events.contains("choose"))
        #expect(throws: AnswerError.noCode) { try aiko.device.answer(accept: true, code: nil) }

        try aiko.device.pick(try #require(ben.status.choice?.number))
        try await party.until { [aiko, ben].allSatisfy { $0.status.instruction == .compareCode } }
        for member in [aiko, ben] { try member.device.answer(accept: true, code: nil) }
        try await party.until { aiko.status.phase == .exchanged }
        #expect(aiko.phases == [.ready, .seeking, .choosing, .matched, .exchanged] && cleo.shelf.calls == 0)
        try cleo.device.answer(accept: false, code: nil)
        #expect(cleo.status.phase == .noMatch && cleo.status.choice == nil)
        await party.end()
    }

    @Test(arguments: [true, false]) func aCodeIsOnShowUntilBothHaveAnswered(accept: Bool) async throws {
        let (aiko, ben) = (try await party.join("Aiko", asks: true), try await party.join("Ben", asks: true))
        try await party.shake(aiko, ben)
        try await party.until { [aiko, ben].allSatisfy { $0.status.instruction == .compareCode } }
        let code = try #require(ben.status.prompt?.code)
        try aiko.device.answer(accept: true, code: "\(code.prefix(3)) \(code.suffix(3))")
        #expect(aiko.status.prompt?.needsAnswer == false && aiko.status.instruction == .wait)
        try ben.device.answer(accept: accept, code: nil)
        try await party.until { aiko.status.phase == (accept ? .exchanged : .noMatch) }
        #expect(aiko.status.prompts.isEmpty && aiko.shelf.calls == (accept ? 1 : 0))
        await party.end()
    }

    @Test func aYesNeverAnswersTheCodeOfALaterShake() async throws {
        let aiko = try await party.join("Aiko", asks: true)
        var codes: [String] = []
        for partner in [try await party.join("Ben"), try await party.join("Cleo")] {
            try await party.shake(aiko, partner)
            try await party.clock.run(for: 3)
            codes += aiko.status.prompts.map(\.code)
        }
        #expect(codes.count == 2)
        #expect(throws: AnswerError.otherCode) { try aiko.device.answer(accept: true, code: codes.first) }
        try await party.until { !aiko.device.isBusy }
        #expect(aiko.status.reason == .unanswered && aiko.shelf.calls == 0)
        await party.end()
    }

    @Test func aYesMayGiveAnotherCardUnderItsOwnKey() async throws {
        let (aiko, ben) = (try await party.join("Aiko", asks: true), try await party.join("Ben"))
        let work = Offer(Profile(userName: "A. Tanaka"), key: try DeviceKey(), name: "work")
        try await party.shake(aiko, ben)
        try await party.until { aiko.status.instruction == .compareCode }
        try aiko.device.answer(accept: true, code: nil, giving: work)
        try await party.until { aiko.status.phase == .exchanged }
        #expect(ben.shelf.cards == [work.value] && ben.shelf.deliveries.map(\.key) == [work.key.fingerprint])
        #expect(aiko.shelf.deliveries.map(\.inReturnFor) == ["work"] && aiko.device.offer.value?.userName == "Aiko")
        #expect(aiko.shelf.deliveries.map(\.key) == [ben.device.offer.key.fingerprint])
        await party.end()
    }

    @Test func aCardPastTheLimitsIsRefusedAndBothAreTold() async throws {
        let mallory = try await party.join(String(repeating: "n", count: 2000))
        let ben = try await party.join("Ben")
        try await party.shake(mallory, ben)
        try await party.until { mallory.status.phase == .failed && ben.status.phase == .failed }
        #expect(ben.shelf.calls == 0 && ben.status.notice?.hasPrefix("Refused the other device's card.") == true)
        await party.end()
    }

    @Test func aStatusSurvivesItsJSON() async throws {
        let (aiko, ben) = (try await party.join("Aiko", asks: true), try await party.join("Ben"))
        try await party.shake(aiko, ben)
        try await party.until { !aiko.device.isBusy }
        #expect(aiko.statuses.count > 3)
        for status in aiko.statuses {
            #expect(try JSONDecoder().decode(Status.self, from: JSONEncoder().encode(status)) == status)
        }
        await party.end()
    }

    @Test func aPausedDeviceIsInvisibleAndDeafUntilItResumes() async throws {
        let aiko = try await party.join("Aiko")
        let ben = try await party.join("Ben")
        try await party.shake()
        try await aiko.device.setPaused(true)
        try await party.until { ben.status.peers.isEmpty }
        aiko.device.shake(seconds: 1)
        #expect(aiko.status.phase == .paused && aiko.status.peers.isEmpty && !aiko.events.contains("shakeBegan"))

        try await aiko.device.setPaused(false)
        try await party.shake(aiko, ben)
        try await party.until { aiko.status.phase == .exchanged }
        await party.end()
    }

    @Test(arguments: [true, false]) func thePartnerIsToldAtOnceOfAPauseOrAStop(stops: Bool) async throws {
        let (aiko, ben) = (try await party.join("Aiko", asks: true), try await party.join("Ben", asks: true))
        try await party.shake(aiko, ben)
        try await party.until { ben.status.instruction == .compareCode }
        let time = party.clock.now
        if stops { await aiko.device.stop() } else { try await aiko.device.setPaused(true) }
        try await party.until { ben.status.phase == .noMatch }
        #expect(aiko.status.prompts.isEmpty && ben.status.reason == .left && party.clock.now == time)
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
            try await party.until { a.status.phase == .exchanged }
        }
        #expect(couples.map { $0.0.shelf.cards.map(\.userName) } == (0..<100).map { ["B\($0)"] })
        for party in parties { await party.end() }
    }
}
