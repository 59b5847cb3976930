import FoundationEssentials
import NearbyPeers
import ShakeSystem
import ShakeTestSupport
import Testing

/// A session on loopback, with no discovery, that keeps what it is told.
@MainActor
final class TestPeer {
    let session: PeerSession
    var acceptsAtOnce = true
    var invitations: [Invitation] = []
    var resources: [IncomingResource] = []
    var streams: [IncomingStream] = []
    private(set) var endedInvitations: [Peer] = []
    private(set) var messages: [Message] = []
    private(set) var states: [Peer: [ConnectionState]] = [:]
    private var reader: Task<Void, Never>?

    init(_ name: String, reads: Bool = true, configure: (inout PeerSession.Options) -> Void = { _ in }) async throws {
        var options = PeerSession.Options.loopback
        configure(&options)
        session = try await PeerSession(PeerIdentity(displayName: name), serviceType: "test", options: options)
        if reads { startReading() }
    }

    deinit {
        reader?.cancel()
    }

    /// Two peers, of which the first has invited the second.
    static func pair(configure: (inout PeerSession.Options) -> Void = { _ in }) async throws -> (TestPeer, TestPeer) {
        let (aiko, ben) = (try await TestPeer("Aiko"), try await TestPeer("Ben", configure: configure))
        try await aiko.invite(ben)
        try await until { ben.connected == [aiko.peer] && aiko.connected == [ben.peer] }
        return (aiko, ben)
    }

    nonisolated var peer: Peer { session.localPeer }
    var connected: Set<Peer> { Set(states.filter { $0.value.last == .connected }.keys) }
    var texts: [String] { messages.compactMap { try? $0.decode(String.self) } }

    func learn(_ other: TestPeer) async throws(NearbyError) -> Peer {
        try await session.peer(fromConnectionData: other.session.connectionData)
    }

    func invite(_ other: TestPeer, context: Data = Data(), timeout: Duration = .seconds(60)) async throws(NearbyError) {
        try await session.invite(learn(other), context: context, timeout: timeout)
    }

    func startReading() {
        reader = Task { [weak self, events = session.events] in
            for await event in events { self?.note(event) }
        }
    }

    func stopReading() async {
        reader?.cancel()
        await reader?.value
    }

    private func note(_ event: PeerSession.Event) {
        switch event {
        case .invitation(let invitation):
            invitations.append(invitation)
            if acceptsAtOnce { Task { try await invitation.accept() } }
        case .invitationEnded(let peer): endedInvitations.append(peer)
        case .stateChanged(let peer, let state):
            #expect(states[peer]?.last ?? .notConnected != state)
            states[peer, default: []].append(state)
        case .message(let message): messages.append(message)
        case .resource(let resource): resources.append(resource)
        case .stream(let stream): streams.append(stream)
        default: Issue.record("Unexpected \(event)")
        }
    }
}

extension PeerSession.Options {
    static var loopback: Self {
        var options = Self()
        options.listenAddress = "127.0.0.1:0"
        options.usesDiscovery = false
        return options
    }
}

/// What a task or a call throws, if it is one of ours.
func failure(isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Void) async -> NearbyError? {
    do {
        try await body()
        return nil
    } catch {
        return error as? NearbyError
    }
}

extension NearbyError {
    var isInvalidArgument: Bool { if case .invalidArgument = self { true } else { false } }
    var isConnectionLost: Bool { if case .connectionLost = self { true } else { false } }
}

/// Bytes in which a lost, repeated or swapped piece shows.
func pattern(_ count: Int) -> Data {
    let block = Data(randomBytes(min(count, 1009)))
    var data = Data(capacity: count + 1009)
    while data.count < count { data.append(block) }
    return data.prefix(count)
}
