/// Decides who gets this device's payload: events in, effects out, with no socket, device or clock.
///
/// An event only changes what is known. Everything that follows from it is then worked out afresh by `advance`, so the
/// order in which things become known doesn't matter.
package struct Matcher {
    /// Attempts that are over are kept for a peer that comes back, but no more than this many.
    private static let attemptLimit = 16

    package private(set) var state = MatchState.resting
    /// The codes that are on show.
    package private(set) var prompts: [Prompt] = []

    var context: Context
    var neighbourhood = Neighbourhood()
    var links = OpenLinks()
    /// Oldest first. Only the last can be open.
    var attempts: [Attempt] = []
    /// The numbers of the latest attempts that were let go. A slow link may still hold an honest peer's frames for them.
    private(set) var forgotten: [Int] = []
    /// Our own shakes of the last minute.
    private var history: [Span] = []
    private var isShaking = false
    private var quietRoom = QuietRoom()
    /// Whether the latest shake was one too many, and so has no attempt.
    private var wasTooOften = false
    private var announced: Announcement?
    private var timer = Double.infinity

    package init(settings: MatchSettings, cryptography: Cryptography, disclosure: Disclosure) {
        context = Context(settings: settings, commitments: Commitments(cryptography), disclosure: disclosure)
    }

    /// Whether a peer has any reason to open a link now.
    package var wantsLinks: Bool { !attempts.isEmpty }
    /// Whether a shake or an exchange is still under way.
    package var isBusy: Bool { attempts.contains { $0.overAt == nil } }
    /// Whether a partner may be looking for this device, so that its radio must be on the air. Where several shook at
    /// once, one that heard only us must still be able to dial and be told so.
    package var needsRadio: Bool { isBusy || announced != nil || attempts.last?.state == .noMatch(.ambiguous) }

    /// Whether a false shake would do no harm now: it could neither give the card away nor end a question.
    package var toleratesFalseShakes: Bool {
        switch state {
        case .choosing, .exchanging: false
        default: prompts.isEmpty && !context.settings.givesOnTimingAlone
        }
    }

    /// When a peer's shake last made one of this device's likely.
    package var expectedShake: ClosedRange<Double>? { quietRoom.expectedShake }

    /// Throws if `picked` with this number would do nothing.
    package func checkPick(_ number: String) throws(AnswerError) {
        guard let attempt = attempts.last else { throw .noChoice }
        _ = try attempt.shakes(numbered: number, neighbourhood)
    }

    package mutating func handle(_ event: Event, at now: Double) -> [Effect] {
        context.now = now
        context.nextWake = .infinity
        let isNews = apply(event)
        if isNews { advance() }
        if isNews || !context.effects.isEmpty {
            state = wasTooOften ? .noMatch(.tooOften) : attempts.last?.state ?? .resting
            prompts = attempts.flatMap(\.prompts)
        }
        if context.nextWake < timer {
            timer = context.nextWake
            context.effects.append(.wake(at: timer))
        }
        defer { context.effects = [] }
        return context.effects
    }

    /// Returns false if nothing more can follow from the event, as for most hints in a crowd and most parts of a payload.
    private mutating func apply(_ event: Event) -> Bool {
        switch event {
        case .surroundingsChanged(let surroundings): context.surroundings = surroundings
        case .heard(let hint, let peer): return note(hint, from: peer)
        case .dialFailed(let peer):
            updatePairings { pairing, context in
                if pairing.name.peer == peer { pairing.dialer.retry(at: context.now) }
            }
        case .linkOpened(let info): if let surplus = links.add(info, at: context.now) { close(surplus) }
        case .received(let frame, let link): return receive(frame, on: link)
        case .garbled(let mistake, let link): reject(link, for: mistake)
        case .linkClosed(let link, let byPeer): forget(link, closedByPeer: byPeer)
        case .shakeBegan(let start, let pressed):
            beginShake(at: start.isFinite ? min(start, context.now) : context.now, pressed: pressed)
        case .shakeEnded: endShake()
        case .motion(let samples):
            for index in attempts.indices { attempts[index].shake.noteMotion(samples) }
        case .woke: timer = .infinity
        case .accepted(let code, let disclosure):
            let given = disclosure ?? context.disclosure
            for index in attempts.indices { attempts[index].accept(code: code, giving: given, &context) }
        case .declined(let code):
            for index in attempts.indices { attempts[index].decline(code: code, &context) }
        case .picked(let number):
            for index in attempts.indices { attempts[index].pick(number: number, neighbourhood, &context) }
        case .cancelled: cancel()
        case .stopping:
            cancel()
            updatePairings { pairing, context in pairing.end(.unreachable, &context) }
        case .disclosureChanged(let disclosure): context.disclosure = disclosure
        case .blockedChanged(let keys): neighbourhood.blocked = keys
        case .storeFinished(let request, let failure):
            updatePairings { pairing, context in
                pairing.withTransfer { $0.storeFinished(request: request, failure: failure, &context) }
            }
        }
        return true
    }

    private mutating func advance() {
        let underWay = attempts.reduce(0) { $0 + $1.pairings.count { $0.isLive && $0.yes != nil } }
        context.slack = Double(max(underWay - 1, 0)) * Timing.slackPerExchange
        for index in attempts.indices { attempts[index].advance(&neighbourhood, links, &context) }
        let announcement = attempts.last?.announcement(&context)
        if announcement != announced { context.effects.append(.announce(announcement)) }
        announced = announcement
        while let time = attempts.first?.overAt,
            attempts.count > Self.attemptLimit || context.hasWaited(for: .progress, since: time)
        {
            forgotten = forgotten.suffix(Self.attemptLimit) + [attempts.removeFirst().shake.number]
        }
        neighbourhood.advance(&context)
        closeUnusedLinks()
    }

    /// The partner is told that we left. Our own user knows that already.
    private mutating func cancel() {
        updatePairings { pairing, context in
            if pairing.transfer == nil { pairing.end(.declined, tellingPeer: .left, &context) }
        }
        for index in attempts.indices {
            attempts[index].close(attempts[index].pairings.isEmpty ? .nobody : .declined, &context)
        }
    }

    mutating func updatePairings(_ update: (inout Pairing, inout Context) -> Void) {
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
            if !pressed, !wasTooOften, attempts[last].isContinued(byShakeAt: start) {
                attempts[last].shake.end = nil
                return attempts[last].considerAll(in: neighbourhood)
            }
            // Whoever ignores a code and shakes again means their next yes for the next code.
            let hadQuestion = attempts[last].choice != nil || !attempts[last].prompts.isEmpty
            attempts[last].close(hadQuestion ? .unanswered : .nobody, &context)
            if context.settings.mode != .group { attempts[last].endPairings(.unanswered, &context) { !$0.wasAgreed } }
            attempts[last].advance(&neighbourhood, links, &context)
        }
        context.report(.attemptStarted(at: start))

        let limit = context.settings.shakesPerMinute
        wasTooOften = Span.areTooMany(history, before: start, limit: limit)
        history = history.suffix(limit).filter { $0.start > start - Timing.memory } + [Span(start: start, end: start)]
        guard !wasTooOften else {
            context.report(.noMatch(.tooOften))
            return context.report(.attemptOver(exchanges: 0))
        }
        links.resetFrameCounts()
        let shake = OwnShake(number: freeNumber(), start: start, mode: context.settings.mode, pressed: pressed)
        attempts.append(Attempt(shake, neighbourhood, context))
    }

    /// It avoids those that were heard, so two devices show the same only if they begin at the same instant.
    private func freeNumber() -> Int {
        let taken = neighbourhood.numbersInUse.union(forgotten).union(attempts.map(\.shake.number))
        let numbers = ShakeClaim.numbers
        var number = numbers.lowerBound + context.commitments.randomIndex(below: numbers.count)
        while taken.contains(number) { number = number == numbers.upperBound ? numbers.lowerBound : number + 1 }
        return number
    }

    private mutating func endShake() {
        guard isShaking else { return }
        isShaking = false
        if let last = history.indices.last { history[last].end = context.now }
        if let last = attempts.indices.last, attempts[last].shake.end == nil { attempts[last].shake.end = context.now }
    }

    private mutating func note(_ hint: Hint, from peer: String) -> Bool {
        switch hint {
        case .shake(let claim):
            guard peer != context.settings.runID, let noted = neighbourhood.note(claim, from: peer, &context)
            else { return false }
            if noted.isNew {
                let ownEnd = isShaking ? .infinity : history.last?.end ?? -.infinity
                quietRoom.note(new: noted.sighting, ownEnd: ownEnd, context)
            }
            guard let last = attempts.indices.last else { return false }
            if noted.isNew, announced != nil { attempts[last].shake.answer(peer, &context) }
            guard attempts[last].isOpen else { return false }
            let shake = attempts[last].shake
            return attempts[last].candidates.consider(noted.sighting, beside: shake)
        case .callBack(let number):
            let name = PeerShake(peer: peer, number: number)
            updatePairings { pairing, context in if pairing.name == name { pairing.callBack(&context) } }
        case .older:
            if context.now - neighbourhood.lastOlderHint > Wait.nextHint.seconds() { context.report(.olderPeer) }
            neighbourhood.lastOlderHint = context.now
        }
        return false
    }
}
