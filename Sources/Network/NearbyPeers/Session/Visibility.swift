import PeerLinks
import PeerLinksLAN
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
    private let board: Switchboard
    private let events: EventQueue<PeerSession.Event>
    private let options: PeerSession.Options
    private var info: [String: String]?
    private var filter: Directory.Filter?
    private var reportedSilent: Set<RunID> = []
    private var radioProblem: Diagnosis?
    /// Counts the changes of `info`.
    private var revision: UInt8 = 0
    private lazy var listingFetcher = ListingFetcher(board: board) { [weak self] in self?.note($1, from: $0) }

    init(
        of peer: Peer, on network: LocalNetwork, board: Switchboard, events: EventQueue<PeerSession.Event>,
        options: PeerSession.Options
    ) {
        self.peer = peer
        self.network = network
        self.events = events
        self.board = board
        self.options = options
        directory = Directory(ownID: peer.id)
        network.onAdvertisement = { [weak self] run, entries in
            self?.listingFetcher.forget(run)
            self?.note(entries, from: run)
        }
        network.onAvahiState = { [weak self] state in
            if let problem = NearbyError(state) { self?.report(problem) }
        }
        network.onPublication = { [weak self] event in
            if case .failed(let reason) = event { self?.report(.discoveryFailed("Cannot advertise: \(reason).")) }
        }
    }

    var isAdvertising: Bool { info != nil }

    /// What others may read, while it advertises.
    var listing: [String: String]? { isActive ? info.map { Directory.entries(for: peer, info: $0) } : nil }

    func startAdvertising(info: [String: String]) throws(NearbyError) {
        try validate(txt: info, entryLimit: 250, totalLimit: 1000)
        try requireDiscovery()
        if info != self.info { revision &+= 1 }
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

    /// Nil if the run has gone, or doesn't advertise.
    func hear(revision: UInt8?, from run: RunID) {
        if revision == nil || directory.filter != nil && board.isSlow(run) {
            listingFetcher.hear(revision: revision, from: run)
        }
    }

    /// Tells once of each device that is advertised but doesn't answer, which would otherwise just be missing.
    func reportProblems(in network: NetworkReport) {
        if let problem = network.bluetooth?.problem, problem != radioProblem {
            report(.discoveryFailed(problem.text))
        }
        radioProblem = network.bluetooth?.problem
        let silent = network.peers.filter { !$0.answers && $0.outbound.hasFailed }
        for peer in silent where filter != nil && !reportedSilent.contains(peer.id) {
            report(.unreachable("a device is advertised at \(peer.addresses.first ?? "?") but doesn't answer"))
        }
        reportedSilent = Set(silent.map(\.id))
    }

    private func note(_ entries: [String: String]?, from run: RunID) {
        directory.note(entries, from: run)
        publishChanges()
    }

    private func report(_ problem: NearbyError) {
        if !events.isFull { events.append(.problem(problem)) }
    }

    private func requireDiscovery() throws(NearbyError) {
        guard !isClosed else { throw .inactive }
        guard options.usesDiscovery || !options.ways.isEmpty else {
            throw .invalidArgument("Cannot advertise or browse: usesDiscovery is off.")
        }
    }

    /// A firewalled device hears only from those that it has greeted. So one that just browses is advertised too, with
    /// no name or key, and one that just advertises looks for those.
    private func update() {
        let isOn = isActive && (info != nil || filter != nil)
        if !isOn { network.isAdvertising = false }
        network.info = info.map { Directory.entries(for: peer, info: $0) } ?? [:]
        network.isAdvertising = isOn
        network.isBrowsing = isOn
        board.show([HintKind.revision.rawValue] + (listing == nil ? [] : [revision]))
        board.isAwake = isActive
        directory.filter = isActive ? filter : nil
        publishChanges()
    }
}

extension NearbyError {
    /// Nil if all is well.
    init?(_ state: AvahiState) {
        guard let problem = Diagnosis(state) else { return nil }
        self = .discoveryFailed(problem.text)
    }
}
