import Glibc
import PeerLinks
import ShakeSystem

/// A port on the local network from start to stop: it joins `Presence` to the sockets, the clock and discovery.
@EventLoop
final class LocalSession {
    enum Event {
        case found(RunID)
        case lost(RunID)
        case settled(Bool)
        case hint([UInt8], from: RunID, to: RunID?, series: UInt8)
        case accepted(TCPPipe)
        case notice(String, topic: String)
        case advertisement(of: RunID, info: [String: String]?)
        case publication(PublicationEvent)
        case avahi(AvahiState)
    }

    let port: ListeningPort
    private(set) var presence: Presence
    private(set) var discovery: Discovery?

    private let configuration: LANConfiguration
    private let filter: InterfaceFilter
    private let fixedPeers: [HostAndPort]
    private var onEvent: (@EventLoop (Event) -> Void)?
    /// When each host name may next be looked up.
    private var lookupTimes: [HostAndPort: Double] = [:]
    private var reportedInfo: [RunID: [String: String]] = [:]
    private lazy var timer = LoopTimer { [weak self] in self?.tick() }
    private lazy var reachability = Reachability { [weak self] peer, isOpen in
        if let self { perform(presence.reportPort(of: peer, isOpen: isOpen)) }
    }

    init(
        id: RunID, configuration: LANConfiguration, isShared: Bool = false,
        onEvent: @escaping @EventLoop (Event) -> Void
    ) throws {
        fixedPeers = try configuration.peers.map(Self.fixedPeer)
        port = try ListeningPort(HostAndPort(configuration.listen ?? "0"))
        filter = InterfaceFilter(allowed: configuration.allowedInterfaces, denied: configuration.deniedInterfaces)
        let scope = Datagram.digest(serviceType: configuration.serviceType, scope: configuration.scope)
        presence = Presence(id: id, scope: scope, isObserver: configuration.isObserver, isShared: isShared)
        self.configuration = configuration
        self.onEvent = onEvent
        do {
            try port.tcp.start { [weak self] in self?.accept(TCPPipe(accepted: $0, from: $1)) }
            try port.udp.start { [weak self] in self?.receive($0, along: $1, on: $2) }
        } catch {
            port.close()
            throw error
        }
        if configuration.discovery {
            discovery = Discovery(
                type: configuration.serviceType, id: id, scope: scope, port: port.address.port, filter: discoveryFilter
            ) { [weak self] in self?.handle($0) }
        } else {
            EventLoop.post { self.onEvent?(.settled(true)) }
        }
        timer.fire(after: 0)
    }

    private nonisolated static func fixedPeer(_ text: String) throws(NetworkError) -> HostAndPort {
        let peer = try HostAndPort(text)
        let address = peer.resolve(numericOnly: true).first
        guard !peer.host.isEmpty, peer.port != 0, address?.isUnicast != false else {
            throw NetworkError(
                "Cannot use the peer \(text): give the other device's host and port, such as 192.168.1.7:4100.",
                isBadInput: true)
        }
        if let address, !address.isIPv4, address.isLinkLocal, address.scope == 0 {
            throw NetworkError(
                "Cannot use the peer \(text): a link-local address needs this machine's interface, "
                    + "as in [\(peer.host)%eth0]:\(peer.port).", isBadInput: true)
        }
        return peer
    }

    /// A port that is bound to one address is of no use on any other interface.
    private var discoveryFilter: InterfaceFilter {
        guard !port.address.isWildcard, let name = NetworkInterface.name(holding: port.address), filter.allows(name)
        else { return filter }
        return InterfaceFilter(allowed: [name])
    }

    var ownAddresses: [SocketAddress] {
        guard port.address.isWildcard else { return [port.address] }
        return NetworkInterface.entries().filter { $0.flags & UInt32(IFF_RUNNING) != 0 && filter.allows($0.name) }
            .compactMap { $0.address?.with(port: port.address.port) }.filter { isUsable($0) }.sorted {
                $0.rank < $1.rank
            }
    }

    /// The likeliest "HOST:PORT".
    var address: String { (ownAddresses.first ?? port.address).description }

    func stop() async {
        // Nothing answers a goodbye, so it goes twice.
        perform(presence.sayGoodbye() + presence.sayGoodbye())
        onEvent = nil
        timer.cancel()
        reachability.stop()
        port.close()
        await discovery?.stop()
    }

    func announce(_ hint: [UInt8], from speaker: RunID? = nil, to peer: RunID?, series: UInt8 = 0) {
        perform(presence.announce(hint, from: speaker, to: peer, series: series))
    }

    func list(_ devices: [RunID]) {
        perform(presence.list(devices))
    }

    func routes(to peer: RunID) -> [Route] {
        presence.addresses(of: peer).map { address, isShared in
            let preamble = isShared ? peer.number.bigEndianBytes : []
            return Route(name: address.description) { TCPPipe(connectingTo: address, preamble: preamble) }
        }
    }

