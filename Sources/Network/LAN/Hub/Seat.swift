import PeerLinks
import ShakeSystem

/// One device's way to the others of a `Hub`.
@EventLoop
package final class Seat: MeetingWay {
    /// Longer than a device is silent while its shake is open.
    private static let speakingTime = 6.0

    package let findsEveryone = true
    /// While false, nobody counts the device as near. It can still finish an exchange.
    package var isPresent = true {
        didSet { if isPresent != oldValue, let id { hub.note(id, isPresent: isPresent) } }
    }

    let needsDoor: Bool
    private(set) var id: RunID?
    private(set) var lastSpoke = -Double.infinity
    private let hub: Hub
    private var onEvent: (@EventLoop (WayEvent) -> Void)?
    private var shown: Set<RunID> = []

    /// - Parameter needsDoor: False for the device that has the hub's `Entrance`, and so is on the network already.
    package init(at hub: Hub, needsDoor: Bool = true) {
        self.hub = hub
        self.needsDoor = needsDoor
    }

    package func start(as id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) {
        self.id = id
        self.onEvent = onEvent
        hub.add(self, as: id)
    }

    package func stop() {
        id.take().map(hub.remove)
        onEvent = nil
        shown = []
    }

    package func announce(_ hint: [UInt8], to peer: RunID?) {
        guard let id else { return }
        let now = Clocks.monotonic
        let wasSpeaking = isSpeaking(at: now)
        lastSpoke = now
        if !wasSpeaking { hub.lendDoors() }
        hub.announce(hint, from: id, to: peer)
    }

    package func routes(to peer: RunID) -> [Route] {
        id.map { hub.routes(from: self, as: $0, to: peer) } ?? []
    }

    package func describe(in report: inout NetworkReport) {}

    func isSpeaking(at now: Double) -> Bool { now - lastSpoke < Self.speakingTime }

    func show(_ peers: Set<RunID>) {
        for peer in peers.subtracting(shown) { tell(.found(peer)) }
        for peer in shown.subtracting(peers) { tell(.lost(peer)) }
        shown = peers
    }

    /// Later, as a network would, so that no device is entered from within another.
    func tell(_ event: WayEvent) {
        EventLoop.post {
            if let onEvent = self.onEvent {
                onEvent(event)
            } else if case .accepted(let pipe) = event {
                pipe.close()
            }
        }
    }
}
