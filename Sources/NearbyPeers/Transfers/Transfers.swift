import PeerLinks
import ShakeSystem

/// A session's streams and resources.
@EventLoop
final class Transfers {
    /// More wait their turn.
    private static let outgoingLimitPerPeer = 32
    /// More are refused. This leaves room for those that the sender has finished and the application has not read.
    static let incomingLimitPerPeer = 64
    private static let incomingLimit = 256

    private let connector: Connector
    private let events: EventQueue<PeerSession.Event>
    private let released = Condition()
    private var channels: [Channel] = []

    init(connector: Connector, events: EventQueue<PeerSession.Event>) {
        self.connector = connector
        self.events = events
    }

    /// Returns once the peer has accepted.
    func open(_ offer: Offer, to member: Member) async throws(NearbyError) -> Channel {
        guard offer.isValid else { throw .invalidArgument("Cannot use a name of over 255 bytes.") }
        try await released.wait {
            member.ending != nil || channels.count { $0.isSender && $0.peer == member.peer } < Self.outgoingLimitPerPeer
        }
        if let ending = member.ending { throw ending }
        let channel = keep(Channel(offer, peer: member.peer, isSender: true))
        member.refreshRoutes()
        let call = connector.call(member) { result in
            switch result {
            case .success(let link): channel.attach(link)
            case .failure(let error): channel.fail(error)
            }
        }
        defer { withExtendedLifetime(call) {} }
        try await channel.waitUntilAccepted()
        return channel
    }

    func receive(_ offer: Offer, on link: Link, from peer: Peer) {
        guard offer.isValid else { return link.refuse(.declined) }
        let incoming = channels.filter { !$0.isSender }
        guard !events.isFull, incoming.count < Self.incomingLimit,
            incoming.count(where: { $0.peer == peer }) < Self.incomingLimitPerPeer
        else { return link.refuse(.busy) }
        let channel = keep(Channel(offer, peer: peer, isSender: false))
        channel.attach(link)
        if let size = offer.size {
            events.append(.resource(IncomingResource(channel, size: size)))
        } else {
            try? channel.accept()
            events.append(.stream(IncomingStream(channel)))
        }
    }

    /// A peer's goodbye can overtake the receipt or the refusal that it sent before, so those get a moment to come.
    func failAll(with peer: Peer, because error: NearbyError, afterGrace: Bool) {
        for channel in channels where channel.peer == peer {
            if afterGrace { channel.fail(error, after: 2) } else { channel.fail(error) }
        }
        released.signal()
    }

    private func keep(_ channel: Channel) -> Channel {
        channels.append(channel)
        channel.onRelease = { [weak self, weak channel] in
            self?.channels.removeAll { $0 === channel }
            self?.released.signal()
        }
        return channel
    }
}
