/// Who, if anyone, is the one partner of a shake in `pair` or `together` mode.
struct PartnerRule {
    enum Verdict {
        case wait
        case pick(PeerShake)
        case refuse(NoMatchReason)
    }

    let shake: OwnShake
    /// The overlapping shakes that aren't in `group` mode.
    let candidates: [Sighting]
    let pairings: [Pairing]
    let size: Neighbourhood.Size
    /// The peers that started near our last shake, if that was just now and came to nothing.
    let nearLastTime: Set<String>

    var near: [Sighting] {
        candidates.filter { $0.mode == .pair && shake.isNear($0) }
    }

    func verdict(_ context: inout Context) -> Verdict {
        guard context.settings.mode == .pair else { return byMotion() ?? withoutPartner(.notTogether, &context) }
        // A device in `together` mode can be our partner by motion alone, and is no rival once that is ruled out.
        let rivals = candidates.filter { $0.mode == .pair || (shake.isClose(to: $0) && mayHaveMoved(with: $0)) }
        guard let firstStart = rivals.map(\.span.start).min() else { return withoutPartner(.notTogether, &context) }
        let only = rivals.count == 1 && rivals[0].mode == .pair ? rivals[0].name : nil
        if size == .onePeer, let only { return .pick(only) }

        let laterStart = size == .crowd ? shake.start : max(shake.start, firstStart)
        guard context.reached(laterStart + Timing.rivalWait + context.hintDelay) else { return .wait }
        if size != .crowd, let only { return .pick(only) }

        let near = near
        let twice = near.filter { nearLastTime.contains($0.name.peer) }
        if twice.count == 1 { return .pick(twice[0].name) }
        if size == .crowd, context.settings.confirm, near.count == 1 { return .pick(near[0].name) }
        if let verdict = byMotion() { return verdict }
        if size != .crowd || twice.count > 1 { return .refuse(.ambiguous) }
        return near.isEmpty ? withoutPartner(.shakeAgain, &context) : .refuse(.shakeAgain)
    }

    /// Nil if no device moved with this one.
    private func byMotion() -> Verdict? {
        let compared = pairings.filter { pairing in
            pairing.motion != nil && candidates.contains { $0.name == pairing.name }
        }
        if compared.contains(where: { $0.isLive && $0.motion?.verdict == nil }) { return .wait }
        let together = compared.filter { $0.motion?.verdict == .together }
        return together.first.map { together.count == 1 ? .pick($0.name) : .refuse(.ambiguous) }
    }

    private func mayHaveMoved(with other: Sighting) -> Bool {
        guard let pairing = pairings.first(where: { $0.name == other.name }) else { return true }
        return pairing.motion?.verdict.map { $0 == .together } ?? pairing.isLive
    }

    /// Gives `reason` if others were shaking, and `nobody` once it is too late for a friend to join.
    private func withoutPartner(_ reason: NoMatchReason, _ context: inout Context) -> Verdict {
        if context.settings.mode == .together, !candidates.isEmpty, context.reached(shake.start + Timing.reveal) {
            if !pairings.isEmpty, pairings.allSatisfy({ $0.key == nil }) { return .refuse(.unreachable) }
            let now = context.now
            return .refuse(pairings.contains { $0.wasTooSlowToCompare(at: now) } ? .slowNetwork : reason)
        }
        guard let end = shake.end, context.reached(end + Timing.lateJoin + context.hintDelay) else {
            return .wait
        }
        return .refuse(candidates.isEmpty ? .nobody : reason)
    }
}
