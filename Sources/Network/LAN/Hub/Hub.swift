import PeerLinks
import ShakeSystem

/// Lets the hundreds of devices of one process meet each other, and those on the local network.
///
/// Each has a `Seat`, and the seats meet in memory. The network is watched once for all of them, through the `Entrance`.
/// There a peer is one id at one port, so a seat is lent a port of its own while it matters: see `Doors`.
@EventLoop
package final class Hub {
    /// A device is told of no more peers than this. That is enough to know a crowd, and it hears the others all the same.
    static let mostShown = 16
    /// A hint after this much silence from its sender is taken to be news, and not a repeat.
    private static let pause = 1.5

    let network: LocalNetwork
    private let doors: Doors
    private var seats: [RunID: Seat] = [:]
    /// Whoever is present, on a seat or on the network, in the order of their coming.
    private var roster: [RunID] = []
    private var lastHints: [RunID: Double] = [:]
    private(set) var isSettled = true

    package init(_ configuration: LANConfiguration) {
        network = LocalNetwork(configuration)
        doors = Doors(beside: network, configuration)
    }

    // MARK: Seats

    func add(_ seat: Seat, as id: RunID) {
        seats[id] = seat
        seat.tell(.settled(isSettled))
        note(id, isPresent: seat.isPresent)
    }

    func remove(_ id: RunID) {
        seats[id] = nil
        note(id, isPresent: false)
    }

    func note(_ id: RunID, isPresent: Bool) {
        roster.removeAll { $0 == id }
        if isPresent { roster.append(id) } else { lastHints[id] = nil }
        for (own, seat) in seats {
            seat.show(Set(roster.lazy.filter { $0 != own }.prefix(Self.mostShown)))
        }
        lendDoors()
    }

    func lendDoors() {
        doors.lend(among: roster.compactMap { seats[$0] }.filter(\.needsDoor))
    }

    func announce(_ hint: [UInt8], from sender: RunID, to peer: RunID?) {
        doors.announce(hint, from: sender, to: peer)
        guard let peer else { return spread(hint, from: sender) }
        seats[peer]?.tell(.hint(hint, from: sender))
    }

    func routes(from seat: Seat, as id: RunID, to peer: RunID) -> [Route] {
        guard seats[peer] != nil else { return seat.needsDoor ? network.routes(to: peer) : [] }
        let route = Route(name: "this host") {
            let near = MemoryPipe(origin: peer.text)
            let far = MemoryPipe(origin: id.text, joining: near)
            if let seat = self.seats[peer] { seat.tell(.accepted(far)) } else { far.close() }
            return near
        }
        return [route]
    }

    /// In a crowd, a device at rest needs to know only when each shake began, so it is spared the repeats.
    private func spread(_ hint: [UInt8], from sender: RunID) {
        let now = Clocks.monotonic
        let last = lastHints.updateValue(now, forKey: sender) ?? -.infinity
        let isForAll = roster.count <= Self.mostShown || now - last > Self.pause
        for (id, seat) in seats where id != sender && (seat.isSpeaking(at: now) || (isForAll && seat.isPresent)) {
            seat.tell(.hint(hint, from: sender))
        }
    }

    // MARK: The network

    func take(_ event: WayEvent) {
        switch event {
        case .found(let peer):
            doors.introduce(peer)
            note(peer, isPresent: true)
        case .lost(let peer):
            doors.forget(peer)
            note(peer, isPresent: false)
        case .settled(let isSettled):
            self.isSettled = isSettled
            for seat in seats.values { seat.tell(event) }
        case .hint(let hint, let peer):
            spread(hint, from: peer)
        case .accepted, .notice:
            break
        }
    }

    func networkStopped() {
        for peer in doors.peers { take(.lost(peer)) }
        take(.settled(true))
    }
}
