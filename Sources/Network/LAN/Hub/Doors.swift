import PeerLinks
import ShakeSystem

/// The ports that a hub's seats are lent, so that devices on the local network count them and hear them.
///
/// Those devices take only 128 peers from one host. So a few seats have a door, for the size of the room to be known,
/// and any other gets one as it begins to speak. With nobody on the network, there are none.
@EventLoop
final class Doors {
    private static let mostSpeakers = 96
    /// Longer than a check code and the exchange after it may take.
    private static let lease = 80.0

    private(set) var peers: Set<RunID> = []
    private let network: LocalNetwork
    private let configuration: LANConfiguration
    private var doors: [RunID: LocalNetwork] = [:]

    init(beside network: LocalNetwork, _ shared: LANConfiguration) {
        var configuration = shared
        configuration.discovery = false
        configuration.peers = []
        configuration.listen = shared.listen.map { $0.reversed().drop { $0 != ":" }.reversed() + "0" }
        self.configuration = configuration
        self.network = network
    }

    func introduce(_ peer: RunID) {
        peers.insert(peer)
        for door in doors.values { introduce(peer, to: door) }
    }

    func forget(_ peer: RunID) {
        peers.remove(peer)
    }

    /// - Parameter seats: Those that are present, in the order of their coming.
    func lend(among seats: [Seat]) {
        let now = Clocks.monotonic
        let speakers = seats.filter { now - $0.lastSpoke < Self.lease }.sorted { $0.lastSpoke > $1.lastSpoke }
        let chosen = peers.isEmpty ? [] : seats.prefix(Hub.mostShown) + speakers.prefix(Self.mostSpeakers)
        let wanted = Set(chosen.compactMap(\.id))
        for (id, door) in doors where !wanted.contains(id) {
            doors[id] = nil
            Task { await door.stop() }
        }
        for seat in chosen {
            if let id = seat.id, doors[id] == nil { doors[id] = open(for: seat, as: id) }
        }
    }

    func announce(_ hint: [UInt8], from id: RunID, to peer: RunID?) {
        doors[id]?.announce(hint, to: peer)
    }

    /// Nil if the system has no port to spare. The next lending tries again.
    private func open(for seat: Seat, as id: RunID) -> LocalNetwork? {
        let door = LocalNetwork(configuration)
        do {
            try door.start(as: id) { event in
                switch event {
                case .hint, .accepted: seat.tell(event)
                // The hub has these from its own watch on the network.
                case .found, .lost, .settled, .notice: break
                }
            }
        } catch {
            return nil
        }
        for peer in peers { introduce(peer, to: door) }
        return door
    }

    private func introduce(_ peer: RunID, to door: LocalNetwork) {
        door.introduce(peer, at: network.routes(to: peer).map(\.name))
    }
}
