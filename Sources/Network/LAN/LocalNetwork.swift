import PeerLinks
import ShakeSystem

/// Meeting on the local network: Avahi or fixed addresses to find peers, UDP for presence and hints, TCP for links.
@EventLoop
package final class LocalNetwork: MeetingWay {
    package typealias Configuration = LANConfiguration

    package let findsEveryone = true
    package var isAdvertising: Bool { didSet { updateDiscovery() } }
    package var isBrowsing: Bool { didSet { updateDiscovery() } }
    package var info: [String: String] { didSet { updateDiscovery() } }
    /// Gets a peer's `info` when it is both present and advertised, and when that changes; then nil when it is not.
    package var onAdvertisement: (@EventLoop (RunID, [String: String]?) -> Void)?
    /// Tells how our own advertisement fares.
    package var onPublication: (@EventLoop (PublicationEvent) -> Void)?
    package var onAvahiState: (@EventLoop (AvahiState) -> Void)?

    private let configuration: Configuration
    private var session: LocalSession?

    package init(_ configuration: Configuration) {
        self.configuration = configuration
        isAdvertising = configuration.advertises && !configuration.isObserver
        isBrowsing = configuration.browses
        info = configuration.info
    }

    /// The port, once started.
    package var port: UInt16 { session?.port.address.port ?? 0 }
    /// Each "HOST:PORT" at which others may reach this device, the likeliest first.
    package var addresses: [String] { session?.ownAddresses.map(\.description) ?? [] }
    /// The likeliest "HOST:PORT", once started.
    package var address: String { session?.address ?? "" }

    package func start(as id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) throws {
        guard session == nil else { return }
        session = try LocalSession(id: id, configuration: configuration) { [weak self] event in
            switch event {
            case .found(let peer): onEvent(.found(peer))
            case .lost(let peer): onEvent(.lost(peer))
            case .settled(let isSettled): onEvent(.settled(isSettled))
            case .hint(let hint, let sender, to: nil, _), .hint(let hint, let sender, to: id, _):
                onEvent(.hint(hint, from: sender))
            case .hint: break
            case .accepted(let pipe): onEvent(.accepted(pipe))
            case .notice(let text, let topic): onEvent(.notice(text, topic: topic))
            case .advertisement(let peer, let info): self?.onAdvertisement?(peer, info)
            case .publication(let event): self?.onPublication?(event)
            case .avahi(let state): self?.onAvahiState?(state)
            }
        }
        updateDiscovery()
    }

    package func stop() async {
        await session.take()?.stop()
    }

    package func announce(_ hint: [UInt8], to peer: RunID?) {
        session?.announce(hint, to: peer)
    }

    package func announce(inSeries series: UInt8, _ makeHint: @escaping @EventLoop () -> [UInt8]) {
        session?.announce(makeHint(), to: nil, series: series)
    }

    package func routes(to peer: RunID) -> [Route] {
        session?.routes(to: peer) ?? []
    }

    /// Makes a peer dialable at numeric addresses that came by some other means, and greets it there.
    package func introduce(_ peer: RunID, at addresses: [String]) {
        session?.introduce(peer, at: addresses)
    }

    package func describe(in report: inout NetworkReport) {
        session?.describe(in: &report)
    }

    private func updateDiscovery() {
        session?.discovery?.update(advertising: isAdvertising ? info : nil, browsing: isBrowsing)
    }
}
