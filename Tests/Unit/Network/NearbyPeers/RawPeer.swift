import NearbyPeers
import PeerLinks
import PeerLinksLAN
import ShakeSystem
import ShakeTestSupport
import Testing

/// A peer written frame by frame from the protocol's page, which can also get it wrong.
@EventLoop
final class RawPeer {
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

    private var target: ConnectionData
    private let board: Switchboard
    private let key: DeviceKey
    private let network: LocalNetwork
    private let callers = Locked<[Link]>([])

    init(aimedAt session: PeerSession) async throws {
        target = try await ConnectionData(session.connectionData)
        key = try DeviceKey()
        network = LocalNetwork(
            .init(serviceType: "_test._tcp", scope: "nearbypeers", listen: "127.0.0.1:0", discovery: false))
        board = Switchboard(
            id: .random(), key: key, protocolName: "nearbypeers/1", frameLimit: 1 << 20, ways: [network]
        ) { [callers] event in
            if case .linked(let link) = event { callers.withLock { $0.append(link) } }
        }
        try board.start()
        network.introduce(target.run, at: target.addresses.map(\.description))
    }

    func aim(at session: PeerSession) async throws {
        target = try await ConnectionData(session.connectionData)
        network.introduce(target.run, at: target.addresses.map(\.description))
    }

    func connectionData(claiming id: String? = nil) throws -> String {
        let peer = try #require(Peer(id: id ?? key.fingerprint, displayName: "Raw"))
        let addresses = try HostAndPort(network.address).resolve(numericOnly: true)
        return ConnectionData(peer: peer, run: board.id, pass: target.pass, addresses: addresses).text
    }

    func refuseCalls() {
        board.acceptsLinks = false
    }

    func answer() async throws -> Line {
        try await until { callers.withLock { !$0.isEmpty } }
        return Line(callers.withLock { $0.removeFirst() })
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
        let line = try await hello()
        let nonce = randomBytes(32)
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
