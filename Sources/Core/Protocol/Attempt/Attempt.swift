/// All that comes of one shake of this device.
///
///     seeking ──── several candidates ────► choosing
///        │ ╰────── a group has gathered ──► counting
///        │                                     │
///        ╰──► closed ◄─── both have said yes, ─╯
///               │         or nobody will
///               ╰──► over, once no pairing is left
///
/// The attempt decides which peers this device stands for. Each `Pairing` takes it from there.
struct Attempt {
    enum Stage: Equatable {
        /// Candidates may still join.
        case seeking
        /// The number is on show. `refusal` is why the last pick or code came to nothing.
        case choosing(since: Double, refusal: NoMatchReason?)
        /// The user is asked about the whole group.
        case counting(code: String, since: Double)
        /// Those that have a yes go on, and any other is given the reason.
        case closed(NoMatchReason)
        /// The user has been told the outcome.
        case over(NoMatchReason, at: Double)
    }

    /// Each code is one guess for an impostor, and so is each motion.
    static let codeLimit = 4
    static let motionLimit = 8
    static let pairingLimit = 64

    var shake: OwnShake
    var stage = Stage.seeking
    var candidates: Candidates
    var pairings: [Pairing] = []
    private var shownCodes: [String] = []

    init(_ shake: OwnShake, _ neighbourhood: Neighbourhood, _ context: Context) {
        self.shake = shake
        candidates = Candidates(context.settings)
        considerAll(in: neighbourhood)
    }

    /// Whether another peer can still become the partner.
    var isOpen: Bool {
        switch stage {
        case .seeking, .choosing: true
        case .counting, .closed, .over: false
        }
    }

    private var isUndecided: Bool { if case .counting = stage { true } else { isOpen } }
    var overAt: Double? { if case .over(_, let time) = stage { time } else { nil } }
    var hasMatched: Bool { pairings.contains { $0.transfer != nil } }
    /// Whether some pairing that is still under way has our yes.
    var hasAccepted: Bool { pairings.contains { $0.isLive && $0.yes != nil } }

    /// A yes hides the other codes for as long as it stands, so that it can be taken back for one of them.
    var prompts: [Prompt] {
        if let groupPrompt { return [groupPrompt] }
        return (hasAccepted ? pairings.filter { $0.yes != nil } : pairings).compactMap(\.prompt)
    }

    /// What to tell a peer that has no pairing and can't have one.
    var refusal: NoMatchReason {
        switch stage {
        case .seeking, .choosing, .counting: .ambiguous
        case .closed(let reason), .over(let reason, _): reason.forPeer
        }
    }

    /// A hand that hesitates, or a sensor that stalls, must not cost the gesture the partner that it has found.
    func isContinued(byShakeAt start: Double) -> Bool {
        guard let end = shake.end, start - end <= Timing.pause, start - shake.start < Timing.longestShake else {
            return false
        }
        return hasMatched || pairings.contains(where: \.isLive) || (isOpen && !candidates.rivals.isEmpty)
    }

    /// A shake that found no partner is still announced, since a standing yes elsewhere must know of its rivals.
    func announcement(_ context: inout Context) -> Announcement? {
        guard isOpen || !pairings.contains(where: \.wasAgreed) else { return nil }
        let end = shake.end ?? shake.start + Timing.longestShake
        return context.hasWaited(for: isOpen ? .announcing : .latePartner, since: end) ? nil : shake.announcement
    }

    mutating func considerAll(in neighbourhood: Neighbourhood) {
        for sighting in neighbourhood.shakes(since: shake.start) { _ = candidates.consider(sighting, beside: shake) }
    }

    func index(of name: PeerShake) -> Int? {
        pairings.firstIndex { $0.name == name }
    }

    /// The place of the pairing with that shake, which is made if the attempt is still open.
    mutating func pair(with other: Sighting, _ context: Context) -> Int? {
        if let index = index(of: other.name) { return index }
        guard isOpen, pairings.count < Self.pairingLimit else { return nil }
        pairings.append(Pairing(with: other, ownNumber: shake.number, context))
        return pairings.count - 1
    }

    /// Takes no more partners, and turns away every peer that hasn't our yes.
    mutating func close(_ reason: NoMatchReason, _ context: inout Context) {
        guard isUndecided else { return }
        stage = .closed(reason)
        endPairings(reason, &context) { $0.yes == nil }
    }

    mutating func endPairings(_ reason: NoMatchReason, _ context: inout Context, where test: (Pairing) -> Bool) {
        for index in pairings.indices where test(pairings[index]) { pairings[index].end(reason, &context) }
    }

