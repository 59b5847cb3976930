import FoundationEssentials
import ShakeProtocol
import ShakeSimulator
import Testing

/// Two devices with default settings, alone in shaking.
@Suite struct Asking {
    let world = World(seed: 10)
    let a: Device, b: Device

    init() {
        (a, b) = (world.add(asks: true), world.add(asks: true))
    }

    private func shakeBoth() {
        for device in [a, b] { world.shake(device, at: 1) }
        world.run(until: 4)
    }

    @Test(arguments: [0, 20]) func theCodeIsOnBothScreensOnceBothShakesAreDetected(bystanders: Int) {
        _ = world.add(bystanders, asks: true)
        for device in [a, b] { world.shake(device, at: 1) }
        world.run(until: 1 + World.detection + 0.05)
        #expect(a.codes == b.codes && a.codes.map(\.count) == [6])
        #expect(a.prompts.map(\.colour) == b.prompts.map(\.colour) && a.prompts.map(\.needsAnswer) == [true])
    }

    @Test func noCardKeyOrMotionCrossesBeforeBothSayYes() {
        let sent = world.eavesdrop()
        world.shakeAsOne(a, b, at: 1)
        world.run(until: 5)
        world.answer(true, on: a)
        world.run(until: 35)
        #expect(sent(a) == ["hello", "proposed", "nonce", "accepted"] && sent(b) == ["hello", "proposed", "nonce"])
        #expect(a.prompts.map(\.needsAnswer) == [false])
        world.answer(true, on: b)
        #expect(a.hasOnlyMet(b))
        world.settle()
    }

    @Test(arguments: [true, false, nil]) func aStandingYesWaitsForThePersonWhoIsAsked(accept: Bool?) {
        let stand = world.add()
        for device in [a, stand] { world.shake(device, at: 1) }
        world.run(until: 5)
        #expect(stand.prompts == [Prompt(peer: a.runID, code: a.codes.first ?? "", needsAnswer: false)])
        if let accept { world.answer(accept, on: a) }
        world.settle()
        #expect(world.cardsStored == (accept == true ? 2 : 0))
        #expect([a, stand].allSatisfy { $0.reasons == (accept.map { $0 ? [] : [.declined] } ?? [.unanswered]) })
    }

    @Test func aYesToAnEarlierCodeCountsForNothing() throws {
        shakeBoth()
        let old = try #require(a.codes.first)
        for device in [a, b] { world.shake(device, at: 10) }
        world.run(until: 14)
        world.give(.accepted(code: old, giving: nil), to: a)
        world.answer(true, on: b)
        #expect(a.codes.count == 2 && a.prompts.map(\.needsAnswer) == [true])
        world.settle()
        #expect(world.cardsStored == 0)
    }

    @Test func aNewShakeWithdrawsAYesThatNobodyAnswered() {
        shakeBoth()
        world.answer(true, on: a)
        world.shake(a, at: 10)
        world.run(until: 11)
        #expect(a.prompts == [] && b.reasons == [.unanswered])
    }

    @Test func aNoTakesBackAYes() {
        shakeBoth()
        world.answer(true, on: a)
        world.answer(false, on: a)
        #expect(b.prompts == [] && b.reasons == [.declined])
        world.settle()
        #expect(world.cardsStored == 0)
    }

    @Test(arguments: ["declines", "stops", "crashes"], [true, false])
    func thePartnersLeavingIsToldWithinASecond(how: String, afterOurYes: Bool) {
        shakeBoth()
        if afterOurYes { world.answer(true, on: a) }
        let time = world.now
        switch how {
        case "declines": world.answer(false, on: b)
        case "stops": world.give(.stopping, to: b)
        default: world.crash(b)
        }
        world.run(until: time + 1)
        #expect(a.state == .noMatch(how == "declines" ? .declined : .left))
    }

    @Test func aCutLinkDoesNotLoseTheCode() {
        var hasCut = false
        world.breaksLink = { _, frame in
            defer { hasCut = hasCut || frame.body.type == "accepted" }
            return frame.body.type == "accepted" && !hasCut
        }
        shakeBoth()
        world.answer(true, on: a)
        world.run(until: 10)
        world.answer(true, on: b)
        #expect(hasCut && a.hasOnlyMet(b) && a.codes.count == 1)
    }

    @Test func aYesMayGiveSomethingElseUnderAnotherKey() {
        shakeBoth()
        let other = Payload(text: Data("At work".utf8))
        world.give(.accepted(code: a.codes[0], giving: Chance.disclosure(other, by: "work")), to: a)
        world.answer(true, on: b)
        #expect(b.disk.map(\.payload) == [other] && b.senders != [a.key])
    }

