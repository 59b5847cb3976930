import PeerLinks

/// Who is on the local network, and where. It has no socket and reads no clock: things heard go in, effects come out.
///
/// A peer is present only while it echoes our tokens. An advertisement or a fixed address is just a lead to greet, since
/// mDNS remembers an unplugged device for minutes; and a datagram with a forged source leaves no trace at all.
package struct Presence {
    package enum Effect: Equatable {
        case send(Datagram, DatagramPath)
        case found(RunID)
        case lost(RunID)
        case hint([UInt8], from: RunID)
        case checkPort(of: RunID)
    }

    struct Peer {
        /// The ways along which it has answered, best first.
        var paths: [(path: DatagramPath, heard: Double)]
        let foundAt: Double
        var greetAt: Double
        var expiry: Double
        /// What it last said about the two TCP ports.
        var theirFlags: Datagram.Flags = []
        /// What we tell it about its port.
        var ourFlags: Datagram.Flags = []
    }

    /// Where a lead came from.
    package enum Source: Hashable {
        case advertisement(name: String)
        case fixed(HostAndPort)
        case introduction(RunID)
    }

    /// Addresses at which a peer is said to be.
    struct Lead {
        /// Nil if only the address is known.
        let peer: RunID?
        var addresses: [SocketAddress]
        var since: Double
        var greetAt: Double
        /// A peer that has answered and then vanished has left; one that never did is unreachable.
        var hasAnswered = false
    }

    static let heartbeat = 8.0
    /// This leaves time for 14 greetings, so that heavy loss is not taken for absence.
    static let silenceLimit = 22.0
    package static let peerLimit = 1024
    package static let peerLimitPerHost = 128
    static let addressLimit = 8
    /// Hints go along several paths, because a dead one shows only at the next heartbeat and a shake can't wait.
    static let pathsInUse = 4

    package let id: RunID
    let scope: UInt64
    /// An observer never thanks, so nobody counts it as present.
    let isObserver: Bool
    private let secret = UInt64.random(in: .min ... .max)
    private(set) var peers: [RunID: Peer] = [:]
    private(set) var leads: [Source: Lead] = [:]
    private var occupants: [SocketAddress: RunID] = [:]

    package init(id: RunID, scope: UInt64, isObserver: Bool = false) {
        self.id = id
        self.scope = scope
        self.isObserver = isObserver
    }

    package mutating func receive(_ datagram: Datagram, along path: DatagramPath, at now: Double) -> [Effect] {
        guard datagram.scope == scope, path.remote.isUnicast else { return [] }
        let sender = datagram.sender
        guard sender != id else {
            // Every machine with Docker has the same docker0 address, and one list of peers may serve all devices.
            for source in leads.keys { leads[source]?.addresses.removeAll { $0 == path.remote } }
            return []
        }
        switch datagram.kind {
        case .hello:
            guard !isObserver else { return [] }
            let asksForCheck = datagram.flags.contains(.checkAgain) && occupants[path.remote] == sender
            return [send(.welcome, to: sender, along: path, echo: datagram.token)]
                + (asksForCheck ? [.checkPort(of: sender)] : [])
        case .welcome, .thanks:
            guard datagram.echo == token(for: path.remote) else { return [] }
            let thanks = datagram.kind == .welcome && !isObserver
            let answer = thanks ? [send(.thanks, to: sender, along: path, echo: datagram.token)] : []
            defer { peers[sender]?.theirFlags = datagram.flags }
            return answer + confirm(sender, along: path, at: now)
        case .goodbye:
            return occupants[path.remote] == sender ? remove(sender) : []
        case .hint:
            // Hints are repeated, so a stranger's next one counts, once it has answered.
            return [peers[sender] == nil ? send(.hello, to: nil, along: path) : .hint(datagram.payload, from: sender)]
        }
    }

    /// Adds or replaces a lead, and greets those of its addresses that are new.
    package mutating func follow(_ source: Source, to peer: RunID?, at addresses: [SocketAddress], now: Double)
        -> [Effect]
    {
        guard peer != id, leads[source] != nil || leads.count < Self.peerLimit else { return [] }
        let old = leads[source].flatMap { $0.peer == peer ? $0 : nil }
        var lead = old ?? Lead(peer: peer, addresses: [], since: now, greetAt: now + 0.5)
        lead.addresses = Array(addresses.filter(\.isUnicast).prefix(2 * Self.addressLimit))
        lead.hasAnswered = lead.hasAnswered || isAnswering(lead)
        leads[source] = lead
        let fresh = lead.addresses.filter { old?.addresses.contains($0) != true }
        if !fresh.isEmpty { leads[source]?.since = now }
        return fresh.map { send(.hello, to: peer, along: DatagramPath(remote: $0)) }
    }

    /// A withdrawn peer has probably been killed, but perhaps only an Avahi has restarted, so it is asked.
    package mutating func forget(_ source: Source, at now: Double) {
        guard let id = leads.removeValue(forKey: source)?.peer, var peer = peers[id] else { return }
        peer.greetAt = now
        peer.expiry = min(peer.expiry, now + 5)
        peers[id] = peer
    }

    /// To be called about once a second.
    package mutating func tick(at now: Double) -> [Effect] {
        var effects: [Effect] = []
        for (id, peer) in peers where now >= peer.greetAt {
            if now >= peer.expiry {
                effects += remove(id)
            } else if now < peer.greetAt + 2 {
                effects += peer.paths.prefix(Self.pathsInUse).map { send(.hello, to: id, along: $0.path) }
            } else {
                // Its usual addresses have gone quiet; it may still have another.
                effects += paths(to: id).map { send(.hello, to: id, along: $0) }
            }
        }
        for (source, lead) in leads where now >= lead.greetAt && !isAnswering(lead) {
            let isEager = lead.peer == nil || now - lead.since < 30
            leads[source]?.greetAt = now + (isEager ? 0.5 : 3.5)
            effects += lead.addresses.map { send(.hello, to: nil, along: DatagramPath(remote: $0)) }
        }
        return effects
    }

    /// A hint or a goodbye for one peer, or for all.
    package func tell(_ kind: Datagram.Kind, _ payload: [UInt8] = [], to recipient: RunID?) -> [Effect] {
        let datagram = Datagram(kind: kind, scope: scope, sender: id, payload: payload)
        let recipients = recipient.map { peers[$0].map { [$0] } ?? [] } ?? Array(peers.values)
        return recipients.flatMap { $0.paths.prefix(Self.pathsInUse) }.map {
            .send(datagram, $0.path)
        }
    }

    /// Tells a peer whether we can connect to its TCP port, from now on.
    mutating func reportPort(of peer: RunID, isOpen: Bool) -> [Effect] {
        peers[peer]?.ourFlags = isOpen ? .yourPortIsOpen : .yourPortIsClosed
        return peers[peer]?.paths.prefix(1).map { send(.hello, to: peer, along: $0.path) } ?? []
    }

    /// Asks every peer to check our TCP port again.
    func askForChecks() -> [Effect] {
        peers.flatMap { id, peer in
            peer.paths.prefix(1).map { send(.hello, to: id, along: $0.path, adding: .checkAgain) }
        }
    }

    /// Where the peer has answered, and then where it is only said to be.
    package func paths(to peer: RunID) -> [DatagramPath] {
        var paths = peers[peer]?.paths.map(\.path) ?? []
        for address in leads.values.filter({ $0.peer == peer }).flatMap(\.addresses)
        where !paths.contains(where: { $0.remote == address }) {
            paths.append(DatagramPath(remote: address))
        }
        return Array(paths.prefix(2 * Self.addressLimit))
    }

    /// Leads at which nobody answers, apart from those of peers that were here and have left.
    var silentLeads: [Source: Lead] {
        leads.filter { _, lead in
            !lead.addresses.isEmpty && !isAnswering(lead) && (lead.peer == nil || !lead.hasAnswered)
        }
    }

    func isAnswering(_ lead: Lead) -> Bool {
        lead.peer.map { peers[$0] != nil } ?? lead.addresses.contains { occupants[$0] != nil }
    }

    private mutating func confirm(_ sender: RunID, along path: DatagramPath, at now: Double) -> [Effect] {
        // Another id at the same address and port is a restart.
        var effects = occupants[path.remote].flatMap { $0 == sender ? nil : remove($0) } ?? []
        if peers[sender] == nil {
            effects += makeRoom(for: path.remote) + [.found(sender)]
            for (source, lead) in leads where lead.peer == sender { leads[source]?.hasAnswered = true }
        }
        var peer = peers[sender] ?? Peer(paths: [], foundAt: now, greetAt: now, expiry: now)
        // Paths that answer together keep their order; one that has missed a heartbeat falls behind.
        if let index = peer.paths.firstIndex(where: { $0.path.remote == path.remote }) {
            peer.paths[index] = (path, now)
        } else {
            if peer.paths.count == Self.addressLimit { occupants[peer.paths.removeLast().path.remote] = nil }
            peer.paths.append((path, now))
        }
        let isDead = { (entry: (path: DatagramPath, heard: Double)) in now - entry.heard > 2 * Self.silenceLimit }
        for entry in peer.paths where isDead(entry) { occupants[entry.path.remote] = nil }
        peer.paths.removeAll(where: isDead)
        let recent = now - Self.heartbeat
        peer.paths = peer.paths.filter { $0.heard > recent } + peer.paths.filter { $0.heard <= recent }
        // One side's greeting serves both, so the other waits a little longer.
        peer.greetAt = now + Self.heartbeat + (id < sender ? 0 : 1.5)
        peer.expiry = now + Self.silenceLimit
        peers[sender] = peer
        occupants[path.remote] = sender
        return effects
    }

    private mutating func makeRoom(for address: SocketAddress) -> [Effect] {
        guard peers.count >= Self.peerLimitPerHost else { return [] }
        let host = { (entry: (key: RunID, value: Peer)) in entry.value.paths.first?.path.remote.with(port: 0) }
        let neighbours = peers.filter { host($0) == address.with(port: 0) }
        guard neighbours.count >= Self.peerLimitPerHost || peers.count >= Self.peerLimit else { return [] }
        let crowd = neighbours.count >= Self.peerLimitPerHost ? neighbours : peers
        // The newest goes, so that those who were here before a flood stay.
        return evictionVictim(among: crowd, origin: host) { (0, -$0.value.foundAt) }.map { remove($0.key) } ?? []
    }

    private mutating func remove(_ id: RunID) -> [Effect] {
        guard let peer = peers.removeValue(forKey: id) else { return [] }
        for entry in peer.paths { occupants[entry.path.remote] = nil }
        leads[.introduction(id)] = nil
        return [.lost(id)]
    }

    private func send(
        _ kind: Datagram.Kind, to peer: RunID?, along path: DatagramPath, echo: UInt64 = 0,
        adding more: Datagram.Flags = []
    ) -> Effect {
        let flags = (peer.flatMap { peers[$0]?.ourFlags } ?? []).union([.checkMyPort, more])
        let token = token(for: path.remote)
        return .send(Datagram(kind: kind, flags: flags, scope: scope, sender: id, token: token, echo: echo), path)
    }

    /// Derived and not stored, so a greeting costs no memory until it is answered.
    private func token(for address: SocketAddress) -> UInt64 {
        UInt64(bigEndian: sha256(secret.bigEndianBytes + address.bytes + address.port.bigEndianBytes), at: 0)
    }
}