    /// Does whatever has become due, after any event.
    mutating func advance(_ neighbourhood: inout Neighbourhood, _ links: OpenLinks, _ context: inout Context) {
        // What a pairing has heard may decide the attempt, and that may give the pairings something to say.
        for _ in 0..<2 where isUndecided {
            for index in pairings.indices { pairings[index].moveOn(shake, &neighbourhood, links, &context) }
            decide(neighbourhood, &context)
            releaseNonces(&context)
        }
        // A group's members may still be linking after its yes.
        if !isUndecided { releaseNonces(&context) }
        for index in pairings.indices {
            pairings[index].moveOn(shake, &neighbourhood, links, &context)
            pairings[index].speak(shake, links, &context)
        }
        guard overAt == nil else { return }
        closeOnceAgreed(&context)
        let shown = prompts
        for prompt in shown where !shownCodes.contains(prompt.code) { context.report(.confirm(prompt)) }
        shownCodes = shown.map(\.code)
        if pairings.contains(where: \.isComparingMotion) { shake.askForMotion(&context) }
        if case .closed(let reason) = stage, !pairings.contains(where: \.isLive) { reportOutcome(reason, &context) }
    }

    private mutating func decide(_ neighbourhood: Neighbourhood, _ context: inout Context) {
        closeOnceAgreed(&context)
        if stage == .seeking, shake.end == nil, pairings.allSatisfy({ $0.code == nil }),
            context.reached(shake.start + Timing.longestShake)
        {
            close(.tooLong, &context)
        }
        switch (stage, context.settings.mode) {
        case (.seeking, .pair): seekTheOnlyCandidate(neighbourhood, &context)
        case (.seeking, .together): seekByMotion(neighbourhood, &context)
        case (.seeking, .group): gather(neighbourhood, &context)
        case (.choosing(let since, _), _): awaitPick(since: since, &context)
        case (.counting(_, let since), _): awaitYesForGroup(since: since, &context)
        case (.closed, _), (.over, _): break
        }
    }

    /// Outside a group, one shake has one partner.
    private mutating func closeOnceAgreed(_ context: inout Context) {
        if context.settings.mode != .group, pairings.contains(where: \.wasAgreed) { close(.ambiguous, &context) }
    }

    /// A peer knows the code as soon as it has our nonce, so that is when its guess counts, even if it then hangs up.
    private mutating func releaseNonces(_ context: inout Context) {
        for index in pairings.indices where pairings[index].needsNonce {
            if context.settings.mode == .pair, !hasCodesLeft {
                pairings[index].end(.tooManyCodes, &context)
            } else {
                pairings[index].isNonceReleased = true
            }
        }
    }

    var hasCodesLeft: Bool { pairings.count(where: \.isNonceReleased) < Self.codeLimit }

    /// Why no partner was found, once it is too late for one to join. Nil until then.
    func reasonForNoPartner(_ neighbourhood: Neighbourhood, _ context: inout Context) -> NoMatchReason? {
        guard let end = shake.end, context.hasWaited(for: .latePartner, since: end) else { return nil }
        if let refusal = pairings.last(where: { $0.stance != .none || $0.motion != nil })?.refusal { return refusal }
        if candidates.areTooManyToCompare { return .tooBusy }
        if candidates.includeOneThatNeedsMotion { return .notTogether }
        return neighbourhood.lastOlderHint >= shake.start ? .incompatible : .nobody
    }

    private mutating func reportOutcome(_ reasonForClosing: NoMatchReason, _ context: inout Context) {
        let reason = pairings.last { $0.yes != nil && !$0.isEndShown }?.refusal ?? reasonForClosing
        stage = .over(reason, at: context.now)
        if hasMatched {
            for peer in missed { context.report(.failed(.missed, peer: peer)) }
        } else {
            context.report(.noMatch(reason))
        }
        context.report(.attemptOver(exchanges: pairings.count { $0.transfer.map { $0.gave || $0.got } ?? false }))
    }
}

// MARK: The user's answers

extension Attempt {
    mutating func accept(code: String, giving disclosure: Disclosure, _ context: inout Context) {
        if groupPrompt?.code == code { return acceptGroup(giving: disclosure, &context) }
        guard !hasAccepted, let index = pairings.firstIndex(where: { $0.prompt?.code == code && $0.asks }) else {
            return
        }
        pairings[index].yes = disclosure
    }

    /// Without a code, it takes back the pick that stands, or else ends the choice.
    mutating func decline(code: String?, _ context: inout Context) {
        let declined = pairings.indices.filter { index in
            code == nil
                ? pairings[index].isLive && pairings[index].isPickedByUser : pairings[index].prompt?.code == code
        }
        for index in declined {
            pairings[index].end(.declined, &context)
            showChoiceAgain(after: index, refusal: nil, &context)
        }
        if code == nil ? declined.isEmpty && choice != nil : groupPrompt?.code == code { close(.declined, &context) }
    }
}
