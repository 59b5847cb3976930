/// Decides who gets this device's payload: events in, effects out, with no socket, device or clock.
///
/// An event only changes what is known. Everything that follows from it is then worked out afresh by `advance`, so the
/// order in which things become known doesn't matter.
package struct Matcher {
    /// Attempts that are over are kept for a peer that comes back, but no more than this many.
    private static let attemptLimit = 16

    private var context: Context
    private var neighbourhood = Neighbourhood()
    private var links = OpenLinks()
    /// Oldest first. Only the last can be open.
    private var attempts: [Attempt] = []
    /// The shakes of the latest attempts that were let go. A slow link may still hold an honest peer's frames for them.
    private var forgotten: [String] = []
    /// Our own shakes of the last minute.
    private var history: [Span] = []
    private var isShaking = false
    /// Whether the latest shake was one too many, and so has no attempt.
    private var wasTooOften = false
    private var shakeNumber: UInt8
    private var timer = Double.infinity
    /// The pairing whose attachment the present event has moved on. That concerns no other, and in a large group
    /// working everything out afresh for each part would cost more than the parts do.
    private var streaming: (attempt: Int, pairing: Int)?

    package init(settings: MatchSettings, cryptography: Cryptography) {
        context = Context(settings: settings, commitments: Commitments(cryptography))
        shakeNumber = settings.hasRadio ? cryptography.randomBytes(1)[0] : 0
    }

    /// Whether a peer has any reason to open a link now.
    package var wantsLinks: Bool { !attempts.isEmpty }
    package var standing: Standing {
        wasTooOften ? .noMatch(.tooOften) : attempts.last { !$0.isRemainder }?.standing ?? .resting
    }
    /// The check codes that are on show.
    package var prompts: [Prompt] { attempts.flatMap { $0.pairings.compactMap(\.prompt) } }
    /// Whether a shake or an exchange is still under way.
    package var isBusy: Bool { attempts.contains { $0.overAt == nil } }

    package mutating func handle(_ event: Event, at now: Double) -> [Effect] {
        context.now = now
        streaming = nil
        apply(event)
        context.nextWake = .infinity
        if let (attempt, index) = streaming {
            let shake = attempts[attempt].shake
            attempts[attempt].pairings[index].advance(shake, &neighbourhood, &links, &context)
        } else {
            advance()
        }
        if context.nextWake < timer {
            timer = context.nextWake
            context.effects.append(.wake(at: timer))
        }
        defer { context.effects = [] }
        return context.effects
    }

    private mutating func apply(_ event: Event) {
        switch event {
        case .peerFound(let peer): neighbourhood.found.insert(peer)
        case .peerLost(let peer): neighbourhood.found.remove(peer)
        case .peerIsSlow(let peer, true): neighbourhood.slow.insert(peer)
        case .peerIsSlow(let peer, false): neighbourhood.slow.remove(peer)
        case .census(let settled, let complete):
            neighbourhood.isSettled = settled
            neighbourhood.isComplete = complete
        case .heard(let hint, let peer): note(hint, from: peer)
        case .dialFailed(let peer):
            updatePairings { pairing, context in
                if pairing.name.peer == peer { pairing.dialer.retry(at: context.now) }
            }
        case .linkOpened(let info):
            neighbourhood.learn(key: info.key, of: info.peer)
            if let surplus = links.add(info, at: context.now) { close(surplus) }
        case .received(let link, let bytes):
            context.lastHeard = context.now
            receive(bytes, on: link)
        case .trickled(let link):
            context.lastHeard = context.now
            guard let key = links.noteTrickle(on: link, at: context.now) else { break }
            updatePairings { pairing, context in
                if pairing.key == key { pairing.withTransfer { $0.noteLife(at: context.now) } }
            }
        case .linkClosed(let link): forget(link)
        case .shakeBegan(let start, let pressed):
            beginShake(at: start.isFinite ? min(start, context.now) : context.now, pressed: pressed)
        case .shakeEnded: endShake()
        case .motion(let samples):
            for index in attempts.indices where attempts[index].overAt == nil {
                attempts[index].shake.noteMotion(samples)
            }
        case .woke: timer = .infinity
        case .answered(let accept, let peer): answer(accept: accept, peer: peer)
        case .paused: callOffMatches()
        case .stopping:
            updatePairings { pairing, context in if pairing.transfer != nil { pairing.end(.unreachable, &context) } }
        case .offerChanged(let payload): context.offer = payload
        case .blockedChanged(let keys): neighbourhood.blocked = keys
        case .storeFinished(let request, let failure):
            updatePairings { pairing, context in
                pairing.withTransfer { $0.storeFinished(request: request, failure: failure, &context) }
            }
        }
    }

    private mutating func advance() {
        let underWay = attempts.reduce(0) { $0 + $1.pairings.count { $0.isLive && $0.wasPicked } }
        context.slack = Double(max(underWay - 1, 0)) * Timing.slackPerExchange
        context.hintDelay = neighbourhood.mayBeHeardLate ? context.settings.hintDelay : 0
        for index in attempts.indices { attempts[index].advance(&neighbourhood, &links, &context) }
        if let last = attempts.last, last.isRemainder, last.hasCandidates || last.hasPartner {
            attempts[attempts.count - 1].isRemainder = false
            moveOn(to: last.shake.start, from: attempts.indices.dropLast())
            return advance()
        }
        if let time = attempts.first?.overAt,
            attempts.count > Self.attemptLimit || context.reached(time + Timing.resume)
        {
            forgotten = forgotten.suffix(Self.attemptLimit) + [attempts.removeFirst().shake.id]
            if let next = attempts.first?.overAt { context.wake(at: next + Timing.resume) }
        }
        neighbourhood.advance(&context)
        closeUnusedLinks()
    }

    /// Answers the question about `peer`, or the one that has waited longest.
    private mutating func answer(accept: Bool, peer: String?) {
        let asking = attempts.flatMap(\.pairings).filter { peer == nil || peer == $0.name.peer }
        guard let oldest = asking.compactMap(\.answerDue).min(),
            let name = asking.first(where: { $0.answerDue == oldest })?.name
        else { return }
        updatePairings { pairing, context in if pairing.name == name { pairing.answer(accept: accept, &context) } }
    }

    private mutating func callOffMatches() {
        for index in attempts.indices {
            attempts[index].close(.nobody, &context)
            attempts[index].cancelCue()
        }
        updatePairings { pairing, context in
            if pairing.transfer == nil { pairing.end(pairing.prompt == nil ? .nobody : .declined, &context) }
        }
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
        for index in attempts.indices {
            attempts[index].cancelCue()
            attempts[index].shake.leaveTheAir()
        }

        let limit = context.settings.shakesPerMinute
        wasTooOften = Span.areTooMany(history, before: start, limit: limit)
        history = history.suffix(limit).filter { $0.start > start - Timing.memory } + [Span(start: start, end: start)]
        guard !wasTooOften else {
            moveOn(to: start, from: attempts.indices)
            context.report(.noMatch(.tooOften, cueIn: nil))
            return context.report(.attemptOver(exchanges: 0, willCue: false))
        }
        links.resetFrameCounts()
        let attempt = Attempt(OwnShake(id: newShakeID(), start: start, pressed: pressed), after: attempts.last)
        if !attempt.isRemainder { moveOn(to: start, from: attempts.indices) }
        attempts.append(attempt)
    }

    private mutating func moveOn(to start: Double, from earlier: Range<Int>) {
        context.report(.movedOn(start: start))
        // Whoever ignores a code and shakes again means their next yes for the next code.
        guard context.settings.confirm else { return }
        for index in earlier { attempts[index].withdrawCodes(&context) }
    }

    /// A radio has room for one byte, which counts up so that peers never see it twice within their memory.
    private mutating func newShakeID() -> String {
        guard context.settings.hasRadio else { return context.commitments.randomShakeID() }
        shakeNumber &+= 1
        return Hint.shakeID(shakeNumber)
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
            if let frame = try links.decode(bytes, on: id, context) { try route(frame, on: link) }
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
            case _ where forgotten.contains(frame.to): return
            default: throw WireError("sent \"\(frame.body.type)\" without a match")
            }
        }
        let shake = attempts[attempt].shake
        try attempts[attempt].pairings[index].receive(frame.body, on: link, shake: shake, &context)
        switch frame.body {
        case .part, .progress: streaming = (attempt, index)
        default: break
        }
    }

    private mutating func closeUnusedLinks() {
        guard !links.all.isEmpty else { return }
        let keysInUse = Set(attempts.lazy.flatMap(\.pairings).compactMap { $0.isLive ? $0.key : nil })
        for link in links.all {
            guard link.hasSpoken else {
                if context.reached(link.lastHeard + Timing.silentLink + context.slack) {
                    drop(link.info, for: WireError("said nothing for \(Int(Timing.silentLink)) seconds"))
                }
                continue
            }
            if !keysInUse.contains(link.info.key), context.reached(link.lastHeard + Timing.idleLink) {
                close(link.info.id)
            }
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
