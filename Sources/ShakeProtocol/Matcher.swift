/// Decides who gets this device's profile: events in, effects out, with no socket, device or clock.
///
/// An event only changes what is known. Everything that follows from it is then worked out afresh by `advance`, so the
/// order in which things become known doesn't matter.
package struct Matcher {
    /// Attempts that are over are kept for a peer that comes back, but no more than this many.
    private static let attemptLimit = 16

    private var context: Context
    private var neighbourhood = Neighbourhood()
    private var links = Links()
    /// Oldest first. Only the last can be open.
    private var attempts: [Attempt] = []
    /// Our own shakes of the last minute.
    private var history: [Span] = []
    private var isShaking = false
    private var timer = Double.infinity

    package init(settings: MatchSettings, cryptography: Cryptography) {
        context = Context(settings: settings, commitments: Commitments(cryptography))
    }

    /// Whether a peer has any reason to open a link now.
    package var wantsLinks: Bool { !attempts.isEmpty }
    /// Whether the user has a check code to answer.
    package var awaitsAnswer: Bool { attempts.contains { $0.pairings.contains(where: \.awaitsAnswer) } }
    /// Whether a shake or an exchange is still under way.
    package var isBusy: Bool { attempts.contains { $0.overAt == nil } }

    package mutating func handle(_ event: Event, at now: Double) -> [Effect] {
        context.now = now
        apply(event)
        return advance()
    }

    /// `Event.heard`, for a caller that has decoded the hint already.
    package mutating func hear(_ hint: Hint, from peer: String, at now: Double) -> [Effect] {
        context.now = now
        note(hint, from: peer)
        return advance()
    }

    private mutating func apply(_ event: Event) {
        switch event {
        case .peerFound(let peer): neighbourhood.found.insert(peer)
        case .peerLost(let peer): neighbourhood.found.remove(peer)
        case .census(let settled, let complete):
            (neighbourhood.isSettled, neighbourhood.isComplete) = (settled, complete)
        case .heard(let peer, let bytes):
            if let hint = Hint(bytes: bytes) { note(hint, from: peer) }
        case .dialFailed(let peer):
            updatePairings { pairing, context in
                if pairing.name.peer == peer { pairing.dialer.retry(at: context.now) }
            }
        case .linkOpened(let info):
            neighbourhood.learn(key: info.key, of: info.peer)
            if let surplus = links.add(info, at: context.now) { close(surplus) }
        case .received(let link, let bytes): receive(bytes, on: link)
        case .linkClosed(let link): forget(link)
        case .shakeBegan(let start, let pressed):
            beginShake(at: start.isFinite ? min(start, context.now) : context.now, pressed: pressed)
        case .shakeEnded: endShake()
        case .motion(let samples):
            for index in attempts.indices where attempts[index].overAt == nil {
                attempts[index].shake.noteMotion(samples)
            }
        case .woke: timer = .infinity
        case .answered(let accept, let peer):
            let waiting = attempts.flatMap(\.pairings).filter {
                $0.awaitsAnswer && (peer ?? $0.name.peer) == $0.name.peer
            }
            let oldest = waiting.min { $0.deadline < $1.deadline }?.name
            updatePairings { pairing, context in
                if pairing.name == oldest, pairing.awaitsAnswer { pairing.answer(accept: accept, &context) }
            }
        case .stopping:
            updatePairings { pairing, context in if pairing.transfer != nil { pairing.end(.unreachable, &context) } }
        case .profileChanged(let profile): context.profile = profile
        case .blockedChanged(let keys): neighbourhood.blocked = keys
        case .storeFinished(let request, let failure):
            updatePairings { pairing, _ in pairing.storeFinished(request: request, failure: failure) }
        }
    }

    private mutating func advance() -> [Effect] {
        context.nextWake = .infinity
        for index in attempts.indices { attempts[index].advance(&neighbourhood, &links, &context) }
        if let time = attempts.first?.overAt,
            attempts.count > Self.attemptLimit || context.reached(time + Timing.resume)
        {
            attempts.removeFirst()
            if let next = attempts.first?.overAt { context.wake(at: next + Timing.resume) }
        }
        neighbourhood.advance(&context)
        closeUnusedLinks()
        if context.nextWake < timer {
            timer = context.nextWake
            context.effects.append(.wake(at: timer))
        }
        defer { context.effects = [] }
        return context.effects
    }

    private mutating func updatePairings(_ update: (inout Pairing, inout Context) -> Void) {
        for attempt in attempts.indices {
            for index in attempts[attempt].pairings.indices { update(&attempts[attempt].pairings[index], &context) }
        }
    }
}

// MARK: Shakes

