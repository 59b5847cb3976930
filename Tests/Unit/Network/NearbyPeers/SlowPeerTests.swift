import NearbyPeers
import PeerLinks
import ShakeSystem
import ShakeTestSupport
import Testing

/// A peer on a loaded machine is late at any step, and must still end up connected to everyone.
@MainActor
struct SlowPeerTests {
    /// A session, and a peer that a member has introduced to it.
    private func introduced(
        _ configure: (inout PeerSession.Options) -> Void
    ) async throws -> (host: TestPeer, slow: RawPeer, introducer: TestPeer) {
        let host = try await TestPeer("Host", configure: configure)
        let introducer = try await TestPeer("Introducer")
        try await host.invite(introducer)
        let slow = try await RawPeer(aimedAt: introducer.session)
        await slow.refuseCalls()
        _ = try await slow.join()
        try await slow.aim(at: host.session)
        try await until { host.states.count == 2 }
        return (host, slow, introducer)
    }

    private func finishOpening(on line: RawPeer.Line) async throws {
        await line.send(2, randomBytes(32))
        #expect(try await line.next()?.first == 3)
        await line.send(4)
        #expect(try await line.next() == [4])
    }

    @Test func oneThatReadsItsIntroductionAfterWeHaveGivenUpIsLetIn() async throws {
        let (host, slow, introducer) = try await introduced { $0.joinLimit = 0 }
        try await until { host.states.values.contains([.connecting, .notConnected]) }
        let line = try await slow.hello(extra: #""joins":true"#)
        #expect(try await line.next()?.first == 1)
        try await finishOpening(on: line)
        try await until { host.connected.count == 2 }
        #expect(host.invitations.isEmpty)
        await slow.stop()
        await introducer.session.close()
    }

    @Test func onlyAStrangerIsHurriedForItsNonce() async throws {
        let (host, slow, introducer) = try await introduced { $0.openingLimit = 0.1 }
        let line = try await slow.hello(extra: #""joins":true"#)
        #expect(try await line.next()?.first == 1)
        let stranger = try await RawPeer(aimedAt: host.session)
        let later = try await stranger.hello()
        #expect(try await later.next()?.first == 1)
        #expect(try await later.next() == [5, 6])
        try await finishOpening(on: line)
        try await until { host.connected.count == 2 }
        for raw in [slow, stranger] { await raw.stop() }
        await introducer.session.close()
    }

    @Test func anOfferThatOvertakesTheAcceptIsKept() async throws {
        let host = try await TestPeer("Host")
        let raw = try await RawPeer(aimedAt: host.session)
        let line = try await raw.hello()
        #expect(try await line.next()?.first == 1)
        await line.send(2, randomBytes(32))
        #expect(try await line.next()?.first == 3)
        #expect(try await line.next() == [4])
        let stream = try await raw.dial()
        await stream.send(13, #"{"name":"early"}"#.utf8)
        // A round trip on another link, which the offer comes before.
        #expect(try await raw.dial().link.peer == line.link.peer)
        await line.send(4)
        #expect(try await stream.next() == [4])
        try await until { host.streams.map(\.name) == ["early"] }
        await raw.stop()
    }
}
