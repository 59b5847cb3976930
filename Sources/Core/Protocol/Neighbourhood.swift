/// A shake, ours or a peer's, on our clock.
struct Span {
    var start: Double
    /// The last moment at which it is known to have gone on.
    var end: Double

    var length: Double { end - start }

    /// Whether one more shake at `start`, after these, is more than a person who means it would make.
    static func areTooMany(_ earlier: some Sequence<Span>, before start: Double, limit: Int) -> Bool {
        let lengths = earlier.filter { $0.start > start - Timing.memory }.map(\.length)
        return lengths.count >= limit || lengths.reduce(0, +) > Double(limit) * Timing.meanShake
    }
}

/// Names one shake of one peer.
struct PeerShake: Hashable {
    var peer: String
    var number: Int
}

/// What is known of the latest shake of one peer.
struct Sighting {
    let name: PeerShake
    var span: Span
    /// The peer's shakes of the minute before.
    fileprivate let earlier: [Span]
    let mode: MatchMode
    let pressed: Bool
    /// It came too often, is a blocked device's, or has been matched with us already.
    fileprivate var isRuledOut: Bool
    fileprivate var wasShown = false

    var isEligible: Bool { !isRuledOut && span.length <= Timing.longestShake }
}

/// Who has shaken in the last minute. Noting a hint takes constant time, since every device hears a whole room's.
struct Neighbourhood {
    private static let capacity = 2048

    var blocked: Set<String> = []
    /// When a device of an older version was last heard shaking.
    var lastOlderHint = -Double.infinity
    private var sightings: [String: Sighting] = [:]
    private var sweepAt = 64
    /// The lasting keys that runs have shown, so that a blocked device is from then on no rival either.
    private var keys: [String: String] = [:]
    /// The peers that the user sees as shaking, and when each was last heard.
    private var shown: [(name: PeerShake, heardAt: Double)] = []

    subscript(name: PeerShake) -> Sighting? {
        sightings[name.peer].flatMap { $0.name == name ? $0 : nil }
    }

    var numbersInUse: Set<Int> { Set(sightings.values.map(\.name.number)) }

    /// Those that may take part and lasted until that time at least, in the order of their starts.
    func shakes(since time: Double) -> [Sighting] {
        sightings.values.filter { $0.span.end >= time && $0.isEligible && !isBlocked($0.name.peer) }
            .sorted { ($0.span.start, $0.name.peer) < ($1.span.start, $1.name.peer) }
    }

    /// Returns nil for a claim about an earlier shake than the peer's latest.
    mutating func note(_ claim: ShakeClaim, from peer: String, _ context: inout Context)
        -> (sighting: Sighting, isNew: Bool)?
    {
        let start = context.now - claim.age
        let last = sightings[peer]
        let known = last?.name.number == claim.number ? last : nil
        if known == nil, let last, start < last.span.start { return nil }
        var sighting = known ?? makeSighting(of: claim, from: peer, after: last, context)
        // Delay only ever makes a start look later, so the earliest estimate is the best.
        let earliest = min(sighting.span.start, start)
        let length = claim.duration ?? max(sighting.span.length, context.now - earliest)
        sighting.span = Span(start: earliest, end: earliest + length)
        if claim.duration != nil { sighting.wasShown = true }
        sightings[peer] = sighting

        if let row = shown.firstIndex(where: { $0.name == sighting.name }) {
            shown[row].heardAt = context.now
            if claim.duration != nil { context.report(.state(peer: shown.remove(at: row).name.peer, .notShaking)) }
        } else if context.surroundings.size != .crowd {
            showShaking(sighting.name, &context)
        }
        if sightings.count >= sweepAt { sweep(at: context.now) }
        return (sighting, known == nil)
    }

    mutating func learn(key: String, of peer: String) {
        if keys.count >= Self.capacity { keys.removeAll() }
        keys[peer] = key
    }

    func isBlocked(_ peer: String) -> Bool {
        !blocked.isEmpty && keys[peer].map(blocked.contains) == true
    }

    /// From here on, no hint about this shake changes what the user sees.
    mutating func noteMatch(_ name: PeerShake) {
        shown.removeAll { $0.name.peer == name.peer }
        guard self[name] != nil else { return }
        sightings[name.peer]?.isRuledOut = true
    }

    mutating func showShaking(_ name: PeerShake, _ context: inout Context) {
        guard let sighting = self[name], !sighting.wasShown, !sighting.isRuledOut else { return }
        sightings[name.peer]?.wasShown = true
        shown.removeAll { $0.name.peer == name.peer }
        shown.append((name, context.now))
        context.report(.state(peer: name.peer, .shaking))
        context.wake(at: context.now + context.seconds(of: .nextHint))
    }

    /// Shows those at rest whose hints have stopped.
    mutating func advance(_ context: inout Context) {
        shown.removeAll { row in
            guard context.hasWaited(for: .nextHint, since: row.heardAt) else { return false }
            context.report(.state(peer: row.name.peer, .notShaking))
            return true
        }
    }

    private func makeSighting(of claim: ShakeClaim, from peer: String, after last: Sighting?, _ context: Context)
        -> Sighting
    {
        let start = context.now - claim.age
        let limit = context.settings.shakesPerMinute
        let earlier =
            last.map { ($0.earlier + [$0.span]).suffix(limit).filter { $0.end > start - Timing.memory } } ?? []
        return Sighting(
            name: PeerShake(peer: peer, number: claim.number), span: Span(start: start, end: start), earlier: earlier,
            mode: claim.mode, pressed: claim.pressed,
            isRuledOut: isBlocked(peer) || Span.areTooMany(earlier, before: start, limit: limit))
    }

    /// Sweeping only when the table has doubled keeps the cost of a hint constant.
    private mutating func sweep(at now: Double) {
        let newest = sightings.values.filter { $0.span.end >= now - Timing.memory }
            .sorted { ($0.span.end, $0.name.peer) > ($1.span.end, $1.name.peer) }.prefix(Self.capacity)
        sightings = Dictionary(uniqueKeysWithValues: newest.map { ($0.name.peer, $0) })
        sweepAt = max(64, 2 * sightings.count)
    }
}