extension Matcher {
    private mutating func beginShake(at start: Double, pressed: Bool) {
        endShake()
        isShaking = true
        if let last = attempts.indices.last {
            // A pause in the middle of a gesture must not lose the partner that it has found.
            if attempts[last].stage == .open, attempts[last].hasCandidates {
                return attempts[last].shake.resume(at: context.now)
            }
            attempts[last].close(.nobody, &context)
            attempts[last].advance(&neighbourhood, &links, &context)
        }
        for index in attempts.indices { attempts[index].cancelCue() }
        // Whoever ignores a code and shakes again means their next yes for the next code.
        updatePairings { pairing, context in
            if context.settings.confirm, case .picked = pairing.stage { pairing.end(.unanswered, &context) }
        }

        let limit = context.settings.shakesPerMinute
        let isTooOften = Span.areTooMany(history, before: start, limit: limit)
        history = history.suffix(limit).filter { $0.start > start - Timing.memory } + [Span(start: start, end: start)]
        guard !isTooOften else {
            context.report(.noMatch(.tooOften, cueIn: nil))
            return context.report(.attemptOver(exchanges: 0, willCue: false))
        }
        links.resetFrameCounts()
        let shake = OwnShake(id: context.commitments.randomShakeID(), start: start, pressed: pressed)
        attempts.append(Attempt(shake, after: attempts.last))
    }

    private mutating func endShake() {
        guard isShaking else { return }
        isShaking = false
        if let last = history.indices.last { history[last].end = context.now }
        // Peers need the end only to show it, which isn't worth a message to everyone behind a broker.
        if let last = attempts.indices.last {
            attempts[last].shake.stop(at: context.now, announcing: neighbourhood.isComplete)
        }
    }

    private mutating func note(_ hint: Hint, from peer: String) {
        if hint.asksForCall {
            let name = PeerShake(peer: peer, shake: hint.claim.id)
            return updatePairings { pairing, context in if pairing.name == name { pairing.callBack(&context) } }
        }
        guard peer != context.settings.runID, neighbourhood.note(hint.claim, from: peer, &context),
            let last = attempts.indices.last, attempts[last].stage == .open || attempts[last].shake.end == nil
        else { return }
        attempts[last].shake.answer(peer, &context)
    }
}

// MARK: Links

extension Matcher {
    private mutating func receive(_ bytes: [UInt8], on id: Int) {
        guard let link = links[id]?.info else { return }
        do {
            if let frame = try links.decode(bytes, on: id, at: context.now) { try route(frame, on: link) }
        } catch {
            updatePairings { pairing, context in
                if pairing.key == link.key { pairing.end(.incompatible, &context) }
            }
            drop(link, for: error)
        }
    }

    private mutating func route(_ frame: Frame, on link: LinkInfo) throws(WireError) {
        let name = PeerShake(peer: link.peer, shake: frame.shake)
        let attempt = attempts.lastIndex { $0.shake.id == frame.to }
        if case .hello(let hello) = frame.body {
            guard hello.room == context.settings.room else { throw WireError("is in another room") }
            _ = neighbourhood.note(hello.claim, from: link.peer, &context)
            guard let sighting = neighbourhood[name], sighting.mode == hello.claim.mode else {
                throw WireError("gave one mode in its hint and another on the link")
            }
            guard let attempt, attempts[attempt].pairing(with: name, &neighbourhood, &context) != nil else {
                let reason = attempt.map { attempts[$0].refusal } ?? .nobody
                return context.send(Frame(shake: frame.to, to: frame.shake, .noMatch(reason)), on: link.id)
            }
        }
        guard let attempt, let index = attempts[attempt].pairings.firstIndex(where: { $0.name == name }) else {
            switch frame.body {
            case .noMatch, .unknown: return
            default: throw WireError("sent \"\(frame.body.type)\" without a match")
            }
        }
        let shake = attempts[attempt].shake
        try attempts[attempt].pairings[index].receive(frame.body, on: link, shake: shake, &context)
    }

    private mutating func closeUnusedLinks() {
        for link in links.all {
            guard link.hasSpoken else {
                if context.reached(link.lastHeard + Timing.silentLink) {
                    drop(link.info, for: WireError("said nothing for \(Int(Timing.silentLink)) seconds"))
                }
                continue
            }
            let isUsed = attempts.contains { $0.pairings.contains { $0.isLive && $0.key == link.info.key } }
            if !isUsed, context.reached(link.lastHeard + Timing.idleLink) { close(link.info.id) }
        }
    }

    private mutating func drop(_ link: LinkInfo, for mistake: WireError) {
        context.report(.mistake(peer: link.peer, message: "The peer \(mistake)."))
        close(link.id)
    }

    private mutating func close(_ id: Int) {
        context.effects.append(.close(link: id))
        forget(id)
        // A pairing that used the link may now have to dial.
        if isBusy { context.wake(at: context.now) }
    }

    private mutating func forget(_ id: Int) {
        guard let link = links[id]?.info else { return }
        links.remove(id)
        updatePairings { pairing, context in pairing.linkClosed(link, at: context.now) }
    }
}
