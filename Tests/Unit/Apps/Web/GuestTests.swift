import FoundationEssentials
import PeerLinks
import PeerLinksLAN
import ShakeMatch
import ShakeSystem
import ShakeTestSupport
import Testing

@testable import ShakeMatchWeb

@EventLoop
private final class Shelf: Inbox {
    var names: [String?] = []

    func keep(_ delivery: Delivery<Profile>) -> Arrival? {
        names.append(delivery.value.userName)
        return nil
    }
}

@EventLoop
struct GuestTests {
    private func gather(_ names: [String], at party: Party) async throws -> [Page] {
        let pages = try names.map { try party.join($0) }
        try await party.run(pages) {
            pages.contains {
                $0.device?.status.peers.count ?? 0 < min(names.count - 1, 15) || $0.status.phase == .paused
            }
        }
        return pages
    }

    @Test func twoPhonesShakeAndAThirdSeesNothing() async throws {
        let party = Party()
        defer { party.guests.removeAll() }
        let pages = try await gather(["Aiko", "Ben", "Chloe"], at: party)
        pages[0].shake(at: Clocks.monotonic + 0.5, hertz: 5.2)
        pages[1].shake(at: Clocks.monotonic + 0.7, hertz: 4.1)
        pages[1].verdict = nil
        try await party.run(pages) { pages[1].waitingCard == nil || pages[0].cards.isEmpty }
        #expect(pages[2].tell("cards/1").status == 404)
        pages[2].tell("cards/1/kept")
        #expect(pages[0].device?.status.isDelivered == false)
        pages[1].verdict = "kept"
        try await party.run(pages) {
            party.guests.exchanges == 0 || pages[..<2].contains { $0.status.phase != .exchanged }
        }
        #expect(pages.map { $0.cards.map(\.name) } == [["Ben"], ["Aiko"], []])
        #expect(party.guests.exchanges == 1)
    }

    @Test func aReloadTakesOverTheExchangeAndTheOldPassIsDead() async throws {
        let party = Party()
        defer { party.guests.removeAll() }
        let pages = try await gather(["Aiko", "Ben"], at: party)
        pages[1].verdict = nil
        for page in pages { page.tell("press") }
        try await party.run(pages) { pages[1].waitingCard == nil }
        pages[1].tell("away")
        let again = try party.join("Ben")
        #expect(pages[1].tell("cards/1").status == 410)
        try await party.run([pages[0], again]) { pages[0].status.phase != .exchanged }
        let key = try DeviceKey(seed: Array(sha256(Array("Aiko".utf8)).hexadecimal.utf8))
        #expect(again.cards.map(\.device) == [key.fingerprint])
    }

    @Test func aCardThatThePhoneCannotKeepGetsNoReceipt() async throws {
        let party = Party()
        defer { party.guests.removeAll() }
        let pages = try await gather(["Aiko", "Ben"], at: party)
        pages[1].verdict = "lost"
        for page in pages { page.tell("press") }
        try await party.run(pages) { pages.contains { $0.status.phase != .failed } }
        #expect(pages[0].device?.status.isDelivered == false)
    }

    /// Two guests who have pressed together, and have the code before them.
    private func coupleWithCode(at party: Party) async throws -> (pages: [Page], code: String) {
        let pages = try await gather(["Aiko", "Ben"], at: party)
        for page in pages {
            page.agrees = false
            page.tell("press")
        }
        try await party.run(pages) { pages.contains { $0.status.prompts.isEmpty } }
        return (pages, pages[0].status.prompts[0].code)
    }

    @Test(arguments: [(MatchMode.pair, false), (.pair, true), (.together, false)])
    func noOptionOfTheHostsAnswersForAGuest(match: MatchMode, noConfirm: Bool) async throws {
        let party = Party {
            $0.match = match
            $0.noConfirm = noConfirm
        }
        defer { party.guests.removeAll() }
        let (pages, code) = try await coupleWithCode(at: party)
        #expect(pages[0].answer(true, to: "no such code").status == 409)
        #expect(pages[0].tell("answer", Array(#"{"accept": false}"#.utf8)).status == 409)
        for page in pages {
            #expect(pages.allSatisfy { $0.cards.isEmpty })
            #expect(page.status.prompts.map(\.needsAnswer) == [true] && page.answer(true, to: code).status == 200)
            try await party.run(pages) { page.status.instruction == .compareCode }
        }
        try await party.run(pages) { pages.contains { $0.cards.isEmpty } }
    }

