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

    func keep(_ delivery: Delivery, exchange: String) -> Arrival? {
        names.append((delivery.parcel.payload as? Profile)?.userName)
        return nil
    }
}

@EventLoop
struct GuestTests {
    private func gather(_ names: [String], at party: Party) async throws -> [Page] {
        let pages = try names.map { try party.join($0) }
        try await party.run(pages) {
            pages.contains { $0.device?.status.peers.count ?? 0 < min(names.count - 1, 15) || $0.news.phase.isEmpty }
        }
        return pages
    }

    @Test func twoPhonesShakeAndAThirdSeesNothing() async throws {
        let party = Party()
        defer { party.guests.dismissAll() }
        let pages = try await gather(["Aiko", "Ben", "Chloe"], at: party)
        pages[0].shake(at: Clocks.monotonic + 0.5, hertz: 5.2)
        pages[1].shake(at: Clocks.monotonic + 0.7, hertz: 4.1)
        pages[1].verdict = nil
        try await party.run(pages) { pages[1].news.card == nil || pages[0].cards.isEmpty }
        #expect(pages[2].tell("cards/1").status == 404)
        pages[2].tell("cards/1/kept")
        #expect(pages[0].device?.status.isDelivered == false)
        pages[1].verdict = "kept"
        try await party.run(pages) {
            party.guests.exchanges == 0 || pages[..<2].contains { $0.news.phase != "exchanged" }
        }
        #expect(pages.map { $0.cards.map(\.name) } == [["Ben"], ["Aiko"], []])
        #expect(party.guests.exchanges == 1)
    }

    @Test func aReloadTakesOverTheExchangeAndTheOldPassIsDead() async throws {
        let party = Party()
        defer { party.guests.dismissAll() }
        let pages = try await gather(["Aiko", "Ben"], at: party)
        pages[1].verdict = nil
        for page in pages { page.tell("press") }
        try await party.run(pages) { pages[1].news.card == nil }
        pages[1].tell("away")
        let again = try party.join("Ben")
        #expect(pages[1].tell("cards/1").status == 410)
        try await party.run([pages[0], again]) { pages[0].news.phase != "exchanged" }
        let key = try DeviceKey(seed: Array(sha256(Array("Aiko".utf8)).hexadecimal.utf8))
        #expect(again.cards.map(\.device) == [key.fingerprint])
    }

    @Test func aCardThatThePhoneCannotKeepGetsNoReceipt() async throws {
        let party = Party()
        defer { party.guests.dismissAll() }
        let pages = try await gather(["Aiko", "Ben"], at: party)
        pages[1].verdict = "lost"
        for page in pages { page.tell("press") }
        try await party.run(pages) { pages.contains { $0.news.phase != "failed" } }
        #expect(pages[0].device?.status.isDelivered == false)
    }

