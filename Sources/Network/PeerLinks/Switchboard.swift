import ShakeSystem

/// Joins the ways of meeting into one set of peers, and turns their pipes into links.
@EventLoop
package final class Switchboard {
    package enum Event {
        case found(RunID)
        case lost(RunID)
        /// `isSettled`, `findsEveryone` or `slowestPace` may have changed.
        case census
        /// Anyone could have sent it.
        case hint([UInt8], from: RunID)
        /// Dialed or accepted. Both sides may dial at once, so a peer can have several.
        case linked(Link)
        case dialFailed(RunID, reason: String)
        /// For a person to read.
        case notice(String)
    }

    /// The most that a hint may hold, so that it fits one packet anywhere. A longer one is not sent.
    package nonisolated static let hintLimit = 1024
    package nonisolated static let handshakeLimit = 128
    /// Accepted links. With the handshakes, this leaves room under the usual limit of 1,024 descriptors.
    package nonisolated static let acceptedLinkLimit = 512

    package let id: RunID
    /// While false, whoever dials us is hung up on before we show our key.
    package var acceptsLinks = true
    /// While false, radios are silent.
    package var isAwake = true { didSet { if isAwake != oldValue { for way in ways { way.setAwake(isAwake) } } } }
    /// Seconds for connecting, TLS and the greetings, to which a slow way adds. Set it before `start`.
    package var handshakeTimeLimit = 10.0

    private let key: DeviceKey
    private let protocolName: String
    private let frameLimit: Int
    /// In the order in which they are dialled.
    private let ways: [any MeetingWay]
    private let onEvent: @EventLoop (Event) -> Void

    /// Nil unless running.
    private var settings: Handshake.Settings?
    private var sightings: [RunID: Set<Int>] = [:]
    private var settledWays: Set<Int> = []
    private var lastSerial = 0
    private var dials: [Int: Dial] = [:]
    /// The serial numbers of the dials that `dial` has begun.
    private var dialedPeers: [RunID: Int] = [:]
    private var handshakes: [Int: Handshake] = [:]
    private var links: [Int: Link] = [:]
    private var broadcasts: [Broadcast] = []
    private var lastSeries: UInt8 = 0
    private var notices = NoticeLimiter()
    private var linksHaveEnded: Latch?

    /// `protocolName` goes in ALPN, and should hold the version. `frameLimit` is the largest frame, either way.
    package init(
        id: RunID, key: DeviceKey, protocolName: String, frameLimit: Int, ways: [any MeetingWay],
        onEvent: @escaping @EventLoop (Event) -> Void
    ) {
        self.id = id
        self.key = key
        self.protocolName = protocolName
        self.frameLimit = frameLimit
        self.ways = ways.filter { !$0.pace.isSlow } + ways.filter(\.pace.isSlow)
        self.onEvent = onEvent
    }

    package var dialDelay: Double { ways.map(\.pace.dialDelay).max() ?? 0 }
    /// Whether whoever can be found has been.
    package var isSettled: Bool { settledWays.count == ways.count }
    /// Whether nobody can be present without being found.
    package var findsEveryone: Bool { ways.allSatisfy { $0.findsEveryone } }
    /// Whether any number may be present without being found. A radio's range holds only a few.
    package var mayHideCrowd: Bool { ways.contains { !$0.findsEveryone && !$0.pace.isSlow } }

    /// That of the slowest way, for as long as anyone may be heard by it alone.
    package var slowestPace: Pace {
        guard let slowest = ways.last, slowest.pace.isSlow, !slowest.findsEveryone else { return .localNetwork }
        return slowest.pace
    }

    /// If a way can't start, those before it are stopped again.
    package func start() throws {
        guard settings == nil else { return }
        let context = try TLSContext(key: key, protocolName: protocolName)
        settings = Handshake.Settings(
            id: id, context: context, frameLimit: frameLimit, timeLimit: handshakeTimeLimit + dialDelay)
        for (index, way) in ways.enumerated() {
            do {
                try way.start(as: id) { [weak self] in self?.handle($0, from: index) }
            } catch {
                settings = nil
                Task { [ways] in for started in ways[..<index] { await started.stop() } }
                throw error
            }
        }
        EventLoop.post { self.reportCensus() }
    }

    /// Flushes and closes the links, for at most two seconds, and withdraws. No event follows.
    package func stop() async {
        guard settings != nil else { return }
        settings = nil
        for dial in dials.values { dial.cancel() }
        for handshake in handshakes.values { handshake.cancel() }
        broadcasts = []
        dials = [:]
        dialedPeers = [:]
        handshakes = [:]
        sightings = [:]
        settledWays = []
        if !links.isEmpty {
            for link in links.values { link.close() }
            linksHaveEnded = Latch()
            await linksHaveEnded?.wait(atMost: 2)
            for link in links.values { link.abort() }
        }
        for way in ways { await way.stop() }
    }

    /// Sends a hint, which may be lost, repeated or read by others. Nil means everyone.
    package func announce(_ hint: [UInt8], to peer: RunID? = nil) {
        for way in ways where settings != nil && hint.count <= way.pace.hintBytes { way.announce(hint, to: peer) }
    }

    /// Keeps sending a hint to everyone, made anew each time, in place of the last one. It must fit every way.
    package func broadcast(_ makeHint: @escaping @EventLoop () -> [UInt8]) {
        lastSeries = lastSeries % .max + 1
        if settings != nil { broadcasts = ways.map { Broadcast(on: $0, series: lastSeries, makeHint: makeHint) } }
    }

    package func stopBroadcast() {
        broadcasts = []
    }

    /// Sets the hint that a radio repeats while it has no other to send.
    package func show(_ hint: [UInt8]) {
        for way in ways { way.show(hint) }
    }

    /// Ends in `.linked` or `.dialFailed`. Until then, dialing the same peer again does nothing.
    package func dial(_ peer: RunID) {
        guard settings != nil, dialedPeers[peer] == nil else { return }
        defer { dialedPeers[peer] = lastSerial }
        connect(to: peer) { [weak self] result in
            self?.dialedPeers[peer] = nil
            switch result {
            case .success(let link): self?.onEvent(.linked(link))
            case .failure(let error): self?.onEvent(.dialFailed(peer, reason: error.description))
            }
        }
    }

    /// Dials one more link, whose outcome goes to `completion` and is no event. `stop` cancels it silently.
    package func connect(to peer: RunID, completion: @escaping @EventLoop (Result<Link, NetworkError>) -> Void) {
        guard let settings else { return EventLoop.post { completion(.failure(NetworkError("networking is off"))) } }
        lastSerial += 1
        dials[lastSerial] = Dial(peer, by: ways.flatMap { $0.routes(to: peer) }, settings: settings) {
            [weak self, serial = lastSerial] result in
            self?.dials[serial] = nil
            if case .success(let link) = result { self?.keep(link) }
            completion(result)
        }
    }

    package func report() -> NetworkReport {
        var report = NetworkReport(id: id)
        for way in ways { way.describe(in: &report) }
        report.isComplete = !mayHideCrowd
        report.isSettled = isSettled
        report.peers.sort { $0.id < $1.id }
        return report
    }

    private func handle(_ event: WayEvent, from way: Int) {
        guard settings != nil else {
            if case .accepted(let pipe) = event { pipe.close() }
            return
        }
        switch event {
        case .found(let peer):
            note(peer, on: (sightings[peer] ?? []).union([way]))
        case .lost(let peer):
            note(peer, on: (sightings[peer] ?? []).subtracting([way]))
        case .settled(let isWaySettled):
            let wasSettled = isSettled
            if isWaySettled { settledWays.insert(way) } else { settledWays.remove(way) }
            if wasSettled != isSettled { reportCensus() }
        case .hint(let hint, let peer):
            if peer != id, hint.count <= Self.hintLimit { onEvent(.hint(hint, from: peer)) }
        case .accepted(let pipe):
            accept(pipe)
        case .notice(let text, let topic):
            notice(text, topic: topic)
        }
    }

    private func note(_ peer: RunID, on knowing: Set<Int>) {
        let wasKnown = sightings[peer] != nil
        sightings[peer] = knowing.isEmpty ? nil : knowing
        if knowing.isEmpty == wasKnown { onEvent(wasKnown ? .lost(peer) : .found(peer)) }
    }

    /// Whether the peer is known by slow ways alone.
    package func isSlow(_ peer: RunID) -> Bool {
        sightings[peer]?.allSatisfy { ways[$0].pace.isSlow } == true
    }

    private func reportCensus() {
        if settings != nil { onEvent(.census) }
    }

    private func notice(_ text: String, topic: String) {
        if settings != nil, notices.allows(topic, at: Clocks.monotonic) { onEvent(.notice(text)) }
    }

    private func accept(_ pipe: any BytePipe) {
        guard let settings else { return pipe.close() }
        if handshakes.count >= Self.handshakeLimit,
            let victim = evictionVictim(
                among: handshakes, origin: { $0.value.origin }, worth: { ($0.value.isAnswered ? 1 : 0, Double($0.key)) }
            )
        {
            handshakes.removeValue(forKey: victim.key)?.cancel()
            dropped(victim.value.origin, because: .crowdedOut)
        }
        lastSerial += 1
        handshakes[lastSerial] = Handshake(over: pipe, dialing: nil, settings: settings) {
            [weak self, serial = lastSerial] result in
            guard let self, let handshake = handshakes.removeValue(forKey: serial) else { return }
            switch result {
            case .success(let link):
                // A second link would only share a slow way with this one.
                if isSlow(link.peer), let serial = dialedPeers.removeValue(forKey: link.peer) {
                    dials.removeValue(forKey: serial)?.cancel()
                }
                keep(link)
                onEvent(.linked(link))
            // A dialer that tries several addresses, or only checks the port, is doing nothing wrong.
            case .failure(.cutShort), .failure(.broken), .failure(.wrongPeer): break
            case .failure(let error): dropped(handshake.origin, because: error)
            }
        }
        handshakes[lastSerial]?.isWelcome = { [weak self] in self?.acceptsLinks == true }
    }

    private func keep(_ link: Link) {
        let accepted = links.values.filter { !$0.isDialer }
        if !link.isDialer, accepted.count >= Self.acceptedLinkLimit,
            let victim = evictionVictim(among: accepted, origin: { $0.pipe.origin }, worth: { (0, $0.lastActivity) })
        {
            links[victim.id] = nil
            victim.abort(.crowdedOut)
        }
        links[link.id] = link
        link.onEnd = { [weak self, id = link.id, origin = link.pipe.origin] error in
            guard let self else { return }
            links[id] = nil
            if links.isEmpty { linksHaveEnded?.open() }
            switch error {
            case nil, .cutShort, .broken: break
            case let error?: dropped(origin, because: error)
            }
        }
    }

    private func dropped(_ origin: String, because error: LinkError) {
        // Errors of one kind share a topic, whatever their details.
        let topic = String(error.description.prefix { !$0.isNumber && $0 != "(" })
        notice("Dropped a connection with \(origin): \(error).", topic: topic)
    }
}
