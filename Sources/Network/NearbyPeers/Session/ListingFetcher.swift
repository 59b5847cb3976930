import PeerLinks
import ShakeSystem

/// Discovery by radio, whose advertisements have no room for a name. Each says only which revision of its listing the
/// session has, and whoever browses asks for that over a link.
@EventLoop
final class ListingFetcher {
    private static let concurrencyLimit = 4

    private let board: Switchboard
    private let onListing: @EventLoop (RunID, [String: String]?) -> Void
    /// The ways limit how many runs there are.
    private var revisions: [RunID: UInt8] = [:]
    /// With the time limit on the answer, once there is a link.
    private var requests: [RunID: LoopTimer?] = [:]

    init(board: Switchboard, onListing: @escaping @EventLoop (RunID, [String: String]?) -> Void) {
        self.board = board
        self.onListing = onListing
    }

    /// A request that fails is made again when the run is next heard. Nil means that it doesn't advertise.
    func hear(revision: UInt8?, from run: RunID) {
        guard let revision else { return forget(run) }
        guard revisions[run] != revision, requests[run] == nil, requests.count < Self.concurrencyLimit else { return }
        requests[run] = .some(nil)
        board.connect(to: run) { [weak self] result in
            if let link = try? result.get() { self?.ask(link, for: revision) } else { self?.requests[run] = nil }
        }
    }

    func forget(_ run: RunID) {
        if revisions.removeValue(forKey: run) != nil { onListing(run, nil) }
    }

    private func ask(_ link: Link, for revision: UInt8) {
        let run = link.peer
        requests[run] = LoopTimer(after: 10) { link.abort() }
        link.send(Packet(.listing))
        link.listen { [weak self] packet in
            link.close()
            guard let self, board.isSlow(run), packet.kind == .listing, packet.body.count <= Packet.listingLimit,
                let entries = packet.json([String: String].self), entries["key"] == link.fingerprint
            else { return }
            revisions[run] = revision
            onListing(run, entries)
        } onClose: { [weak self] _ in
            self?.requests[run] = nil
        }
    }
}
