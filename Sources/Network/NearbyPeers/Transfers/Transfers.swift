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
    private var transfers: [Transfer] = []

    init(connector: Connector, events: EventQueue<PeerSession.Event>) {
        self.connector = connector
        self.events = events
    }

    /// Returns once the peer has accepted.
    func open(_ offer: Offer, to member: Member) async throws(NearbyError) -> Transfer {
        guard offer.isValid else { throw .invalidArgument("Cannot use a name of over 255 bytes.") }
        try await released.wait {
            member.ending != nil
                || transfers.count { $0.isSender && $0.peer == member.peer } < Self.outgoingLimitPerPeer
        }
        if let ending = member.ending { throw ending }
        let transfer = keep(Transfer(offer, peer: member.peer, isSender: true))
        member.refreshRoutes()
        let call = connector.call(member) { result in
            switch result {
            case .success(let link): transfer.attach(link)
            case .failure(let error): transfer.fail(error)
            }
        }
        defer { withExtendedLifetime(call) {} }
        try await transfer.waitUntilAccepted()
        return transfer
    }

    func receive(_ offer: Offer, on link: Link, from peer: Peer) {
        guard offer.isValid else { return link.refuse(.declined) }
        let incoming = transfers.filter { !$0.isSender }
        guard !events.isFull, incoming.count < Self.incomingLimit,
            incoming.count(where: { $0.peer == peer }) < Self.incomingLimitPerPeer
        else { return link.refuse(.busy) }
        let transfer = keep(Transfer(offer, peer: peer, isSender: false))
        transfer.attach(link)
        if let size = offer.size {
            events.append(.resource(IncomingResource(transfer, size: size)))
        } else {
            try? transfer.accept()
            events.append(.stream(IncomingStream(transfer)))
        }
    }

    /// A peer's goodbye can overtake the receipt or the refusal that it sent before, so those get a moment to come.
    func failAll(with peer: Peer, because error: NearbyError, afterGrace: Bool) {
        for transfer in transfers where transfer.peer == peer {
            if afterGrace { transfer.fail(error, after: 2) } else { transfer.fail(error) }
        }
        released.signal()
    }

    private func keep(_ transfer: Transfer) -> Transfer {
        transfers.append(transfer)
        transfer.onRelease = { [weak self, weak transfer] in
            self?.transfers.removeAll { $0 === transfer }
            self?.released.signal()
        }
        return transfer
    }
}
