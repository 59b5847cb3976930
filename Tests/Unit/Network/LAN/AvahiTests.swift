import Glibc
import PeerLinks
import PeerLinksLAN
import ShakeSystem
import ShakeTestSupport
import Testing

/// These publish, so they run only where `test_network_avahi.py` has given them a daemon of their own.
@EventLoop
@Suite(.enabled(if: getenv("SHAKEMATCH_PRIVATE_AVAHI") != nil, "needs a private Avahi"))
struct AvahiTests {
    @Test func aServiceIsResolvedUpdatedAndRemoved() async throws {
        let avahi = Avahi { _ in }
        var events: [BrowseEvent] = []
        var latest: ResolvedService? { if case .resolved(let service) = events.last { service } else { nil } }
        var service = BonjourService(name: "振る 🤝.\\", type: "_one._tcp", port: 7, txt: [[97], [98, 61, 0, 255]])
        let handle = avahi.publish(service, renames: false) { _ in }
        _ = avahi.browse(type: service.type) { events.append($0) }
        try await until { latest != nil }
        #expect(latest?.name == service.name && latest?.port == 7 && latest?.txt == service.txt)
        service.txt = [[99]]
        avahi.update(handle, to: service)
        try await until { latest?.txt == [[99]] }
        avahi.cancel(handle)
        try await until { events.last == .removed(name: service.name) }
        #expect(events.count { $0 == .removed(name: service.name) } == 1)
        await avahi.stop()
    }

    @Test func aTakenNameIsChangedOrReported() async throws {
        let avahi = Avahi { _ in }
        var events: [PublicationEvent] = []
        for (port, renames) in [(1, false), (2, true), (3, false)] as [(UInt16, Bool)] {
            let count = events.count
            _ = avahi.publish(.init(name: "A", type: "_two._tcp", port: port), renames: renames) { events.append($0) }
            try await until { events.count > count }
        }
        #expect(events == [.published(name: "A"), .published(name: "A #2"), .nameTaken])
        await avahi.stop()
    }

    @Test(arguments: [
        BonjourService(name: "", type: "_three._tcp", port: 1),
        BonjourService(name: String(repeating: "x", count: 64), type: "_three._tcp", port: 1),
        BonjourService(name: "a\0b", type: "_three._tcp", port: 1), BonjourService(name: "a", type: "three", port: 1),
        BonjourService(name: "a", type: "_three._tcp", port: 1, txt: [[UInt8](repeating: 97, count: 256)]),
    ])
    func aMalformedServiceFails(service: BonjourService) async throws {
        let avahi = Avahi { _ in }
        var hasFailed = false
        _ = avahi.publish(service, renames: true) { if case .failed = $0 { hasFailed = true } }
        try await until { hasFailed }
        await avahi.stop()
    }

    @Test func startingAndStoppingAtAnyMomentLeavesOnlyWhatIsRunning() async throws {
        var advertised: [RunID: [String: String]] = [:]
        func device(info: [String: String]) throws -> (LocalNetwork, Switchboard) {
            let network = LocalNetwork(.init(serviceType: "_four._tcp"))
            network.info = info
            let board = Switchboard(
                id: .random(), key: try DeviceKey(), protocolName: "t", frameLimit: 0, ways: [network]
            ) { _ in }
            try board.start()
            return (network, board)
        }
        let watcher = try device(info: [:])
        watcher.0.onAdvertisement = { advertised[$0] = $1 }
        for turn in 0..<40 {
            let (network, board) = try device(info: ["turn": "\(turn)"])
            try await Task.sleep(for: .milliseconds(turn))
            network.isAdvertising.toggle()
            network.isBrowsing.toggle()
            await board.stop()
        }
        let last = try device(info: ["a": "b=c"])
        try await until { advertised == [last.1.id: ["a": "b=c"]] }
        last.0.isAdvertising = false
        try await until { advertised.isEmpty }
        for board in [watcher.1, last.1] { await board.stop() }
    }
}
