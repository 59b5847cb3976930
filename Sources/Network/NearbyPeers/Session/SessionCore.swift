import FoundationEssentials
import PeerLinks
import PeerLinksLAN
import ShakeSystem

/// The state and logic behind a `PeerSession`, on the event loop.
@EventLoop
final class SessionCore {
    enum Phase {
        case active
        /// With the members to rejoin.
        case suspended([MemberInfo])
        case closed
    }

    /// How many suspended peers, and how many strings of connection data, are kept.
    static let memoryLimit = 256

    let identity: PeerIdentity
    let options: PeerSession.Options
    let events = EventQueue<PeerSession.Event>()
    let visibility: Visibility
    let board: Switchboard
    let connector: Connector
    let transfers: Transfers
    let pass = randomBytes(8).hexadecimal
    private(set) var phase = Phase.active
    /// Both by the peer's id.
    var members: [String: Member] = [:]
    var admissions: [String: Admission] = [:]
    /// The ids of those who may come back without an invitation, oldest first.
    var returning: [String] = []
    /// The connection data that has been handed to us, oldest first.
    private(set) var addressBook: [ConnectionData] = []

    private let network: LocalNetwork

    init(identity: PeerIdentity, serviceType: String, options: PeerSession.Options) throws(NearbyError) {
        self.identity = identity
        self.options = options
        var configuration = LocalNetwork.Configuration(
            serviceType: "_\(serviceType)._tcp", scope: "nearbypeers", listen: options.listenAddress,
            discovery: options.usesDiscovery, allowedInterfaces: options.allowedInterfaces,
            deniedInterfaces: options.deniedInterfaces)
        configuration.advertises = false
        configuration.browses = false
        network = LocalNetwork(configuration)
        let ways = try options.openWays(for: serviceType)
        weak var core: SessionCore?
        board = Switchboard(
            id: .random(for: ways), key: identity.key, protocolName: Packet.protocolName,
            frameLimit: Packet.bodyLimit + 1, ways: [network] + ways
        ) { core?.handle($0) }
        visibility = Visibility(of: identity.peer, on: network, board: board, events: events, options: options)
        connector = Connector(board: board)
        transfers = Transfers(connector: connector, events: events)
        core = self
        connector.onLink = { core?.open($0, with: $1) }
        events.onPressure = { core?.applyPressure() }
        do {
            try board.start()
        } catch {
            throw NearbyError(starting: error)
        }
    }

    var isActive: Bool { if case .active = phase { true } else { false } }
    var connectedPeers: [Peer] { members.values.sorted { $0.joinedAt < $1.joinedAt }.map(\.peer) }

    var hello: Hello {
        Hello(
            name: identity.peer.displayName, addresses: MemberInfo.portable(ownAddresses.map(\.description)),
            messageLimit: options.maximumMessageSize)
    }

    var connectionData: ConnectionData {
        ConnectionData(peer: identity.peer, run: board.id, pass: pass, addresses: ownAddresses)
    }

    /// Loopback only if there is nothing else: on another machine it leads elsewhere.
    private var ownAddresses: [SocketAddress] {
        let all = network.addresses.flatMap { (try? HostAndPort($0))?.resolve(numericOnly: true) ?? [] }
        return all.allSatisfy(\.isLoopback) ? all : all.filter { !$0.isLoopback }
    }

    func remember(_ data: ConnectionData) throws(NearbyError) -> Peer {
        guard data.peer != identity.peer else {
            throw .invalidArgument("Cannot use the connection data: it is your own. Give it to the other side.")
        }
        addressBook = addressBook.filter { $0.peer != data.peer }.suffix(Self.memoryLimit - 1) + [data]
        // Greeting it at once opens our own firewall to its datagrams.
        refreshRoutes(to: data.run, at: data.addresses.map(\.description))
        return data.peer
    }

    /// Addresses that don't answer datagrams are forgotten after a while, so they are given again before each dial.
    func refreshRoutes(to run: RunID, at addresses: [String]) {
        network.introduce(run, at: MemberInfo.portable(addresses))
    }

    func refreshRoutes(to memberInfo: MemberInfo) {
        refreshRoutes(to: memberInfo.run, at: memberInfo.addresses)
    }

    func state(of peer: Peer) -> ConnectionState {
        members[peer.id] != nil ? .connected : admissions[peer.id]?.isWanted == true ? .connecting : .notConnected
    }

