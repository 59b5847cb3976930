import FoundationEssentials
import NearbyPeers
import PeerLinks
import ShakeSystem
import ShakeTestSupport
import Testing

/// A peer written frame by frame from the protocol's page, which can also get it wrong.
@EventLoop
private final class RawPeer {
    @EventLoop
    final class Line {
        let link: Link
        private var frames: [[UInt8]] = []
        private var isClosed = false

        init(_ link: Link) {
            self.link = link
            link.onFrame = { self.frames.append($0) }
            link.onClose = { _ in self.isClosed = true }
        }

        func send(_ kind: UInt8, _ body: some Sequence<UInt8> = []) {
            link.send([kind] + body)
        }

        /// Nil once the link has ended.
        func next() async throws -> [UInt8]? {
            try await until { !frames.isEmpty || isClosed }
            return frames.isEmpty ? nil : frames.removeFirst()
        }
    }

    private let target: ConnectionData
    private let board: Switchboard

    init(aimedAt session: PeerSession) async throws {
        target = try await ConnectionData(session.connectionData)
        let network = LocalNetwork(
            .init(serviceType: "_test._tcp", scope: "nearbypeers", listen: "127.0.0.1:0", discovery: false))
        board = Switchboard(
            id: .random(), key: try DeviceKey(), protocolName: "nearbypeers/1", frameLimit: 1 << 20, ways: [network]
        ) { _ in }
        try board.start()
        network.introduce(target.run, at: target.addresses.map(\.description))
    }

    func dial() async throws -> Line {
        Line(
            try await withCheckedContinuation { done in board.connect(to: target.run) { done.resume(returning: $0) } }
                .get())
    }

    func hello(name: String = "Raw", extra: String? = nil) async throws -> Line {
        let line = try await dial()
        let extra = extra ?? #""pass":"\#(target.pass)""#
        line.send(1, #"{"name":"\#(name)","addresses":[],"messageLimit":100,"later":[1],\#(extra)}"#.utf8)
        return line
    }

    /// Returns the check code too.
    func join() async throws -> (Line, String) {
        let (line, nonce) = (try await hello(), randomBytes(32))
        let hello = String(decoding: try #require(await line.next()).dropFirst(), as: UTF8.self)
        line.send(2, nonce)
        let theirs = Array(try #require(await line.next()).dropFirst())
        #expect(hello.contains(sha256(theirs).hexadecimal))
        line.send(4)
        #expect(try await line.next() == [4])
        let digest = sha256(line.link.exportedSecret(label: "EXPORTER-nearbypeers-check", count: 32) + nonce + theirs)
        return (line, String(try #require(UInt64(digest.prefix(8).hexadecimal, radix: 16)) % 1_000_000))
    }

    func stop() async {
        await board.stop()
    }
}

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