    @Test(arguments: ["no", "away", "end", "silence"])
    func thePartnerIsToldAndGivesNothing(after leaving: String) async throws {
        let party = Party()
        defer { party.guests.removeAll() }
        let (pages, code) = try await coupleWithCode(at: party)
        pages[0].answer(true, to: code)
        let left = Clocks.monotonic
        switch leaving {
        case "no": pages[1].answer(false, to: code)
        case "silence": break
        default: pages[1].tell(leaving)
        }
        try await party.run([pages[0]]) { !pages[0].status.prompts.isEmpty }
        // A code that merely lapses stays for much longer.
        #expect(Clocks.monotonic - left < 15 && pages[0].status.phase == .noMatch)
        #expect(pages[1].answer(true, to: code).status != 200 && party.guests.exchanges == 0)
    }

    @Test func aGroupAllMeet() async throws {
        let party = Party { $0.match = .group }
        defer { party.guests.removeAll() }
        let pages = try await gather(["A", "B", "C", "D"], at: party)
        for page in pages { page.tell("press") }
        try await party.run(pages) { party.guests.exchanges < 6 }
        #expect(pages.map { $0.cards.map(\.name).sorted().joined() } == ["BCD", "ACD", "ABD", "ABC"])
    }

    @Test(arguments: [4, 24])
    func inACrowdEachCoupleFindsItselfByNumber(size: Int) async throws {
        let party = Party()
        defer { party.guests.removeAll() }
        let pages = try await gather((0..<size).map(String.init), at: party)
        for page in pages {
            page.agrees = false
            page.tell("press")
        }
        try await party.run(pages) { pages.contains { $0.status.choice == nil } }
        #expect(pages[0].pick("none").status == 409 && pages[0].status.peers.count == 1)
        for first in stride(from: 0, to: size, by: 2) {
            #expect(try pages[first].pick(#require(pages[first + 1].status.choice).number).status == 200)
        }
        try await party.run(pages) {
            for (index, page) in pages.enumerated() {
                let shared = page.status.prompts.map(\.code).filter(
                    pages[index ^ 1].status.prompts.map(\.code).contains)
                if let code = shared.first, page.status.instruction == .compareCode { page.answer(true, to: code) }
            }
            return pages.contains { $0.cards.isEmpty }
        }
        #expect(pages.flatMap(\.cards).map(\.name) == (0..<size).map { String($0 ^ 1) })
    }

    @Test func aDeviceOnTheNetworkKnowsTheCrowdAndMeetsItsLastGuest() async throws {
        let party = Party { $0.match = .group }
        defer { party.guests.removeAll() }
        var options = DeviceOptions()
        options.match = .group
        options.noConfirm = true
        let home = Shelf()
        let ways: [any MeetingWay] = [SharedPortWay(at: party.port), MemoryWay(in: party.port.room)]
        let owner = try Device(
            offer: Offer(Profile(userName: "Owner"), key: DeviceKey()), motion: nil, ways: ways, inbox: home,
            options: options)
        try await owner.start()
        let network = LANConfiguration(
            serviceType: "_shakematch._tcp", listen: "127.0.0.1:0", peers: [owner.address], discovery: false)
        let away = Shelf()
        let linux = try Device(
            offer: Offer(Profile(userName: "Linux"), key: DeviceKey()), motion: nil, ways: [LocalNetwork(network)],
            inbox: away, options: options)
        try await linux.start()
        let pages = try await gather((0..<20).map(String.init), at: party)
        try await party.run(pages) { linux.status.peers.count < 16 }
        let last = try #require(pages[19].device)
        #expect(linux.status.peers[last.id.text] == nil)

        for device in [owner, linux] { device.shake(seconds: 10) }
        pages[19].tell("press")
        try await party.run(pages) { pages[19].cards.count < 2 || away.names.count < 2 || home.names.count < 2 }
        #expect(Set(away.names) == ["Owner", "19"] && Set(home.names) == ["Linux", "19"])
        party.guests.removeAll()
        try await until { linux.status.peers.count == 1 }
        for device in [owner, linux] { await device.stop() }
    }

