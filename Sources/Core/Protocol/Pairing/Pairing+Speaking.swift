extension Pairing {
    /// Greets on the newest link and wherever we were greeted, and says the rest on the newest that has both greetings.
    /// The two ends needn't choose the same link, since each listens on all.
    mutating func speak(_ shake: OwnShake, _ links: OpenLinks, _ context: inout Context) {
        guard refusal == nil, needsLink || !transcripts.isEmpty else { return }
        let usable = links.to(name.peer).filter { $0.info.linkKey == linkKey }
        for id in usable.map(\.info.id) where transcripts[id].heardHello || (needsLink && id == usable.last?.info.id) {
            guard !transcripts[id].sentTypes.contains("hello") else { continue }
            let hello = Frame.Hello(
                claim: shake.claim(at: context.now), room: context.settings.room, asks: asks,
                pledge: context.commitments.pledge(nonce))
            transcripts.send(.hello(hello), on: id, &context)
        }
        if let id = usable.last(where: { transcripts[$0.info.id].heardHello })?.info.id {
            for body in motionMessages(shake, &context) + messages(on: id) { transcripts.send(body, on: id, &context) }
        }
        if needsLink { dialIfDue(shake, lastHeard: usable.map(\.lastHeard).max(), &context) }
    }

    /// A pairing that is under way dials by itself, but a finished one can't know that its last word was lost.
    mutating func callBack(_ context: inout Context) {
        if case .finished = stage { dialer.dial(&context) }
    }

    /// All that the peer should have heard by now. The transcript leaves out what the link has had already.
    private mutating func messages(on link: Int) -> [Frame.Body] {
        // After giving up we have told the user so, and must not send the payload after all.
        if case .finished(let transfer) = stage, !transfer.isAnswered { return [.noMatch(.unreachable)] }
        var bodies: [Frame.Body] = stance == .none ? [] : [.stance(stance)]
        if isNonceReleased { bodies.append(.nonce(nonce)) }
        if let acceptance, yes != nil { bodies.append(.accepted(acceptance)) }
        guard let proof else { return bodies }
        bodies.append(.key(proof))
        if peer.key != nil { bodies.append(.matched) }
        return bodies + (transfer?.messages(sent: &transcripts[link].payloadSent) ?? [])
    }

    private mutating func motionMessages(_ shake: OwnShake, _ context: inout Context) -> [Frame.Body] {
        guard motion != nil, transfer == nil, let binding = binding(fromPeer: false, context) else { return [] }
        // Comparing motion is part of the standing yes of `together`. Any other device keeps its motion until its yes.
        let mayReveal = context.settings.mode == .together || yes != nil
        return motion?.messages(for: shake, lag: peerStart - shake.start, binding, mayReveal: mayReveal, &context) ?? []
    }

    /// Dials if there is no link, or if the peer owes us a word and its links have gone quiet.
    private mutating func dialIfDue(_ shake: OwnShake, lastHeard: Double?, _ context: inout Context) {
        // People take their time over a code.
        let isAwaitingReply = peer.hello == nil || wasAgreed
        guard lastHeard == nil || isAwaitingReply else { return }
        let earliest = lastHeard.map { max($0, changedAt) + context.seconds(of: .reply) }
        if dialer.dial(notBefore: earliest ?? -.infinity, &context), transfer != nil {
            context.effects.append(.tell(.callBack(number: shake.number), to: name.peer))
        }
    }
}
