// `group` mode: everyone who shakes with us, under one yes.
extension Attempt {
    var groupPrompt: Prompt? {
        guard case .counting(let code, _) = stage, let first = undecidedMembers.first else { return nil }
        return Prompt(peer: first.name.peer, code: code, needsAnswer: true, devices: undecidedMembers.count)
    }

    /// The members whom we never reached. Those who said no or left weren't missed.
    var missed: [String] {
        let members = pairings.filter { $0.peerMode == .group && $0.stance.isFor }
        let settled = members.filter { [nil, .declined, .blocked, .left, .unanswered].contains($0.refusal) }
        return Set(members.map(\.name.peer)).subtracting(settled.map(\.name.peer)).sorted()
    }

    private var undecidedMembers: [Pairing] { pairings.filter { $0.isLive && $0.stance.isFor && $0.yes == nil } }

    mutating func gather(_ neighbourhood: Neighbourhood, _ context: inout Context) {
        // One that greets us thinks that the two shakes overlapped, and may have heard ours sooner than we heard its.
        let greeters = pairings.filter { $0.stance == .none }.map(\.name)
        var members = Set(pairings.filter { $0.stance.isFor && $0.refusal == nil }.map(\.name.peer))
        for other in candidates.rivals + greeters.compactMap({ neighbourhood[$0] }) {
            guard !members.contains(other.name.peer), other.isEligible, let index = pair(with: other, context) else {
                continue
            }
            members.insert(other.name.peer)
            pairings[index].take(.proposed, context)
        }
        giveStandingYesToMembers(context)
        guard let reason = reasonForNoPartner(neighbourhood, &context) else { return }
        guard !undecidedMembers.isEmpty else { return close(reason, &context) }

        // From here on nobody joins, so the yes covers only those that were counted.
        endPairings(.nobody, &context) { $0.stance == .none }
        let own = PeerShake(peer: context.settings.runID, number: shake.number)
        let code = context.commitments.groupCode([own] + undecidedMembers.map(\.name))
        stage = .counting(code: code, since: context.now)
        context.wake(at: context.now + Wait.answer.seconds())
    }

    mutating func awaitYesForGroup(since: Double, _ context: inout Context) {
        giveStandingYesToMembers(context)
        if undecidedMembers.isEmpty {
            close(pairings.last { $0.stance.isFor }?.refusal ?? .nobody, &context)
        } else if context.reached(since + Wait.answer.seconds()) {
            close(.unanswered, &context)
        }
    }

    mutating func acceptGroup(giving disclosure: Disclosure, _ context: inout Context) {
        for member in undecidedMembers {
            if let index = index(of: member.name) { pairings[index].yes = disclosure }
        }
        close(.nobody, &context)
    }

    private mutating func giveStandingYesToMembers(_ context: Context) {
        for index in pairings.indices where pairings[index].stance.isFor && !pairings[index].asks {
            if pairings[index].isLive, pairings[index].yes == nil { pairings[index].yes = context.disclosure }
        }
    }
}
