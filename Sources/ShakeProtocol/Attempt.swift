/// All that comes of one shake of this device.
struct Attempt {
    enum Stage: Equatable {
        /// Candidates may still join.
        case open
        case picked(PeerShake)
        /// No more picks will be made. Latecomers are given the reason.
        case closed(NoMatchReason)
        /// The user has been told the outcome.
        case over(NoMatchReason, at: Double)
    }

    private static let pairingLimit = 64

    var shake: OwnShake
    var pairings: [Pairing] = []
    private(set) var stage = Stage.open
    /// The shakes that started near this one.
    private(set) var near: [Sighting] = []
    private(set) var hasCandidates = false
    private(set) var cue: Double?
    private let nearLastTime: Set<String>

    init(_ shake: OwnShake, after last: Attempt?) {
        self.shake = shake
        let inARow = last.map { !$0.hasMatched && shake.start - $0.shake.start <= Timing.inARow } ?? false
        nearLastTime = inARow ? Set(last?.near.map(\.name.peer) ?? []) : []
    }

    var overAt: Double? { if case .over(_, let time) = stage { time } else { nil } }
    private var hasMatched: Bool { pairings.contains { $0.transfer != nil } }

    /// What to tell a peer that has no pairing and can't have one.
    var refusal: NoMatchReason {
        switch stage {
        case .open, .picked: .ambiguous
        case .closed(let reason), .over(let reason, _): reason
        }
    }

    /// The place of the pairing with that shake, which is made if the attempt is still open.
    mutating func pairing(with name: PeerShake, _ neighbourhood: inout Neighbourhood, _ context: inout Context) -> Int?
    {
        if let index = pairings.firstIndex(where: { $0.name == name }) { return index }
        guard stage == .open, pairings.count < Self.pairingLimit else { return nil }
        pairings.append(Pairing(name, ownShake: shake.id, context))
        neighbourhood.showShaking(name, &context)
        return pairings.count - 1
    }

    /// Makes no more picks, and turns away every peer that wasn't picked.
    mutating func close(_ reason: NoMatchReason, _ context: inout Context) {
        guard stage == .open else { return }
        stage = .closed(reason)
        refuseCandidates(reason, &context)
    }

    mutating func cancelCue() {
        cue = nil
    }

    mutating func advance(_ neighbourhood: inout Neighbourhood, _ links: inout Links, _ context: inout Context) {
        shake.announce(in: neighbourhood, isUndecided: stage == .open, &context)
        // A pairing may learn what the rule waits for, and the rule may give a pairing something to say.
        advancePairings(&neighbourhood, &links, &context)
        if case .picked(let name) = stage, !hasMatched, neighbourhood.isBlocked(name.peer) { stage = .open }
        if stage == .open {
            decide(&neighbourhood, &context)
            advancePairings(&neighbourhood, &links, &context)
        }
        if stage != .open, overAt == nil, !pairings.contains(where: \.isLive) { reportOutcome(neighbourhood, &context) }
        if let cue, context.reached(cue) {
            self.cue = nil
            context.report(.shakeAgainNow)
        }
    }

    private mutating func advancePairings(
        _ neighbourhood: inout Neighbourhood, _ links: inout Links, _ context: inout Context
    ) {
        guard overAt == nil || !links.all.isEmpty else { return }
        for index in pairings.indices { pairings[index].advance(shake, &neighbourhood, &links, &context) }
        if pairings.contains(where: { $0.comparesMotion && $0.isLive && $0.transfer == nil }) {
            shake.askForMotion(&context)
        }
    }

    private mutating func decide(_ neighbourhood: inout Neighbourhood, _ context: inout Context) {
        if shake.end == nil, context.reached(shake.start + Timing.longestShake) { return close(.tooLong, &context) }
        let isGroup = context.settings.mode == .group
        let candidates = neighbourhood.candidates(around: shake.span(at: context.now))
            .filter { ($0.mode == .group) == isGroup }
        hasCandidates = !candidates.isEmpty || hasMatched
        guard !isGroup else { return gather(candidates, &neighbourhood, &context) }

        // Where few are near, links open while we wait for rivals. In a crowd, only those that motion needs.
        let linksEarly = neighbourhood.size != .crowd && context.settings.mode == .pair
        for candidate in candidates where linksEarly || shake.isClose(to: candidate) {
            guard let index = pairing(with: candidate.name, &neighbourhood, &context) else { continue }
            if shake.isClose(to: candidate) { pairings[index].comparesMotion = true }
        }
        let rule = PartnerRule(
            shake: shake, candidates: candidates, pairings: pairings, size: neighbourhood.size,
            nearLastTime: nearLastTime)
        near = rule.near
        switch rule.verdict(&context) {
        case .wait: break
        case .refuse(let reason): close(reason, &context)
        case .pick(let name):
            guard let index = pairing(with: name, &neighbourhood, &context) else { return close(.ambiguous, &context) }
            pairings[index].pick(at: context.now)
            stage = .picked(name)
            refuseCandidates(.ambiguous, &context)
        }
    }

    /// The rule of `group` mode: everyone, once.
    private mutating func gather(
        _ candidates: [Sighting], _ neighbourhood: inout Neighbourhood, _ context: inout Context
    ) {
        for candidate in candidates {
            let isTaken = pairings.contains { $0.name.peer == candidate.name.peer && $0.wasPicked }
            guard !isTaken, let index = pairing(with: candidate.name, &neighbourhood, &context) else { continue }
            pairings[index].pick(at: context.now)
        }
        if let end = shake.end, context.reached(end + Timing.lateJoin) { close(.nobody, &context) }
    }

    private mutating func refuseCandidates(_ reason: NoMatchReason, _ context: inout Context) {
        for index in pairings.indices {
            if case .candidate = pairings[index].stage { pairings[index].end(reason, &context) }
        }
    }

    private mutating func reportOutcome(_ neighbourhood: Neighbourhood, _ context: inout Context) {
        let reason = outcome(neighbourhood)
        stage = .over(reason, at: context.now)
        if !hasMatched {
            if reason == .shakeAgain || reason == .ambiguous {
                cue = shake.cueTime(among: neighbourhood.shakes(since: shake.start - Timing.inARow), context)
            }
            context.report(.noMatch(reason, cueIn: cue.map { $0 - context.now }))
        }
        let exchanges = pairings.count { $0.transfer.map { $0.gave || $0.got } ?? false }
        context.report(.attemptOver(exchanges: exchanges, willCue: cue != nil))
    }

    /// Why our pick came to nothing, or else why there was none.
    private func outcome(_ neighbourhood: Neighbourhood) -> NoMatchReason {
        let pick = pairings.last { $0.wasPicked && !neighbourhood.isBlocked($0.name.peer) }
        guard let reason = pick?.refusal else { return refusal }
        // These two are the peer's trouble, and their advice isn't for our user.
        return reason == .tooLong || reason == .tooOften ? .nobody : reason
    }
}
