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
    var shake: String
}

/// What is known of one shake of one peer.
struct Sighting {
    let name: PeerShake
    var span: Span
    var mode: MatchMode
    var pressed: Bool
    /// It came too often, or has been matched with us already.
    var isSpent: Bool
    var wasShown = false
}

/// Who is near, and who has shaken in the last minute.
struct Neighbourhood {
    enum Size { case onePeer, few, crowd }

    private static let few = 12
    private static let capacity = 2048

    var found: Set<String> = []
    /// Those that are found by radio alone.
    var slow: Set<String> = []
    var isSettled = false
    var isComplete = true
    var blocked: Set<String> = []
    private var sightings: [Sighting] = []
    /// The keys that run ids have shown on links, so that a blocked device is no rival either.
    private var keys: [String: String] = [:]
    /// The peers that the user sees as shaking.
    private var shown: [(name: PeerShake, until: Double)] = []

    var size: Size {
        if !isComplete || found.count > Self.few { return .crowd }
        return isSettled && found.count == 1 ? .onePeer : .few
    }

    var mayBeHeardLate: Bool { !slow.isEmpty || !isSettled }

    subscript(name: PeerShake) -> Sighting? {
        index(of: name).map { sightings[$0] }
    }

    /// Notes a claim, and returns whether its shake is news.
    mutating func note(_ claim: ShakeClaim, from peer: String, _ context: inout Context) -> Bool {
        let name = PeerShake(peer: peer, shake: claim.id)
        let start = context.now - claim.age
        let known = index(of: name)
        if known == nil { add(name, claim, start: start, limit: context.settings.shakesPerMinute, now: context.now) }
        let index = known ?? sightings.count - 1
        // Delay only ever makes a start look later, so the earliest estimate is the best.
        let earliest = min(sightings[index].span.start, start)
        let length = max(sightings[index].span.length, claim.duration ?? context.now - earliest)
        sightings[index].span = Span(start: earliest, end: earliest + (claim.duration ?? length))

        if claim.duration != nil {
            sightings[index].wasShown = true
            showAtRest(&context) { $0.name == name }
        } else if let row = shown.firstIndex(where: { $0.name == name }) {
            shown[row].until = context.now + Timing.silentShaker + context.hintDelay
        } else if size != .crowd {
            showShaking(name, &context)
        }
        return known == nil
    }

    /// The shakes that overlap `span`: the latest of each peer that may take part.
    func candidates(around span: Span) -> [Sighting] {
        var candidates: [Sighting] = []
        for sighting in sightings.reversed() {
            let theirs = sighting.span
            guard theirs.start <= span.end && span.start <= theirs.end, theirs.length <= Timing.longestShake,
                !sighting.isSpent, !isBlocked(sighting.name.peer),
                !candidates.contains(where: { $0.name.peer == sighting.name.peer })
            else { continue }
            candidates.append(sighting)
        }
        return candidates
    }

    func shakes(since time: Double) -> [Sighting] {
        sightings.filter { $0.span.start >= time }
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
        guard let index = index(of: name) else { return }
        sightings[index].isSpent = true
        sightings[index].wasShown = true
    }

    mutating func showShaking(_ name: PeerShake, _ context: inout Context) {
        guard let index = index(of: name), !sightings[index].wasShown, !sightings[index].isSpent else { return }
        sightings[index].wasShown = true
        let start = sightings[index].span.start
        guard !sightings.contains(where: { $0.name.peer == name.peer && $0.span.start > start }) else { return }
        shown.removeAll { $0.name.peer == name.peer }
        shown.append((name, context.now + Timing.silentShaker + context.hintDelay))
        context.report(.state(peer: name.peer, .shaking))
    }

    mutating func advance(_ context: inout Context) {
        guard !shown.isEmpty else { return }
        let now = context.now
        showAtRest(&context) { $0.until <= now }
        for row in shown { context.wake(at: row.until) }
    }

    private mutating func showAtRest(_ context: inout Context, where test: ((name: PeerShake, until: Double)) -> Bool) {
        for row in shown where test(row) { context.report(.state(peer: row.name.peer, .notShaking)) }
        shown.removeAll(where: test)
    }

    private func index(of name: PeerShake) -> Int? {
        sightings.lastIndex { $0.name == name }
    }

    private mutating func add(_ name: PeerShake, _ claim: ShakeClaim, start: Double, limit: Int, now: Double) {
        sightings.removeAll { $0.span.end < now - Timing.memory }
        let earlier = sightings.indices.filter { sightings[$0].name.peer == name.peer }
        let isSpent = Span.areTooMany(earlier.map { sightings[$0].span }, before: start, limit: limit)
        if earlier.count > limit || sightings.count >= Self.capacity { sightings.remove(at: earlier.first ?? 0) }
        sightings.append(
            Sighting(
                name: name, span: Span(start: start, end: start), mode: claim.mode, pressed: claim.pressed,
                isSpent: isSpent))
    }
}
