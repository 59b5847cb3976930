import PeerLinks
import ShakeSystem

/// The local network, for the one device of a `Hub` that is advertised there. The hub looks over its shoulder.
@EventLoop
package final class Entrance: MeetingWay {
    private let hub: Hub

    package init(to hub: Hub) {
        self.hub = hub
    }

    package let findsEveryone = true
    package var address: String { hub.network.address }

    package func start(as id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) throws {
        try hub.network.start(as: id) { [hub] event in
            hub.take(event)
            onEvent(event)
        }
        hub.take(.settled(false))
    }

    package func stop() async {
        await hub.network.stop()
        hub.networkStopped()
    }

    package func announce(_ hint: [UInt8], to peer: RunID?) { hub.network.announce(hint, to: peer) }
    package func routes(to peer: RunID) -> [Route] { hub.network.routes(to: peer) }
    package func describe(in report: inout NetworkReport) { hub.network.describe(in: &report) }
}
