import PeerLinks
import ShakeSystem

/// One port on the local network for all the devices of a process, which meet each other in memory.
///
/// It is open for as long as any of them runs. Outside it is one peer, which lists a few of its devices and passes on
/// the hints and connections of all.
@EventLoop
package final class SharedPort {
    /// Of a series of hints, one in this many seconds is passed on, since each costs a call to every device.
    private static let repeatInterval = 3.0

    /// Where the devices meet each other. Those that it lists are also the ones that outsiders count.
    package let room = MemoryRoom(listing: Headcount.crowd)
    private(set) var session: LocalSession?

    private let configuration: LANConfiguration
    private var running: Set<RunID> = []
    private var members: [RunID: @EventLoop (WayEvent) -> Void] = [:]
    private var outsiders = Headcount()
    private var isSettled = false
    private var lastSeries: [RunID: UInt8] = [:]
    private var lastSeriesExpiry = 0.0
    private lazy var connections = IncomingConnections { [weak self] recipient, pipe in
        if let tell = self?.members[recipient] { tell(.accepted(pipe)) } else { pipe.close() }
    }

    package init(_ configuration: LANConfiguration) {
        self.configuration = configuration
        room.onListChange = { [weak self] in self?.session?.list($0) }
    }

    func add(_ id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) throws {
        // No event may come before `start` has returned.
        EventLoop.post { self.welcome(id, onEvent: onEvent) }
        if session == nil { try open(as: id) }
        running.insert(id)
    }

    func remove(_ id: RunID) async {
        running.remove(id)
        members[id] = nil
        guard running.isEmpty else { return }
        outsiders = Headcount()
        isSettled = false
        connections.closeAll()
        await session.take()?.stop()
    }

    /// The port goes by the id of the device that opens it.
    private func open(as id: RunID) throws {
        session = try LocalSession(id: id, configuration: configuration, isShared: true) { [weak self] in
            self?.handle($0)
        }
        session?.list(room.listed)
        session?.discovery?.update(advertising: configuration.info, browsing: true)
    }

    private func welcome(_ id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) {
        guard running.contains(id) else { return }
        members[id] = onEvent
        for peer in outsiders.listed { onEvent(.found(peer)) }
        onEvent(.settled(isSettled))
    }

    private func handle(_ event: LocalSession.Event) {
        switch event {
        case .found(let peer):
            for change in outsiders.set(peer, isPresent: true) { tellAll(change) }
        case .lost(let peer):
            for change in outsiders.set(peer, isPresent: false) { tellAll(change) }
        case .settled(let isSettled):
            self.isSettled = isSettled
            tellAll(.settled(isSettled))
        case .notice(let text, let topic):
            tellAll(.notice(text, topic: topic))
        case .hint(let hint, let sender, to: let recipient?, _):
            members[recipient]?(.hint(hint, from: sender))
        case .hint(let hint, let sender, to: nil, let series):
            if series == 0 || !isRepeat(series, from: sender) { tellAll(.hint(hint, from: sender)) }
        case .accepted(let pipe):
            connections.add(pipe)
        case .advertisement, .publication, .avahi:
            break
        }
    }

    /// Done at once and not posted, so that a flood waits in the socket's buffer, whose size is fixed.
    private func tellAll(_ event: WayEvent) {
        for tell in members.values { tell(event) }
    }

    private func isRepeat(_ series: UInt8, from sender: RunID) -> Bool {
        let now = Clocks.monotonic
        if now > lastSeriesExpiry || lastSeries.count >= Presence.peerLimit {
            lastSeries = [:]
            lastSeriesExpiry = now + Self.repeatInterval
        }
        return lastSeries.updateValue(series, forKey: sender) == series
    }
}
