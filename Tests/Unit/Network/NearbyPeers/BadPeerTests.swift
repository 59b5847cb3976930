import FoundationEssentials
import NearbyPeers
import PeerLinks
import ShakeSystem
import ShakeTestSupport
import Testing

@MainActor
struct BadPeerTests {
    private let host: TestPeer
    private let raw: RawPeer

    init() async throws {
        host = try await TestPeer("Host") { $0.maximumMessageSize = 1000 }
        raw = try await RawPeer(aimedAt: host.session)
    }

    @Test func theProtocolIsAsWrittenAndUnknownFramesAreSkipped() async throws {
        let (line, code) = try await raw.join()
        await line.send(200, [1, 2, 3])
        await line.send(10, #""hel"#.utf8)
        await line.send(11, #"lo""#.utf8)
        try await until { host.texts == ["hello"] }
        #expect(Int(host.invitations[0].checkCode) == Int(code))
        await raw.stop()
    }

    @Test func aCalleeThatRevealsAnotherNonceThanItCommittedToIsRefused() async throws {
        let peer = try await host.session.peer(fromConnectionData: raw.connectionData())
        let inviting = Task { try await host.session.invite(peer) }
        let line = try await raw.answer()
        #expect(try await line.next()?.first == 1)
        let commitment = sha256(randomBytes(32)).hexadecimal
        await line.send(1, #"{"name":"Raw","addresses":[],"messageLimit":1,"commitment":"\#(commitment)"}"#.utf8)
        #expect(try await line.next()?.first == 2)
        await line.send(3, randomBytes(32))
        await line.send(4)
        #expect(await failure { try await inviting.value }?.isConnectionLost == true)
        await raw.stop()
    }

    @Test func oneThatClaimsAnothersKeyIsToldNothing() async throws {
        let claim = try await raw.connectionData(claiming: DeviceKey().fingerprint)
        let peer = try await host.session.peer(fromConnectionData: claim)
        let inviting = Task { try await host.session.invite(peer, context: Data("secret".utf8)) }
        #expect(try await raw.answer().next() == nil)
        inviting.cancel()
        #expect(await failure { try await inviting.value } != nil)
        await raw.stop()
    }

    @Test func strangersGetNothingWithoutThePassOrAnIntroduction() async throws {
        #expect(try await raw.hello(extra: #""pass":"0000000000000000""#).next() == [5, 1])
        #expect(try await raw.hello(extra: #""joins":true"#).next() == [5, 5])
        #expect(try await raw.hello(name: #"\u001b[2J"#).next() == [5, 1])
        for kind: UInt8 in [1, 4, 11, 13, 14] {
            let line = try await raw.dial()
            await line.send(kind, #"{"name":"x","size":1}"#.utf8)
            #expect(try await line.next() == [5, 1])
        }
        #expect(host.invitations.isEmpty && host.messages.isEmpty && host.resources.isEmpty)
        await raw.stop()
    }

    @Test(arguments: [(11, 5), (4, 0), (3, 32), (2, 31), (2, 32 + 16385)] as [(UInt8, Int)])
    func aFrameOutOfTurnEndsTheOpeningBeforeAnythingIsRevealed(kind: UInt8, size: Int) async throws {
        let line = try await raw.hello()
        #expect(try await line.next()?.first == 1)
        await line.send(kind, pattern(size))
        #expect(try await line.next() == nil)
        #expect(host.invitations.isEmpty && host.messages.isEmpty)
        await raw.stop()
    }

    @Test(arguments: [(11, 1001), (10, 600), (8, 50), (1, 0), (14, 1), (200, 300_000)] as [(UInt8, Int)])
    func aMemberThatBreaksTheRulesIsDropped(kind: UInt8, size: Int) async throws {
        let (line, _) = try await raw.join()
        for _ in 0..<2 { await line.send(kind, Data(count: size)) }
        try await until { host.states.values.first?.last == .notConnected }
        #expect(host.messages.isEmpty)
        await raw.stop()
    }

    @Test(arguments: [(2, true), (4, true), (0, false), (2, false), (3, false)])
    func aFileThatIsShortLongOrCutOffIsAbsent(bytes: Int, ends: Bool) async throws {
        let folder = try ScratchFolder()
        _ = try await raw.join()
        let line = try await raw.dial()
        await line.send(13, #"{"name":"x","size":3}"#.utf8)
        try await until { !host.resources.isEmpty }
        let saving = Task { try await host.resources[0].save(to: URL(filePath: folder.path + "/x")) }
        #expect(try await line.next() == [4])
        await line.send(14, pattern(bytes))
        if ends { await line.send(15) } else { await line.link.close() }
        #expect(await failure { try await saving.value }?.isConnectionLost == true)
        #expect(try FileManager.default.contentsOfDirectory(atPath: folder.path) == [])
        await raw.stop()
    }

    @Test func offersAreLimited() async throws {
        _ = try await raw.join()
        var answers: [[UInt8]?] = []
        for offer in [#"{"name":"x","size":-1}"#] + Array(repeating: #"{"name":"x"}"#, count: 65) {
            let line = try await raw.dial()
            await line.send(13, offer.utf8)
            answers.append(try await line.next())
        }
        #expect(answers == [[5, 1]] + Array(repeating: [4], count: 64) + [[5, 4]])
        await raw.stop()
    }
}
