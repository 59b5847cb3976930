import FoundationEssentials
import NearbyPeers
import PeerLinks
import ShakeTestSupport
import Testing

@MainActor
struct NamingTests {
    @Test(arguments: ["A", "愛子", "👩‍👩‍👧 Ben", "dots.and spaces\\", String(repeating: "é", count: 31) + "x"])
    func aGoodNameArrivesAsItIs(name: String) async throws {
        let (other, named) = (try await TestPeer("Other"), try await TestPeer(name))
        try await named.invite(other)
        #expect(other.invitations.map { Array($0.peer.displayName.utf8) } == [Array(name.utf8)])
        #expect(try await other.learn(named).displayName == name)
    }

    @Test(arguments: [
        "", String(repeating: "x", count: 64), String(repeating: "愛", count: 22), "a\0b", "a\n", "\u{9b}",
    ])
    func aBadNameThrows(name: String) async {
        #expect(await failure { _ = try PeerIdentity(displayName: name) }?.isInvalidArgument == true)
    }

    @Test func equalNamesAreDifferentPeers() async throws {
        let (host, first, second) = (try await TestPeer("Sam"), try await TestPeer("Sam"), try await TestPeer("Sam"))
        try await host.invite(first)
        try await host.invite(second)
        #expect(await host.session.connectedPeers == [first.peer, second.peer])
        #expect(first.peer != second.peer)
    }

    @Test func aKeyFileKeepsTheIdentityEvenUnderAnotherName() throws {
        let folder = try ScratchFolder()
        let file = URL(filePath: folder.path + "/my key")
        let first = try PeerIdentity(displayName: "Aiko", keyFile: file)
        #expect(try PeerIdentity(displayName: "Aiko T.", keyFile: file).peer == first.peer)
        #expect(throws: NearbyError.self) { try PeerIdentity(displayName: "A", keyFile: file.appending(path: "x")) }
    }

    @Test(arguments: [
        ("a", true), ("my-chat-2", true), ("1a", true), ("abcdefghijklmno", true), ("", false), ("123", false),
        ("abcdefghijklmnop", false), ("-a", false), ("a-", false), ("a--b", false), ("Chat", false), ("a_b", false),
        ("é", false), ("_a._tcp", false), ("a b", false),
    ])
    func serviceTypes(type: String, isGood: Bool) async throws {
        let identity = try PeerIdentity(displayName: "Aiko")
        let error = await failure { try await PeerSession(identity, serviceType: type, options: .loopback).close() }
        #expect(error?.isInvalidArgument == (isGood ? nil : true))
    }

    nonisolated static let badDiscoveryInfo: [[String: String]] = [
        ["": "x"], ["a=b": "x"], ["é": "x"], ["k": String(repeating: "x", count: 249)],
        Dictionary(uniqueKeysWithValues: (0..<5).map { ("k\($0)", String(repeating: "x", count: 200)) }),
    ]

    @Test(arguments: badDiscoveryInfo) func badDiscoveryInfoThrows(info: [String: String]) async throws {
        let error = await failure { try await TestPeer("Aiko").session.startAdvertising(info: info) }
        #expect(error?.description.hasPrefix("Cannot advertise") == true)
        #expect(error?.description.contains("usesDiscovery") == false)
    }

    @Test func badOptionsThrow() async {
        #expect(await failure { _ = try await TestPeer("A") { $0.maximumPeers = 1 } }?.isInvalidArgument == true)
        #expect(await failure { _ = try await TestPeer("A") { $0.maximumMessageSize = -1 } }?.isInvalidArgument == true)
        #expect(await failure { _ = try await TestPeer("A") { $0.listenAddress = "x:y" } }?.isInvalidArgument == true)
    }

    @Test(arguments: ["", "http", "_http", "_http._sctp", "_._tcp", "_a b._tcp", "_http._tcp.local"])
    func aBadBonjourTypeThrowsBeforeAvahiIsCalled(type: String) async {
        #expect(await failure { _ = try await Bonjour.browse(type: type) }?.isInvalidArgument == true)
    }

    @Test func connectionDataIsShortAndAnyDamageShows() async throws {
        let (aiko, ben) = (try await TestPeer("Aiko"), try await TestPeer("Ben"))
        let text = await ben.session.connectionData
        #expect(text.count < 100 && text.allSatisfy { $0.isLetter || $0.isNumber || "-_.".contains($0) })
        #expect(
            try await aiko.session.peer(fromConnectionData: " \(text.prefix(40))\n\(text.dropFirst(40))\n") == ben.peer)
        #expect(await failure { _ = try await ben.learn(ben) }?.isInvalidArgument == true)
        let fixed = "np1.AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gISIjJCUmJygpKissLS4vEAQDQmVuBH8AAAGinA"
        #expect(try ConnectionData(fixed).addresses.map(\.description) == ["127.0.0.1:4100"])
        for length in 0..<fixed.count {
            #expect(throws: NearbyError.self) { try ConnectionData(String(fixed.prefix(length))) }
            let typo = fixed.prefix(length) + "_" + fixed.dropFirst(length + 1)
            if typo != fixed { #expect(throws: NearbyError.self) { try ConnectionData(String(typo)) } }
        }
    }
}
