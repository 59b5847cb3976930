// `pair` mode: the only candidate, or else the one whose number is picked.
extension Attempt {
    var choice: Choice? {
        guard case .choosing(_, let refusal) = stage else { return nil }
        // This is worked out after every hint, so a crowd's numbers aren't even gathered.
        let isCrowd = candidates.rivals.count - pairings.count > 2 * Choice.listLimit
        let numbers = isCrowd ? [] : Set(rivalsLeft.map(\.name.number)).sorted().map(String.init)
        let pick = pairings.first { $0.isLive && $0.isPickedByUser }
        return Choice(
            number: String(shake.number), candidates: numbers.count <= Choice.listLimit ? numbers : [],
            picked: pick.map { String($0.name.number) }, refusal: refusal)
    }

    /// Without those that have turned us away.
    private var rivalsLeft: [Sighting] {
        candidates.rivals.filter { rival in !pairings.contains { $0.name == rival.name && !$0.isLive } }
    }

    /// Nobody reads a screen while shaking it, so the only candidate's code is shown without waiting for rivals.
    mutating func seekTheOnlyCandidate(_ neighbourhood: Neighbourhood, _ context: inout Context) {
        if let refusal = pairings.first(where: \.wasCalledOff)?.refusal { return close(refusal, &context) }
        followMotion(&context)
        // A standing yes is for the only overlapping shake, whatever became of the others.
        let rivals = context.settings.asks ? rivalsLeft : candidates.rivals
        let isPartnerUnsure = pairings.contains { $0.isLive && $0.stance == .proposed && $0.peer.stance == .unsure }
        let hasSeveral = rivals.count > 1 || isPartnerUnsure
        guard context.settings.asks || !hasSeveral else {
            endPairings(.ambiguous, &context) { _ in true }
            return close(.ambiguous, &context)
        }
        let isSettled = hasAccepted || pairings.contains { $0.isLive && $0.movedTogether }
        let isPicked = context.settings.asks && pairings.contains { $0.isLive && $0.peer.stance == .picked }
        if isPartnerUnsure || (!isSettled && (hasSeveral || isPicked)) { return beginChoosing(&context) }

        if !isSettled, let only = rivals.first, let index = pair(with: only, context) {
            pairings[index].take(.proposed, context)
        }
        giveStandingYes(&context)
        guard !pairings.contains(where: \.needsLink), let reason = reasonForNoPartner(neighbourhood, &context)
        else { return }
        close(reason, &context)
    }

    /// Any other pairing may yet show its code, and a pick that stands keeps the choice from running out.
    mutating func awaitPick(since: Double, _ context: inout Context) {
        followMotion(&context)
        for index in pairings.indices {
            let pairing = pairings[index]
            if let refusal = pairing.refusal {
                showChoiceAgain(after: index, refusal: refusal, &context)
            } else if pairing.peer.stance == .picked, !hasAccepted {
                pairings[index].take(.picked, context)
            } else if pairing.motion == nil {
                pairings[index].take(.unsure, context)
            }
        }
        // Nothing was said to a device that was never reached, so it may be picked afresh.
        pairings.removeAll { $0.isEndShown && $0.linkKey == nil }
        giveStandingYes(&context)
        guard case .choosing(since, _) = stage else { return }
        guard !pairings.contains(where: \.needsLink) else { return }
        if !hasCodesLeft {
            close(.tooManyCodes, &context)
        } else if context.hasWaited(for: .answer, since: since) {
            close(.ambiguous, &context)
        }
    }

    /// The shakes that a number stands for. Now and then two devices have the same, and then both codes show.
    func shakes(numbered text: String, _ neighbourhood: Neighbourhood) throws(AnswerError) -> [Sighting] {
        guard choice != nil else { throw .noChoice }
        let all = neighbourhood.shakes(since: shake.start - Timing.longestShake)
            .filter { String($0.name.number) == text && $0.mode == .pair }
        guard !all.isEmpty else { throw text == String(shake.number) ? .ownNumber : .unknownNumber }
        let left = all.filter { other in !pairings.contains { $0.name == other.name && !$0.isLive } }
        guard !left.isEmpty else { throw .refusedNumber }
        return left.suffix(Self.codeLimit)
    }

    /// A new pick takes back the last one, and any yes.
    mutating func pick(number: String, _ neighbourhood: Neighbourhood, _ context: inout Context) {
        guard let picked = try? shakes(numbered: number, neighbourhood) else { return }
        for index in pairings.indices where pairings[index].isPickedByUser || pairings[index].yes != nil {
            guard String(pairings[index].name.number) != number else { continue }
            pairings[index].end(.declined, &context)
            pairings[index].isEndShown = true
        }
        for other in picked {
            guard let index = pair(with: other, context) else { continue }
            pairings[index].take(.picked, context)
            pairings[index].isPickedByUser = true
        }
        stage = .choosing(since: context.now, refusal: nil)
    }

    /// Tells the user, once, that a pick or a code has come to nothing, unless another still stands.
    mutating func showChoiceAgain(after index: Int, refusal: NoMatchReason?, _ context: inout Context) {
        guard case .choosing = stage, pairings[index].stance.isFor, !pairings[index].isEndShown else { return }
        pairings[index].isEndShown = true
        guard hasCodesLeft, !pairings.contains(where: { $0.isLive && $0.stance.isFor }) else { return }
        showChoice(refusal: refusal, &context)
    }

    private mutating func beginChoosing(_ context: inout Context) {
        for index in pairings.indices {
            if !pairings[index].isLive { pairings[index].isEndShown = true }
            if pairings[index].motion == nil { pairings[index].take(.unsure, context) }
        }
        showChoice(refusal: nil, &context)
    }

    private mutating func showChoice(refusal: NoMatchReason?, _ context: inout Context) {
        stage = .choosing(since: context.now, refusal: refusal)
        if let choice { context.report(.choose(choice)) }
        context.wake(at: context.now + context.seconds(of: .answer))
    }

    /// A device in `together` mode can be our partner by motion alone, and is then surer than any that timing suggests.
    private mutating func followMotion(_ context: inout Context) {
        if !candidates.areTooManyToCompare { compareMotion(with: candidates.close, context) }
        guard !hasAccepted, let index = pairings.firstIndex(where: { $0.isLive && $0.movedTogether }) else { return }
        pairings[index].take(.proposed, context)
        endPairings(.ambiguous, &context) { $0.stance == .proposed && !$0.movedTogether }
    }

    private mutating func giveStandingYes(_ context: inout Context) {
        guard !hasAccepted, let index = pairings.firstIndex(where: \.awaitsStandingYes) else { return }
        let pairing = pairings[index]
        if pairing.stance == .proposed, !pairing.movedTogether {
            let laterStart = max(shake.start, pairing.peerStart)
            guard context.surroundings.size == .onePeer || context.hasWaited(for: .rivals, since: laterStart),
                !pairings.contains(where: \.isComparingMotion)
            else { return }
        }
        pairings[index].yes = context.disclosure
    }
}
