import PeerLinks

/// Turns advertisements, one for each run of a program, into one list of peers. It has no socket and reads no clock.
package struct Directory {
    package typealias Filter = @Sendable (Peer, [String: String]) -> Bool

    private struct Listing: Equatable {
        let run: RunID
        let peer: Peer
        let info: [String: String]
    }

    private static let infoPrefix = "a."

    /// Nil while not browsing.
    package var filter: Filter? {
        didSet { for id in Set(listings.map(\.peer.id)) { update(id) } }
    }

    private let ownID: String
    /// Oldest first. Presence limits their number.
    private var listings: [Listing] = []
    private var changes = ChangeTracker<Listing>()

    package init(ownID: String) {
        self.ownID = ownID
    }

    /// What a peer advertises.
    package static func entries(for peer: Peer, info: [String: String]) -> [String: String] {
        var entries = ["key": peer.id, "name": peer.displayName]
        for (key, value) in info { entries[infoPrefix + key] = value }
        return entries
    }

    /// Takes what a run advertises now, or nil if it has gone.
    package mutating func note(_ entries: [String: String]?, from run: RunID) {
        let index = listings.firstIndex { $0.run == run }
        let old = index.map { listings.remove(at: $0) }
        if let entries, let peer = Peer(id: entries["key"] ?? "", displayName: entries["name"] ?? ""), peer.id != ownID
        {
            var info: [String: String] = [:]
            for (key, value) in entries where key.utf8.starts(with: Self.infoPrefix.utf8) {
                info[String(decoding: key.utf8.dropFirst(Self.infoPrefix.count), as: UTF8.self)] = value
            }
            listings.insert(Listing(run: run, peer: peer, info: info), at: index ?? listings.count)
            update(peer.id)
        }
        if let old { update(old.peer.id) }
    }

    /// The runs that claim a peer's key. Anyone can claim it, so those that came first are tried with the newest.
    package func runs(of peer: Peer) -> [RunID] {
        let runs = listings.filter { $0.peer == peer }.map(\.run)
        return runs.prefix(2) + runs.dropFirst(2).suffix(2)
    }

    /// What to tell the application about one more peer, or nil if it knows everything.
    package mutating func nextEvents() -> [PeerSession.Event]? {
        guard let (old, new) = changes.nextChange() else { return nil }
        if let old, let new, old.run == new.run { return [.infoChanged(new.peer, info: new.info)] }
        // A peer that has restarted is lost and then found, since it needs a new invitation.
        return [old.map { .lost($0.peer) }, new.map { .found($0.peer, info: $0.info) }].compactMap(\.self)
    }

    private mutating func update(_ id: String) {
        let newest = listings.last { $0.peer.id == id }
        changes.set(id, to: newest.flatMap { filter?($0.peer, $0.info) == true ? $0 : nil })
    }
}
