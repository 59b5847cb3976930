import ShakeSystem

/// Where the devices of one process meet, with no socket.
@EventLoop
package final class MemoryRoom {
    private static let deliveriesPerTurn = 800

    package var onListChange: (@EventLoop ([RunID]) -> Void)?
    fileprivate var members: [RunID: @EventLoop (WayEvent) -> Void] = [:]
    private var headcount: Headcount
    /// Oldest first, and one for each sender.
    private var waitingHints: [(sender: RunID, make: @EventLoop () -> [UInt8])] = []

    /// Only the earliest `limit` members are found. All are heard.
    package nonisolated init(listing limit: Int = .max) {
        headcount = Headcount(listing: limit)
    }

    package var listed: [RunID] { headcount.listed }

    fileprivate func set(_ id: RunID, isPresent: Bool) {
        let changes = headcount.set(id, isPresent: isPresent)
        for change in changes {
            let subject = if case .found(let newcomer) = change { newcomer } else { id }
            tellAll(change, but: subject)
        }
        if !changes.isEmpty { onListChange?(listed) }
    }

    /// Later, as a network would, and only if the member is still there.
    fileprivate func tell(_ member: RunID, _ event: WayEvent) {
        EventLoop.post { self.members[member]?(event) }
    }

    /// The same for all who are members now, in one job.
    fileprivate func tellAll(_ event: WayEvent, but sender: RunID) {
        EventLoop.post { [recipients = members.keys] in
            for member in recipients where member != sender { self.members[member]?(event) }
        }
    }

    /// A crowd's hints can keep a slow host busy for seconds. So they take turns with other work, such as links, a
    /// sender's new hint replaces one that still waits, and each is made only when its turn comes.
    fileprivate func queueHint(from sender: RunID, _ make: @escaping @EventLoop () -> [UInt8]) {
        if waitingHints.isEmpty { EventLoop.post { self.deliverHints() } }
        if let place = waitingHints.firstIndex(where: { $0.sender == sender }) {
            waitingHints[place].make = make
        } else {
            waitingHints.append((sender, make))
        }
    }

    private func deliverHints() {
        let batch = waitingHints.prefix(1 + Self.deliveriesPerTurn / max(members.count, 1))
        waitingHints.removeFirst(batch.count)
        if !waitingHints.isEmpty { EventLoop.post { self.deliverHints() } }
        for (sender, make) in batch {
            let event = WayEvent.hint(make(), from: sender)
            for (member, tell) in members where member != sender { tell(event) }
        }
    }
}

/// One device's end of a `MemoryRoom`.
@EventLoop
package final class MemoryWay: MeetingWay {
    package let findsEveryone = true
    package let pace = Pace.memory
    /// While false, nobody counts the device as near. It can still finish an exchange.
    package var isPresent = true {
        didSet { if isPresent != oldValue, let id { room.set(id, isPresent: isPresent) } }
    }

    private let room: MemoryRoom
    private var id: RunID?

    package init(in room: MemoryRoom) {
        self.room = room
    }

    package func start(as id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) {
        self.id = id
        for other in room.listed { room.tell(id, .found(other)) }
        room.members[id] = onEvent
        room.set(id, isPresent: isPresent)
        room.tell(id, .settled(true))
    }

    package func stop() async {
        guard let id = id.take() else { return }
        room.members[id] = nil
        room.set(id, isPresent: false)
    }

    package func announce(_ hint: [UInt8], to peer: RunID?) {
        guard let id else { return }
        if let peer { room.tell(peer, .hint(hint, from: id)) } else { room.tellAll(.hint(hint, from: id), but: id) }
    }

    package func announce(inSeries series: UInt8, _ makeHint: @escaping @EventLoop () -> [UInt8]) {
        if let id { room.queueHint(from: id, makeHint) }
    }

    package func routes(to peer: RunID) -> [Route] {
        guard let id, room.members[peer] != nil else { return [] }
        let route = Route(name: "memory") { [room] in
            let near = MemoryPipe(origin: peer.text)
            let far = MemoryPipe(origin: id.text, joining: near)
            EventLoop.post {
                if let accept = room.members[peer] { accept(.accepted(far)) } else { far.close() }
            }
            return near
        }
        return [route]
    }

    package func describe(in report: inout NetworkReport) {}
}

/// One end of a pipe in memory.
@EventLoop
package final class MemoryPipe: BytePipe {
    private static let capacity = 256 * 1024

    package let origin: String
    package var isReading = true { didSet { if isReading, !oldValue { deliverSoon() } } }

    /// Nil once either end has closed.
    private var other: MemoryPipe?
    private var unread: [UInt8] = []
    private var onEvent: (@EventLoop (PipeEvent) -> Void)?

    package init(origin: String, joining other: MemoryPipe? = nil) {
        self.origin = origin
        self.other = other
        other?.other = self
    }

    package func start(onEvent: @escaping @EventLoop (PipeEvent) -> Void) {
        self.onEvent = onEvent
        deliverSoon()
    }

    package func write(_ bytes: UnsafeRawBufferPointer) -> Int {
        guard let other else { return 0 }
        let taken = bytes.prefix(Self.capacity - other.unread.count)
        if other.unread.isEmpty { other.deliverSoon() }
        other.unread += taken
        return taken.count
    }

    package func close() {
        onEvent = nil
        other?.other = nil
        other?.deliverSoon()
        other = nil
    }

    private func deliverSoon() {
        EventLoop.post { self.deliver() }
    }

    private func deliver() {
        guard isReading, let onEvent else { return }
        let bytes = unread
        unread = []
        if !bytes.isEmpty { bytes.withUnsafeBytes { onEvent(.received($0)) } }
        if bytes.count == Self.capacity { other?.onEvent?(.writable) }
        guard other == nil, unread.isEmpty, self.onEvent != nil else { return }
        self.onEvent = nil
        onEvent(.ended(problem: nil))
    }
}