    func member(_ peer: Peer) throws(NearbyError) -> Member {
        guard isActive else { throw .inactive }
        guard let member = members[peer.id] else { throw .notConnected(peer) }
        return member
    }

    func send(_ data: Data, to peers: [Peer]?, delivery: Message.Delivery) async throws(NearbyError) {
        guard isActive else { throw .inactive }
        guard !Task.isCancelled else { throw .cancelled }
        let recipients = try peers.map(Set.init)?.map(member) ?? Array(members.values)
        let limits = recipients.map(\.messageLimit) + (delivery == .unreliable ? [Fragments.messageLimit] : [])
        if let limit = limits.min(), data.count > limit { throw .messageTooLarge(limit: limit) }
        guard delivery == .reliable else {
            for member in recipients { member.prepareDatagrams() }
            for member in recipients { await member.sendUnreliably(data) }
            return
        }
        for member in recipients { member.enqueue(data) }
        for member in recipients {
            do {
                try await member.waitForRoom()
            } catch {
                // "Everyone" means those who are there, so somebody's leaving is no failure.
                if peers != nil || error == .cancelled { throw error }
            }
        }
    }

    func disconnect(_ peer: Peer) async {
        returning.removeAll { $0 == peer.id }
        if case .suspended(let former) = phase { phase = .suspended(former.filter { $0.id != peer.id }) }
        admissions[peer.id]?.fail(.cancelled)
        await leave(members[peer.id].map { [$0] } ?? [], willReturn: false)
    }

    func disconnect() async {
        returning = []
        if case .suspended = phase { phase = .suspended([]) }
        for admission in admissions.values { admission.fail(isActive ? .cancelled : .inactive) }
        await leave(Array(members.values), willReturn: false)
    }

    func suspend() async {
        guard isActive else { return }
        phase = .suspended(members.values.map(\.memberInfo))
        visibility.isActive = false
        board.acceptsLinks = false
        for admission in admissions.values { admission.fail(.inactive) }
        // One of them may be suspended itself when we resume, and call later.
        for member in members.values { expectReturn(of: member.peer) }
        await leave(Array(members.values), willReturn: true)
    }

    func resume() {
        guard case .suspended(let former) = phase else { return }
        phase = .active
        visibility.isActive = true
        board.acceptsLinks = true
        for memberInfo in former { join(memberInfo, callingAfter: 0) }
    }

    func close() async {
        if case .closed = phase { return }
        phase = .closed
        visibility.isClosed = true
        visibility.isActive = false
        board.acceptsLinks = false
        await disconnect()
        // In a task of its own, since a cancelled caller still wants the goodbyes sent.
        await Task { await board.stop() }.value
        events.finish()
    }

    private func leave(_ members: [Member], willReturn: Bool) async {
        for member in members { member.leave(willReturn: willReturn) }
        let deadline = Clocks.monotonic + 30
        for member in members { await member.waitUntilClosed(before: deadline) }
    }

    private func applyPressure() {
        for member in members.values { member.link.isReadingPaused = events.isFull }
        visibility.publishChanges()
    }

    func open(_ link: Link, with packet: Packet) {
        if packet.kind == .hello, let hello = packet.json(Hello.self) {
            answer(hello, on: link)
        } else if packet.kind == .listing, let listing = visibility.listing {
            link.send(Packet(.listing, json: listing))
            link.close()
        } else if packet.kind == .offer, let member = members[link.fingerprint], let offer = packet.json(Offer.self) {
            transfers.receive(offer, on: link, from: member.peer)
        } else if packet.kind == .offer, let admission = admissions[link.fingerprint], admission.isWanted {
            admission.hold(packet, on: link)
        } else {
            link.refuse(.declined)
        }
    }

    private func handle(_ event: Switchboard.Event) {
        switch event {
        case .found(let run):
            connector.present.insert(run)
        case .lost(let run):
            connector.present.remove(run)
            visibility.hear(revision: nil, from: run)
        case .linked(let link):
            connector.admit(link)
        case .hint(let hint, let run):
            let payload = Array(hint.dropFirst())
            switch hint.first.flatMap(HintKind.init) {
            case .callBack: connector.callBack(run, token: payload, isMember: false)
            case .dtls:
                for member in members.values where member.memberInfo.run == run { member.receive(datagram: payload) }
            case .revision: visibility.hear(revision: payload.first, from: run)
            case nil: break
            }
        case .notice:
            visibility.reportProblems(in: board.report())
        case .census, .dialFailed:
            break
        }
    }
}
