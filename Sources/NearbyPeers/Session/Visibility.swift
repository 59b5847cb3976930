import PeerLinks
import ShakeSystem

/// A session's advertising and browsing.
@EventLoop
final class Visibility {
    /// While false, nothing is advertised or found, but what was asked for is remembered.
    var isActive = true { didSet { update() } }
    var isClosed = false
    private(set) var directory: Directory

    private let peer: Peer
    private let network: LocalNetwork
    private let events: EventQueue<PeerSession.Event>
    private let usesDiscovery: Bool
    private var info: [String: String]?
    private var filter: Directory.Filter?
    private var reportedSilent: Set<RunID> = []

    init(of peer: Peer, on network: LocalNetwork, events: EventQueue<PeerSession.Event>, usesDiscovery: Bool) {
        (self.peer, self.network, self.events, self.usesDiscovery) = (peer, network, events, usesDiscovery)
        directory = Directory(ownID: peer.id)
        network.onAdvertisement = { [weak self] run, entries in
            self?.directory.note(entries, from: run)
            self?.publishChanges()
        }
        network.onAvahiState = { [weak self] state in
            if let problem = NearbyError(state) { self?.report(problem) }
        }
        network.onPublication = { [weak self] event in
            if case .failed(let reason) = event { self?.report(.discoveryFailed("Cannot advertise: \(reason).")) }
        }
    }

    var isAdvertising: Bool { info != nil }

    func startAdvertising(info: [String: String]) throws(NearbyError) {
        try validate(txt: info, entryLimit: 250, totalLimit: 1000)
        try requireDiscovery()
        self.info = info
        update()
    }

    func stopAdvertising() {
        info = nil
        update()
    }

    func startBrowsing(where filter: @escaping Directory.Filter) throws(NearbyError) {
        try requireDiscovery()
        self.filter = filter
        update()
    }

    func stopBrowsing() {
        filter = nil
        update()
    }

    func publishChanges() {
        while !events.isFull, let changes = directory.nextEvents() {
            for change in changes { events.append(change) }
        }
    }

    /// Tells once of each device that is advertised but doesn't answer, which would otherwise just be missing.
    func reportSilentPeers(in network: NetworkReport) {
        let silent = network.peers.filter { !$0.answers && $0.outbound.hasFailed }
        for peer in silent where filter != nil && !reportedSilent.contains(peer.id) {
            report(.unreachable("a device is advertised at \(peer.addresses.first ?? "?") but doesn't answer"))
        }
        reportedSilent = Set(silent.map(\.id))
    }

    private func report(_ problem: NearbyError) {
        if !events.isFull { events.append(.problem(problem)) }
    }

    private func requireDiscovery() throws(NearbyError) {
        guard !isClosed else { throw .inactive }
        guard usesDiscovery else { throw .invalidArgument("Cannot advertise or browse: usesDiscovery is off.") }
    }

    /// A firewalled device hears only from those that it has greeted. So one that just browses is advertised too, with
    /// no name or key, and one that just advertises looks for those.
    private func update() {
        let isOn = isActive && (info != nil || filter != nil)
        if !isOn { network.isAdvertising = false }
        network.info = info.map { Directory.entries(for: peer, info: $0) } ?? [:]
        (network.isAdvertising, network.isBrowsing) = (isOn, isOn)
        directory.filter = isActive ? filter : nil
        publishChanges()
    }
}

extension NearbyError {
    /// Nil if all is well.
    init?(_ state: AvahiState) {
        guard let problem = Diagnosis(state) else { return nil }
        self = .discoveryFailed("\(problem.cause) \(problem.fix)")
    }
}