    func introduce(_ peer: RunID, at texts: [String]) {
        let addresses = texts.flatMap { (try? HostAndPort($0))?.resolve(numericOnly: true) ?? [] }.flatMap { address in
            // The other machine's name for its interface means nothing here, so each of ours is tried.
            address.isIPv4 || !address.isLinkLocal || address.scope != 0
                ? [address]
                : Set(ownAddresses.map(\.scope)).subtracting([0]).compactMap {
                    SocketAddress(bytes: address.bytes, port: address.port, interface: $0)
                }
        }
        follow(.introduction(peer), to: peer, at: addresses)
    }

    func describe(in report: inout NetworkReport) {
        report.address = address
        report.configuration = configuration
        report.interfaces = NetworkInterface.all(filter: discoveryFilter)
        if reachability.refresh(presence) { perform(presence.askForChecks()) }
        reachability.describe(presence, in: &report)
        discovery?.describe(in: &report)
    }

    private func isUsable(_ address: SocketAddress) -> Bool {
        port.address.isWildcard && !port.address.isIPv4 || port.address.isIPv4 == address.isIPv4
    }

    private func follow(_ source: Presence.Source, to peer: RunID?, at addresses: [SocketAddress]) {
        perform(presence.follow(source, to: peer, at: addresses.filter { isUsable($0) }, now: Clocks.monotonic))
    }

    private func accept(_ pipe: TCPPipe) {
        guard filter.allowsAll || pipe.local.flatMap(NetworkInterface.name(holding:)).map(filter.allows) == true
        else { return pipe.close() }
        onEvent?(.accepted(pipe))
    }

    private func receive(_ bytes: [UInt8], along path: DatagramPath, on interface: UInt32) {
        guard let datagram = Datagram(bytes), filter.allows(index: interface) else { return }
        perform(presence.receive(datagram, along: path, at: Clocks.monotonic))
    }

    private func perform(_ effects: [Presence.Effect]) {
        for effect in effects {
            guard let onEvent else { return }
            switch effect {
            case .send(let datagram, let path):
                port.udp.send(datagram.bytes, along: path)
            case .hint(let hint, let sender, let recipient, let series):
                onEvent(.hint(hint, from: sender, to: recipient, series: series))
            case .checkPort(let peer):
                reachability.invalidate(peer)
            case .found(let peer):
                onEvent(.found(peer))
                reportInfo(of: peer)
            case .lost(let peer):
                reachability.forget(peer)
                reportInfo(of: peer)
                onEvent(.lost(peer))
            }
        }
    }

    private func reportInfo(of peer: RunID) {
        let info = presence.peers[peer] == nil ? nil : discovery?.info(of: peer)
        guard info != reportedInfo[peer] else { return }
        reportedInfo[peer] = info
        onEvent?(.advertisement(of: peer, info: info))
    }

    private func handle(_ event: Discovery.Event) {
        switch event {
        case .advertised(let name, let peer, let addresses):
            follow(.advertisement(name: name), to: peer, at: addresses)
            reportInfo(of: peer)
        case .withdrawn(let name, let peer):
            presence.forget(.advertisement(name: name), at: Clocks.monotonic)
            reportInfo(of: peer)
        case .settled(let isSettled): onEvent?(.settled(isSettled))
        case .notice(let text, let topic): onEvent?(.notice(text, topic: topic))
        case .publication(let event): onEvent?(.publication(event))
        case .state(let state): onEvent?(.avahi(state))
        }
    }

    private func tick() {
        let now = Clocks.monotonic
        timer.fire(after: 1)
        for peer in fixedPeers { lookUp(peer, at: now) }
        for case (.introduction(let peer), let target) in presence.silentTargets where now - target.since > 120 {
            presence.forget(.introduction(peer), at: now)
        }
        perform(presence.tick(at: now))
        guard onEvent != nil else { return }
        discovery?.followInterfaces()
        reachability.check(presence)
        for problem in reachability.newProblems(presence, ownPort: port.address.port) {
            onEvent?(.notice(problem.text, topic: "unreachable"))
        }
    }

    /// A name is looked up off the loop, and again now and then for as long as nobody answers there.
    private func lookUp(_ peer: HostAndPort, at now: Double) {
        guard lookupTimes[peer] ?? 0 <= now, presence.targets[.fixed(peer)].map(presence.isAnswering) != true else {
            return
        }
        lookupTimes[peer] = .infinity
        let addresses = peer.resolve(numericOnly: true)
        guard addresses.isEmpty else { return follow(.fixed(peer), to: nil, at: addresses) }
        startThread(named: "lookup") {
            let addresses = peer.resolve(numericOnly: false)
            EventLoop.post {
                self.lookupTimes[peer] = Clocks.monotonic + 5
                self.reachability.isUnresolved[peer] = addresses.isEmpty
                self.follow(.fixed(peer), to: nil, at: addresses)
            }
        }
    }
}