    @Test func aHiddenOrSilentPageStopsCountingAndIsThenForgotten() async throws {
        let party = Party()
        defer { party.guests.removeAll() }
        let pages = try await gather(["Aiko", "Ben", "Chloe"], at: party)
        pages[1].tell("away")
        #expect(party.guests.presentCount == 2)
        party.guests.limits.silence = 0.3
        try await party.run([pages[0]]) { pages[0].status.headline != "Nobody near yet" }
        weak var device: Device<Profile>?
        device = pages[2].device
        #expect(device != nil)
        party.guests.limits.absence = 0.5
        try await until { device == nil }
        #expect(pages[2].tell("press").status == 410)
    }

    @Test func aFullHostMakesRoomAtTheCostOfTheGreediestAddress() throws {
        let party = Party()
        defer { party.guests.removeAll() }
        party.guests.limits.guests = 4
        let modest = try party.join("Modest", from: 2)
        let greedy = try (0..<3).map { try party.join("Greedy \($0)", from: 3) }
        #expect(throws: Response.self) { try party.join("Greedy 3", from: 3) }
        let late = try party.join("Late", from: 4)
        #expect(modest.device != nil && late.device != nil && greedy.count { $0.device != nil } == 2)
    }

    @Test func askingTooOftenCostsOnlyThatGuest() throws {
        let party = Party()
        defer { party.guests.removeAll() }
        let eager = try party.join("Eager")
        let calm = try party.join("Calm")
        #expect((0..<50).contains { _ in eager.tell("away").status == 429 })
        #expect(calm.tell("away").status == 200)
    }

    @Test func onlyTheGuestsPageIsServedAndOnlyWithTheSecret() throws {
        let party = Party()
        for path in ["/", "/secret", "/secreT/", "/other/join", "//secret/"] {
            #expect(party.ask(path, method: "GET").status == 403)
        }
        #expect(party.ask("join", origin: "https://elsewhere").status == 403)
        for path in ["state", "devices/0/contacts", "page.js", "../Owner/page.js", "guests.json"] {
            #expect(party.ask(path, method: "GET").status == 404)
        }
    }

    @Test func thePageIsKeptForGoodUnderItsVersionAndNothingElseIs() throws {
        let party = Party()
        let page = party.ask("", method: "GET")
        let script = "v/\(PageFiles.version)/form.js"
        #expect(page.isCacheable && String(decoding: page.bytes, as: UTF8.self).contains(script))
        #expect(party.ask(script, method: "GET").isCacheable)
        #expect(try party.ask("event").decoded() == ["title": "Expo", "version": PageFiles.version])
        let stale = party.ask("v/0/form.js", method: "GET")
        #expect(stale.status == 404 && party.ask("v/0/old.js", method: "GET").status == 200)
        let others = ["form.js", "v/0/old.js", "absent.html", "/other/"].map { party.ask($0, method: "GET") }
        #expect(!(others + [stale, party.ask("event")]).contains { $0.isCacheable })
    }

    @Test func aFirstVisitLoadsAtMost150KBEvenUncompressed() throws {
        let party = Party()
        let size = { (folder: String) in
            try FileManager.default.contentsOfDirectory(atPath: projectPath(PageFiles.folder + folder))
                .filter { !$0.hasPrefix("basic.") }.map { name in
                    let file = party.ask(name, method: "GET")
                    #expect(file.status == 200, "\(name) is not built in")
                    return file.bytes.count
                }
        }
        #expect(try (size("Guest") + size("Common")).reduce(0, +) + #require(size("Languages").max()) <= 150_000)
    }
}