    @Test func nothingLeavesUntilBothHaveComparedTheCode() async throws {
        let party = Party { $0.confirm = true }
        defer { party.guests.dismissAll() }
        let pages = try await gather(["Aiko", "Ben"], at: party)
        for page in pages { page.tell("press") }
        try await party.run(pages) { pages.contains { $0.news.prompts.isEmpty } }
        #expect(pages[0].news.prompts[0].code == pages[1].news.prompts[0].code)
        for page in pages {
            #expect(pages.allSatisfy { $0.cards.isEmpty })
            page.tell("answer", Array(#"{"peer": "\#(page.news.prompts[0].peer)", "accept": true}"#.utf8))
            try await party.run(pages) { page.news.headline == "Same code?" }
        }
        try await party.run(pages) { pages.contains { $0.cards.isEmpty } }
    }

    @Test func aGroupAllMeet() async throws {
        let party = Party { $0.match = .group }
        defer { party.guests.dismissAll() }
        let pages = try await gather(["A", "B", "C", "D"], at: party)
        for page in pages { page.tell("press") }
        try await party.run(pages) { party.guests.exchanges < 6 }
        #expect(pages.map { $0.cards.map(\.name).sorted().joined() } == ["BCD", "ACD", "ABD", "ABC"])
    }

    @Test func inACrowdTwoCouplesAtOnceAreToldApartByTheirMotion() async throws {
        let party = Party()
        defer { party.guests.dismissAll() }
        let pages = try await gather((0..<24).map(String.init), at: party)
        // A machine that stalls in mid-shake is too late to compare motion. People then shake again, and so do these.
        for _ in 0..<6 where party.guests.exchanges < 2 {
            let start = Clocks.monotonic + 0.5
            for (page, hertz) in zip(pages[20...], [5.2, 5.2, 3.9, 3.9]) where page.cards.isEmpty {
                page.shake(at: start, hertz: hertz)
            }
            try await party.run(pages) { party.guests.exchanges < 2 && Clocks.monotonic < start + 12 }
        }
        #expect(pages.flatMap(\.cards).map(\.name) == ["21", "20", "23", "22"])
    }

    @Test func aDeviceOnTheNetworkKnowsTheCrowdAndMeetsItsLastGuest() async throws {
        let party = Party { $0.match = .group }
        defer { party.guests.dismissAll() }
        var rules = Rules()
        rules.match = .group
        let home = Shelf()
        let ways: [any MeetingWay] = [SharedPortWay(at: party.port), MemoryWay(in: party.port.room)]
        let owner = try Device(
            key: DeviceKey(), motion: nil, ways: ways, offer: Profile(userName: "Owner"), inbox: home, rules: rules)
        try await owner.start()
        let network = LANConfiguration(
            serviceType: "_shakematch._tcp", listen: "127.0.0.1:0", peers: [owner.address], discovery: false)
        let away = Shelf()
        let linux = try Device(
            key: DeviceKey(), motion: nil, ways: [LocalNetwork(network)], offer: Profile(userName: "Linux"),
            inbox: away,
            rules: rules)
        try await linux.start()
        let pages = try await gather((0..<20).map(String.init), at: party)
        try await party.run(pages) { linux.status.peers.count < 16 }
        let last = try #require(pages[19].device)
        #expect(linux.status.peers[last.id.text] == nil)

        for device in [owner, linux] { device.shake(seconds: 10) }
        pages[19].tell("press")
        try await party.run(pages) { pages[19].cards.count < 2 || away.names.count < 2 || home.names.count < 2 }
        #expect(Set(away.names) == ["Owner", "19"] && Set(home.names) == ["Linux", "19"])
        party.guests.dismissAll()
        try await until { linux.status.peers.count == 1 }
        for device in [owner, linux] { await device.stop() }
    }

    @Test func aHiddenOrSilentPageStopsCountingAndIsThenForgotten() async throws {
        let party = Party()
        defer { party.guests.dismissAll() }
        let pages = try await gather(["Aiko", "Ben", "Chloe"], at: party)
        pages[1].tell("away")
        #expect(party.guests.presentCount == 2)
        party.guests.limits.silence = 0.3
        try await party.run([pages[0]]) { pages[0].news.headline != "Nobody near yet" }
        weak var device: Device?
        device = pages[2].device
        #expect(device != nil)
        party.guests.limits.absence = 0.5
        try await until { device == nil }
        #expect(pages[2].tell("press").status == 410)
    }

    @Test func aFullHostMakesRoomAtTheCostOfTheGreediestAddress() throws {
        let party = Party()
        defer { party.guests.dismissAll() }
        party.guests.limits.guests = 4
        let modest = try party.join("Modest", from: 2)
        let greedy = try (0..<3).map { try party.join("Greedy \($0)", from: 3) }
        #expect(throws: Response.self) { try party.join("Greedy 3", from: 3) }
        let late = try party.join("Late", from: 4)
        #expect(modest.device != nil && late.device != nil && greedy.count { $0.device != nil } == 2)
    }

    @Test func askingTooOftenCostsOnlyThatGuest() throws {
        let party = Party()
        defer { party.guests.dismissAll() }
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
        let names = try ["Guest", "Common"].flatMap {
            try FileManager.default.contentsOfDirectory(atPath: projectPath("Sources/Apps/Web/Pages/\($0)"))
        }
        let files = names.map { party.ask($0, method: "GET") }
        #expect(files.allSatisfy { $0.status == 200 } && files.map(\.bytes.count).reduce(0, +) < 100_000)
    }
}
