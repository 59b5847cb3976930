import PeerLinks
import ShakeSystem

/// One device's way to the local network through a `SharedPort`.
@EventLoop
package final class SharedPortWay: MeetingWay {
    package let findsEveryone = true

    private let port: SharedPort
    private var id: RunID?

    package init(at port: SharedPort) {
        self.port = port
    }

    package var address: String { port.session?.address ?? "" }

    package func start(as id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) throws {
        try port.add(id, onEvent: onEvent)
        self.id = id
    }

    package func stop() async {
        if let id = id.take() { await port.remove(id) }
    }

    package func announce(_ hint: [UInt8], to peer: RunID?) {
        if let id { port.session?.announce(hint, from: id, to: peer) }
    }

    package func announce(inSeries series: UInt8, _ makeHint: @escaping @EventLoop () -> [UInt8]) {
        if let id { port.session?.announce(makeHint(), from: id, to: nil, series: series) }
    }

    package func routes(to peer: RunID) -> [Route] {
        port.session?.routes(to: peer) ?? []
    }

    package func describe(in report: inout NetworkReport) {
        if id != nil { port.session?.describe(in: &report) }
    }
}