    @Test func aBlockedDeviceGetsNeitherCardNorKeyAndIsThenNoCandidate() {
        let sent = world.eavesdrop()
        world.give(.blockedChanged([b.key]), to: a)
        shakeBoth()
        world.answer(true, on: a, b)
        for device in [a, b] { world.shake(device, at: 10) }
        world.settle()
        #expect(world.cardsStored == 0 && !sent(a).contains("key") && a.codes.count == 1)
        #expect(a.reasons == [.blocked, .nobody] && b.reasons == [.declined, .declined])
    }

    @Test func twoWhoBlockOthersStillMeet() {
        for device in [a, b] { world.give(.blockedChanged(["somebody"]), to: device) }
        shakeBoth()
        world.answer(true, on: a, b)
        #expect(a.hasOnlyMet(b))
    }

    @Test(arguments: Forger.Method.allCases) func aDeviceInBetweenCannotMakeTheCodesAgree(method: Forger.Method) {
        world.middle = Forger(method, chance: world.chance)
        shakeBoth()
        #expect(a.codes.count == 1 && b.codes.count == 1 && a.codes != b.codes)
    }

    @Test func aShakeWithAnOlderDeviceSaysToUpdateBoth() {
        world.shake(a, at: 1)
        for time in [1.7, 1.8, 2.5] { world.at(time) { [world, a] in world.give(.heard(.older, from: "old"), to: a) } }
        world.settle()
        #expect(a.reasons == [.incompatible] && a.reports.count { $0.report == .olderPeer } == 1)
        #expect(NoMatchReason.incompatible.advice.contains("update both"))
    }
}

/// Four devices with default settings shake at once.
@Suite struct Choosing {
    let world = World(seed: 12)
    let d: [Device]

    init() {
        d = world.add(4, asks: true)
        for (index, device) in d.enumerated() { world.shake(device, at: 1 + 0.2 * Double(index)) }
        world.run(until: 6)
    }

    @Test func aSecondCandidateReplacesTheCodeWithTheChoice() {
        #expect(d[0].codes.count == 1 && d.allSatisfy { $0.prompts.isEmpty })
        for device in d {
            #expect(device.choice?.candidates == d.filter { $0 !== device }.compactMap(\.choice?.number).sorted())
        }
    }

    @Test(arguments: [(0, 1), (1, 0), (0, 3), (3, 2)]) func eitherPersonPicks(picker: Int, partner: Int) {
        world.pick(d[partner], on: d[picker])
        #expect(d[picker].prompts.map(\.code) == d[partner].prompts.map(\.code))
        world.answer(true, on: d[picker], d[partner])
        world.settle()
        #expect(d[picker].hasOnlyMet(d[partner]) && world.cardsStored == 2)
    }

