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

    /// The call for a second shake.
    enum Cue {
        case due(at: Double)
        case given
    }

    private static let pairingLimit = 64

    var shake: OwnShake
    var pairings: [Pairing] = []
    /// Whether it seems to be only the rest of a gesture that has its partner, and so is no news to the user.
    var isRemainder: Bool
    private(set) var stage = Stage.open
    /// The shakes that started near this one.
    private(set) var near: [Sighting] = []
    private(set) var hasCandidates = false
    private(set) var cue: Cue?
    /// In `group` mode, the peers whose shakes overlapped ours but who never reached us. Known once it is over.
    private(set) var missed: [String] = []
    private let nearLastTime: Set<String>
    /// The shakes with which earlier parts of this gesture show a code. They are taken, though they may go on.
    private let partnersBefore: [PeerShake]

    init(_ shake: OwnShake, after last: Attempt?) {
        self.shake = shake
        let inARow = last.map { !$0.hasMatched && shake.start - $0.shake.start <= Timing.inARow } ?? false
        nearLastTime = inARow ? Set(last?.near.map(\.name.peer) ?? []) : []
        let earlierPart = last.flatMap { $0.mayGoOn(as: shake) ? $0 : nil }
        isRemainder = earlierPart != nil
        partnersBefore = earlierPart?.partnersWithCode ?? []
    }

    var overAt: Double? { if case .over(_, let time) = stage { time } else { nil } }
    var hasPartner: Bool { hasMatched || pairings.contains { $0.wasPicked && $0.isLive } }
    private var hasMatched: Bool { pairings.contains { $0.transfer != nil } }
    private var partnersWithCode: [PeerShake] { partnersBefore + pairings.filter { $0.prompt != nil }.map(\.name) }

    private func mayGoOn(as next: OwnShake) -> Bool {
        guard hasPartner || isRemainder, !next.pressed, let end = shake.end else { return false }
        return next.start - end <= Timing.breather
    }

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

    mutating func withdrawCodes(_ context: inout Context) {
        for index in pairings.indices {
            switch pairings[index].stage {
            case .picked, .asking: pairings[index].end(.unanswered, &context)
            default: break
            }
        }
    }

    mutating func advance(_ neighbourhood: inout Neighbourhood, _ links: inout OpenLinks, _ context: inout Context) {
        shake.announce(in: neighbourhood, isUndecided: stage == .open, &context)
        if hasMatched { shake.leaveTheAir() }
        shake.renewOnAir(&context)
        // A pairing may learn what the rule waits for, and the rule may give a pairing something to say.
        advancePairings(&neighbourhood, &links, &context)
        if case .picked(let name) = stage, !hasMatched, neighbourhood.isBlocked(name.peer) { stage = .open }
        if stage == .open {
            decide(&neighbourhood, &context)
            advancePairings(&neighbourhood, &links, &context)
        }
        if stage != .open, overAt == nil, !pairings.contains(where: \.isLive) { reportOutcome(neighbourhood, &context) }
        if case .due(let time) = cue, context.reached(time) {
            cue = .given
            context.report(.shakeAgainNow)
        }
    }

    private mutating func advancePairings(
        _ neighbourhood: inout Neighbourhood, _ links: inout OpenLinks, _ context: inout Context
    ) {
        guard overAt == nil || !links.all.isEmpty else { return }
        for index in pairings.indices { pairings[index].advance(shake, &neighbourhood, &links, &context) }
        if pairings.contains(where: { $0.motion != nil && $0.isLive && $0.transfer == nil }) {
            shake.askForMotion(&context)
        }
    }

    private mutating func decide(_ neighbourhood: inout Neighbourhood, _ context: inout Context) {
        if shake.end == nil, context.reached(shake.start + Timing.longestShake) { return close(.tooLong, &context) }
        let isGroup = context.settings.mode == .group
        let candidates = neighbourhood.candidates(around: shake.span(at: context.now))
            .filter { ($0.mode == .group) == isGroup && !partnersBefore.contains($0.name) }
        hasCandidates = !candidates.isEmpty || hasMatched
        guard !isGroup else { return gather(candidates, &neighbourhood, &context) }

        // Where few are near, links open while we wait for rivals. In a crowd, only those that motion needs.
        let linksEarly = neighbourhood.size != .crowd && context.settings.mode == .pair
        for candidate in candidates where linksEarly || shake.isClose(to: candidate) {
            // A radio that is dialling hears no rival, and one that is connected may not be heard by any.
            guard !neighbourhood.slow.contains(candidate.name.peer),
                let index = pairing(with: candidate.name, &neighbourhood, &context)
            else { continue }
            if shake.isClose(to: candidate), pairings[index].motion == nil { pairings[index].motion = MotionProof() }
        }
        // Delay makes a start look later. Only a link can tell a slow network from a partner who really was late.
        if context.settings.mode == .together, pairings.isEmpty, !shake.pressed,
            let late = candidates.first(where: { $0.span.start > shake.start && shake.isNear($0) && !$0.pressed })
        {
            _ = pairing(with: late.name, &neighbourhood, &context)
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
            pairings[index].pick(context)
            stage = .picked(name)
            refuseCandidates(.ambiguous, &context)
        }
    }

    /// The rule of `group` mode: everyone, once.
    private mutating func gather(
        _ candidates: [Sighting], _ neighbourhood: inout Neighbourhood, _ context: inout Context
    ) {
        // A busy device reads hints late, which makes shakes look later than they were. One that greets us thinks
        // that the two overlapped, and gets the benefit of the doubt for as long as we are busy.
        var span = shake.span(at: context.now)
        span.end += context.slack
        let greeters = Set(pairings.lazy.filter { !$0.wasPicked && $0.said != nil }.map(\.name))
        let later = greeters.isEmpty ? [] : neighbourhood.candidates(around: span)
        let doubtful = later.filter { $0.mode == .group && greeters.contains($0.name) }
        var taken = Set(pairings.lazy.filter(\.wasPicked).map(\.name.peer))
        for candidate in candidates + doubtful {
            guard taken.insert(candidate.name.peer).inserted,
                let index = pairing(with: candidate.name, &neighbourhood, &context)
            else { continue }
            pairings[index].pick(context)
        }
        let patience = Timing.lateJoin + context.hintDelay + context.slack
        if let end = shake.end, context.reached(end + patience) { close(.nobody, &context) }
    }

    private mutating func refuseCandidates(_ reason: NoMatchReason, _ context: inout Context) {
        for index in pairings.indices {
            if case .candidate = pairings[index].stage { pairings[index].end(reason, &context) }
        }
    }

    private mutating func reportOutcome(_ neighbourhood: Neighbourhood, _ context: inout Context) {
        let reason = outcome(neighbourhood)
        stage = .over(reason, at: context.now)
        if context.settings.mode == .group { missed = peersMissed(neighbourhood) }
        if hasMatched {
            for peer in missed { context.report(.failed(.missed, peer: peer)) }
        } else if reason == .shakeAgain || reason == .ambiguous {
            let time = shake.cueTime(among: neighbourhood.shakes(since: shake.start - Timing.inARow), context)
            cue = .due(at: time)
            context.report(.noMatch(reason, cueIn: time - context.now))
        } else {
            context.report(.noMatch(reason, cueIn: nil))
        }
        let exchanges = pairings.count { $0.transfer.map { $0.gave || $0.got } ?? false }
        context.report(.attemptOver(exchanges: exchanges, willCue: cue != nil))
    }

    /// Those who declined, or are blocked, weren't missed.
    private func peersMissed(_ neighbourhood: Neighbourhood) -> [String] {
        let settled = pairings.filter { $0.transfer != nil || $0.refusal == .declined }.map(\.name.peer)
        let group = neighbourhood.candidates(around: shake.span(at: shake.start)).filter { $0.mode == .group }
        let expected = group.map(\.name.peer) + pairings.filter(\.wasPicked).map(\.name.peer)
        return Set(expected).subtracting(settled).sorted()
    }

    /// Why our pick came to nothing, or else why there was none.
    private func outcome(_ neighbourhood: Neighbourhood) -> NoMatchReason {
        let pick = pairings.last { $0.wasPicked && !neighbourhood.isBlocked($0.name.peer) }
        guard let reason = pick?.refusal else { return refusal }
        // These two are the peer's trouble, and their advice isn't for our user.
        return reason == .tooLong || reason == .tooOften ? .nobody : reason
    }
}
