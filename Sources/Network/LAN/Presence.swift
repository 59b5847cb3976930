import PeerLinks

/// Who is on the local network, and where. It has no socket and reads no clock: datagrams go in, effects come out.
///
/// A peer is present only while it echoes our tokens. An advertisement or a fixed address is only a target for
/// greetings, since mDNS remembers an unplugged device for minutes; and a datagram with a forged source leaves no trace
/// at all.
package struct Presence {
    package enum Effect: Equatable {
        case send(Datagram, DatagramPath)
        case found(RunID)
        case lost(RunID)
        case hint([UInt8], from: RunID, to: RunID?, series: UInt8)
        case checkPort(of: RunID)
    }

    struct Peer {
        /// The paths along which it has answered, best first.
        var paths: [(path: DatagramPath, heard: Double)]
        let foundAt: Double
        /// A shared port is no device itself, so only those that it lists are found.
        let isShared: Bool
        var greetAt: Double
        var expiry: Double
        /// What it last said about the two TCP ports.
        var theirFlags: Datagram.Flags = []
        /// What we tell it about its port.
        var ourFlags: Datagram.Flags = []

        /// Hints go along several paths, because a dead one shows only at the next heartbeat and a shake can't wait.
        var pathsInUse: [DatagramPath] { paths.prefix(4).map(\.path) }
    }

    /// How we learnt of a target.
    package enum Source: Hashable {
        case advertisement(name: String)
        case fixed(HostAndPort)
        case introduction(RunID)
    }

    /// Addresses at which a peer is said to be.
    struct Target {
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

    package let id: RunID
    let scope: UInt64
    /// An observer never sends `thanks`, so nobody counts it as present.
    let isObserver: Bool
    /// The devices that our port lists, if it is shared.
    private var ownDevices: [RunID]?
    private let secret = UInt64.random(in: .min ... .max)
    private(set) var peers: [RunID: Peer] = [:]
    private(set) var targets: [Source: Target] = [:]
    private var peerByAddress: [SocketAddress: RunID] = [:]
    private var remoteDevices = RemoteDevices()

    package init(id: RunID, scope: UInt64, isObserver: Bool = false, isShared: Bool = false) {
        self.id = id
        self.scope = scope
        self.isObserver = isObserver
        ownDevices = isShared ? [] : nil
    }

    package mutating func receive(_ datagram: Datagram, along path: DatagramPath, at now: Double) -> [Effect] {
        guard datagram.scope == scope, path.remote.isUnicast else { return [] }
        let sender = datagram.sender
        guard sender != id else {
            // Every machine with Docker has the same docker0 address, and one list of peers may serve all devices.
            for source in targets.keys { targets[source]?.addresses.removeAll { $0 == path.remote } }
            return []
        }
        switch datagram.kind {
        case .hello:
            guard !isObserver else { return [] }
            let asksForCheck = datagram.flags.contains(.checkAgain) && peerByAddress[path.remote] == sender
            return [send(.welcome, to: sender, along: path, echo: datagram.token)]
                + (asksForCheck ? [.checkPort(of: sender)] : [])
        case .welcome, .thanks:
            guard datagram.echo == token(for: path.remote) else { return [] }
            let thanks = datagram.kind == .welcome && !isObserver
            let answer = thanks ? [send(.thanks, to: sender, along: path, echo: datagram.token)] : []
            defer { peers[sender]?.theirFlags = datagram.flags }
            return answer + confirm(sender, isShared: datagram.flags.contains(.shared), along: path, at: now)
                + sendDeviceList(along: [path])
        case .goodbye:
            return peerByAddress[path.remote] == sender ? remove(sender) : []
        case .hint:
            // Hints are repeated, so a stranger's next one counts, once it has answered.
            guard let peer = peers[sender] else { return [send(.hello, to: nil, along: path)] }
            guard let speaker = peer.isShared ? datagram.speaker : sender else { return [] }
            if peer.isShared { remoteDevices.hear(speaker, at: sender) }
            return [.hint(datagram.payload, from: speaker, to: datagram.recipient, series: datagram.series)]
        case .devices:
            guard peerByAddress[path.remote] == sender, peers[sender]?.isShared == true else { return [] }
            return remoteDevices.list(datagram.listedDevices.filter { $0 != id && !isDevice($0) }, at: sender)
        }
    }

    /// Adds or replaces a target, and greets those of its addresses that are new.
    package mutating func follow(_ source: Source, to peer: RunID?, at addresses: [SocketAddress], now: Double)
        -> [Effect]
    {
        guard peer != id, targets[source] != nil || targets.count < Self.peerLimit else { return [] }
        let old = targets[source].flatMap { $0.peer == peer ? $0 : nil }
        var target = old ?? Target(peer: peer, addresses: [], since: now, greetAt: now + 0.5)
        target.addresses = Array(addresses.filter(\.isUnicast).prefix(2 * Self.addressLimit))
        target.hasAnswered = target.hasAnswered || isAnswering(target)
        targets[source] = target
        let fresh = target.addresses.filter { old?.addresses.contains($0) != true }
        if !fresh.isEmpty { targets[source]?.since = now }
        return fresh.map { send(.hello, to: peer, along: DatagramPath(remote: $0)) }
    }

    /// A withdrawn peer has probably been killed, but perhaps only an Avahi has restarted, so it is asked.
    package mutating func forget(_ source: Source, at now: Double) {
        guard let id = targets.removeValue(forKey: source)?.peer, var peer = peers[id] else { return }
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
                effects += peer.pathsInUse.map { send(.hello, to: id, along: $0) }
            } else {
                // Its usual addresses have gone quiet; it may still have another.
                effects += paths(to: id).map { send(.hello, to: id, along: $0) }
            }
        }
        for (source, target) in targets where now >= target.greetAt && !isAnswering(target) {
            let isRecent = target.peer == nil || now - target.since < 30
            targets[source]?.greetAt = now + (isRecent ? 0.5 : 3.5)
            effects += target.addresses.map { send(.hello, to: nil, along: DatagramPath(remote: $0)) }
        }
        return effects
    }

    /// Sends a hint to one device, or to all. At a shared port, `speaker` is the device whose hint it is.
    package func announce(_ hint: [UInt8], from speaker: RunID? = nil, to recipient: RunID?, series: UInt8 = 0)
        -> [Effect]
    {
        let datagram = Datagram(
            kind: .hint, flags: sharing.union(recipient == nil ? [] : .addressed), series: series, scope: scope,
            sender: id,
            token: speaker?.number ?? 0, echo: recipient?.number ?? 0, payload: hint)
        guard let recipient else { return pathsToAll.map { .send(datagram, $0) } }
        let ports = sharedPorts(of: recipient) + [isDevice(recipient) ? peers[recipient] : nil].compactMap(\.self)
        return ports.flatMap(\.pathsInUse).map { .send(datagram, $0) }
    }

    package func sayGoodbye() -> [Effect] {
        isObserver ? [] : pathsToAll.map { .send(Datagram(kind: .goodbye, scope: scope, sender: id), $0) }
    }

    /// Sets the devices that our shared port lists.
    package mutating func list(_ devices: [RunID]) -> [Effect] {
        ownDevices = devices
        return sendDeviceList(along: pathsToAll)
    }

    /// Where to dial a device, best first. A shared port must be told which device is meant.
    package func addresses(of device: RunID) -> [(address: SocketAddress, isShared: Bool)] {
        let own = peers[device]?.isShared == true ? [] : paths(to: device).map { ($0.remote, false) }
        let shared = sharedPorts(of: device).flatMap(\.paths).map { ($0.path.remote, true) }
        return Array((own + shared).prefix(2 * Self.addressLimit))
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
        for address in targets.values.filter({ $0.peer == peer }).flatMap(\.addresses)
        where !paths.contains(where: { $0.remote == address }) {
            paths.append(DatagramPath(remote: address))
        }
        return Array(paths.prefix(2 * Self.addressLimit))
    }

    /// Targets at which nobody answers, apart from those of peers that were here and have left.
    var silentTargets: [Source: Target] {
        targets.filter { _, target in
            !target.addresses.isEmpty && !isAnswering(target) && (target.peer == nil || !target.hasAnswered)
        }
    }

    func isAnswering(_ target: Target) -> Bool {
        target.peer.map { peers[$0] != nil } ?? target.addresses.contains { peerByAddress[$0] != nil }
    }

    private var sharing: Datagram.Flags { ownDevices == nil ? [] : .shared }
    private var pathsToAll: [DatagramPath] { peers.values.flatMap(\.pathsInUse) }

    private func isDevice(_ id: RunID) -> Bool { peers[id]?.isShared == false }

    private func sharedPorts(of device: RunID) -> [Peer] {
        remoteDevices.ports(of: device).compactMap { peers[$0] }
    }

    /// It goes with every heartbeat, which makes up for one that was lost.
    private func sendDeviceList(along paths: [DatagramPath]) -> [Effect] {
        guard let ids = ownDevices?.flatMap(\.number.bigEndianBytes) else { return [] }
        return paths.map { .send(Datagram(kind: .devices, flags: .shared, scope: scope, sender: id, payload: ids), $0) }
    }

    private mutating func confirm(_ sender: RunID, isShared: Bool, along path: DatagramPath, at now: Double) -> [Effect]
    {
        // Another id at the same address and port is a restart.
        var effects = peerByAddress[path.remote].flatMap { $0 == sender ? nil : remove($0) } ?? []
        if peers[sender] == nil {
            effects += makeRoom(for: path.remote)
            if !isShared, !remoteDevices.unlist(sender) { effects.append(.found(sender)) }
            for (source, target) in targets where target.peer == sender {
                targets[source]?.hasAnswered = true
            }
        }
        var peer = peers[sender] ?? Peer(paths: [], foundAt: now, isShared: isShared, greetAt: now, expiry: now)
        // Paths that answer together keep their order; one that has missed a heartbeat falls behind.
        if let index = peer.paths.firstIndex(where: { $0.path.remote == path.remote }) {
            peer.paths[index] = (path, now)
        } else {
            if peer.paths.count == Self.addressLimit { peerByAddress[peer.paths.removeLast().path.remote] = nil }
            peer.paths.append((path, now))
        }
        let isDead = { (entry: (path: DatagramPath, heard: Double)) in now - entry.heard > 2 * Self.silenceLimit }
        for entry in peer.paths where isDead(entry) { peerByAddress[entry.path.remote] = nil }
        peer.paths.removeAll(where: isDead)
        let recent = now - Self.heartbeat
        peer.paths = peer.paths.filter { $0.heard > recent } + peer.paths.filter { $0.heard <= recent }
        // One side's greeting serves both, so the other waits a little longer.
        peer.greetAt = now + Self.heartbeat + (id < sender ? 0 : 1.5)
        peer.expiry = now + Self.silenceLimit
        peers[sender] = peer
        peerByAddress[path.remote] = sender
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
        for entry in peer.paths { peerByAddress[entry.path.remote] = nil }
        targets[.introduction(id)] = nil
        return peer.isShared ? remoteDevices.remove(port: id) : [.lost(id)]
    }

    private func send(
        _ kind: Datagram.Kind, to peer: RunID?, along path: DatagramPath, echo: UInt64 = 0,
        adding more: Datagram.Flags = []
    ) -> Effect {
        let flags = (peer.flatMap { peers[$0]?.ourFlags } ?? []).union([.checkMyPort, sharing, more])
        let token = token(for: path.remote)
        return .send(Datagram(kind: kind, flags: flags, scope: scope, sender: id, token: token, echo: echo), path)
    }

    /// Derived and not stored, so a greeting costs no memory until it is answered.
    private func token(for address: SocketAddress) -> UInt64 {
        UInt64(bigEndian: sha256(secret.bigEndianBytes + address.bytes + address.port.bigEndianBytes), at: 0)
    }
}