    @Test func bothMayPickAtOnce() throws {
        let numbers = try [d[2], d[3]].map { try #require($0.choice?.number) }
        world.give(.picked(number: numbers[1]), to: d[2])
        world.give(.picked(number: numbers[0]), to: d[3])
        world.run(until: 7)
        world.answer(true, on: d[2], d[3])
        #expect(d[2].hasOnlyMet(d[3]))
    }

    @Test(arguments: ["declined", "picked again", "accepted", "refused"]) func aWrongPickIsTakenBack(how: String) {
        world.pick(d[2], on: d[0])
        if how == "declined" { world.answer(false, on: d[0]) }
        if how == "accepted" { world.answer(true, on: d[0]) }
        if how == "refused" { world.answer(false, on: d[2]) }
        #expect(d[0].choice?.refusal == (how == "refused" ? .declined : nil))
        world.pick(d[3], on: d[0])
        #expect(d[2].prompts == [] && d[2].choice != nil)
        world.pick(d[1], on: d[2])
        world.answer(true, on: d[0], d[1], d[2], d[3])
        #expect(d[0].hasOnlyMet(d[3]) && d[1].hasOnlyMet(d[2]))
        world.settle()
    }

    @Test func aStrangersPickShowsASecondCodeWhichTheYesTakesAway() throws {
        world.pick(d[0], on: d[2])
        world.pick(d[0], on: d[3])
        #expect(d[0].prompts.count == 2)
        world.answer(true, on: d[2], d[3])
        world.give(.accepted(code: try #require(d[3].prompts.first?.code), giving: nil), to: d[0])
        world.run(until: 8)
        #expect(d[0].hasOnlyMet(d[3]) && d[2].prompts == [] && d[2].choice?.refusal == .ambiguous)
        world.settle()
    }

    @Test func aYesToTheWrongOneOfTwoCodesIsTakenBackForTheOther() throws {
        for device in d[2...] { world.pick(d[0], on: device) }
        world.give(.accepted(code: try #require(d[2].prompts.first?.code), giving: nil), to: d[0])
        world.answer(false, on: d[0])
        world.answer(true, on: d[0], d[3])
        #expect(d[0].hasOnlyMet(d[3]))
    }

    @Test func aDeviceThatCouldNotBeReachedCanBePickedAgain() {
        world.run(until: 10)
        d[3].acceptsLinks = false
        world.pick(d[3], on: d[2])
        world.run(until: 21)
        #expect(d[2].choice?.refusal == .unreachable)
        d[3].acceptsLinks = true
        world.pick(d[3], on: d[2])
        world.answer(true, on: d[2], d[3])
        #expect(d[2].hasOnlyMet(d[3]))
    }

    @Test func aPickOfSomebodyWhoIsTakenIsTakenBack() {
        world.pick(d[2], on: d[1])
        world.answer(true, on: d[2])
        world.pick(d[2], on: d[0])
        #expect(d[0].prompts == [] && d[0].choice?.picked != nil)
        world.give(.declined(code: nil), to: d[0])
        #expect(d[0].choice != nil && d[0].choice?.picked == nil)
    }

    @Test func aYesThatTheChoiceWithdrewMustBeGivenAgain() {
        let world = World(seed: 14)
        let d = world.add(3, asks: true)
        let sent = world.eavesdrop()
        for (device, start, seconds) in [(d[0], 1.0, 2.0), (d[1], 1, 5), (d[2], 4.5, 2)] {
            world.shake(device, at: start, for: seconds)
        }
        world.run(until: 4)
        world.answer(true, on: d[0])
        world.run(until: 8)
        world.pick(d[0], on: d[1])
        world.answer(true, on: d[1])
        #expect(!sent(d[1]).contains("key") && d[0].prompts.map(\.needsAnswer) == [true])
        world.answer(true, on: d[0])
        #expect(d[0].hasOnlyMet(d[1]))
    }

    @Test func aPickThatCannotBeIsRefusedWithItsReason() throws {
        let (own, other) = (try #require(d[0].choice?.number), try #require(d[2].choice?.number))
        #expect(throws: AnswerError.ownNumber) { try d[0].checkPick(own) }
        for text in ["0", "", "-1", "99999999999999999999", "١٢٣٤"] {
            #expect(throws: AnswerError.unknownNumber) { try d[0].checkPick(text) }
        }
        world.pick(d[2], on: d[0])
        world.answer(false, on: d[2])
        #expect(throws: AnswerError.refusedNumber) { try d[0].checkPick(other) }
        world.give(.declined(code: nil), to: d[0])
        #expect(throws: AnswerError.noChoice) { try d[0].checkPick(other) }
        #expect(d[0].reasons == [.declined])
    }

    @Test func aChoiceThatNobodyMakesRunsOut() {
        world.settle()
        #expect(d.allSatisfy { $0.reasons == [.ambiguous] } && world.cardsStored == 0)
    }
}

@Suite struct Crowds {
    @Test func oneShakeShowsAtMostFourCodes() {
        let world = World(seed: 13)
        let d = world.add(9, asks: true)
        for (index, device) in d.reversed().enumerated() { world.shake(device, at: 1 + 0.1 * Double(index)) }
        world.run(until: 5)
        #expect(d[0].choice?.candidates == [])
        for impostor in d[1...6] { world.pick(d[0], on: impostor) }
        #expect(d[0].codes.count == 4 && d[6].choice?.refusal == .tooManyCodes)
        for code in d[0].codes { world.give(.declined(code: code), to: d[0]) }
        #expect(d[0].reasons == [.tooManyCodes])
        world.settle()
    }

    @Test func twoDevicesWithOneNumberBothShowACode() throws {
        let alice = Subject(.pair, asks: true)
        alice.give(.shakeBegan(start: 0, pressed: false))
        for peer in ["ben", "cleo"] { alice.give(.heard(.shake(ShakeClaim(number: 4711, age: 0)), from: peer)) }
        alice.give(.dialFailed(peer: "ben"))
        let before = alice.effects.count
        alice.give(.picked(number: "4711"))
        #expect(["ben", "cleo"].allSatisfy { alice.effects[before...].contains(.dial(peer: $0)) })
    }

    @Test(arguments: [10, 60], [true, false]) func peopleWhoCompareAllFindTheirPartners(devices: Int, isAtOnce: Bool) {
        let room = Room(seed: 7, devices: devices, consent: .compare)
        if isAtOnce { room.runAllAtOnce(rounds: 120 / devices) } else { room.runAtRandom(attempts: 60) }
        #expect(room.world.audit.failures == [])
        #expect(room.tally.right == room.tally.couples && room.tally.wrong == 0)
        #expect(room.tally.links < 2 * room.tally.couples, "a room costs links in proportion to its size")
    }

    @Test func aStandingYesGivesNothingWhenARoomShakesAtOnce() {
        let room = Room(seed: 7, devices: 10, consent: .noConfirm)
        room.runAllAtOnce(rounds: 30)
        #expect(room.world.audit.failures == [] && room.world.cardsStored == 0)
    }
}
