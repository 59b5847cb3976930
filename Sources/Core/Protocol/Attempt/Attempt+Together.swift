// `together` mode: the one device that moved as one with this one.
extension Attempt {
    mutating func seekByMotion(_ neighbourhood: Neighbourhood, _ context: inout Context) {
        guard !candidates.areTooManyToCompare || hasAccepted else { return close(.tooBusy, &context) }
        // Delay makes a start look later. Only a link can tell a slow network from a partner who really was late.
        let late = pairings.isEmpty ? candidates.rivals.first { shake.mayBeDelayed($0) } : nil
        compareMotion(with: candidates.close.isEmpty ? [late].compactMap { $0 } : candidates.close, context)
        for index in pairings.indices where pairings[index].motion != nil { pairings[index].take(.proposed, context) }

        let proved = pairings.filter { $0.isLive && $0.movedTogether }
        guard proved.count <= 1 || hasAccepted else { return close(.ambiguous, &context) }
        // A peer in `pair` mode reveals its motion only after its own yes, so that one can't be waited for.
        let awaitsMore = pairings.contains { $0.isComparingMotion && $0.peerMode == .together }
        if !awaitsMore, !hasAccepted, let index = pairings.firstIndex(where: \.awaitsStandingYes) {
            pairings[index].yes = context.disclosure
        }

        guard !pairings.contains(where: \.needsLink) else { return }
        if candidates.rivals.isEmpty {
            if let reason = reasonForNoPartner(neighbourhood, &context) { close(reason, &context) }
        } else if context.reached(shake.start + Timing.reveal) {
            close(reasonForNoMotion, &context)
        }
    }

    mutating func compareMotion(with others: [Sighting], _ context: Context) {
        guard context.now < shake.start + Timing.commitsClose else { return }
        for other in others where pairings.count(where: { $0.motion != nil }) < Self.motionLimit {
            guard let index = pair(with: other, context), pairings[index].motion == nil else { continue }
            pairings[index].motion = MotionProof()
        }
    }

    /// That a stranger's motion differed is no news if the partner's trouble was another.
    private var reasonForNoMotion: NoMatchReason {
        let refusals = pairings.filter { $0.motion != nil }.compactMap(\.refusal)
        if !refusals.isEmpty, refusals.allSatisfy({ $0 == .unreachable }) { return .unreachable }
        return refusals.first { ![.notTogether, .unreachable, .nobody].contains($0) } ?? .notTogether
    }
}
