extension Pairing {
    /// Ties the pairing to the key of its first link. Returns false for a link with another.
    mutating func bind(to link: LinkInfo, _ context: inout Context) -> Bool {
        if linkKey == nil {
            linkKey = link.linkKey
            if link.isWithinThisMachine, context.settings.trustsThisMachine { asks = false }
        }
        // Two devices claim one run id, and there is no telling which of them was shaken.
        if linkKey != link.linkKey, !wasAgreed { end(.ambiguous, &context) }
        return linkKey == link.linkKey
    }

    mutating func linkClosed(_ link: LinkInfo, byPeer: Bool, at now: Double) {
        guard link.peer == name.peer else { return }
        transcripts.forget(link.id)
        dialer.retry(at: now)
        if byPeer, !transcripts.hasGreetedLink { peer.hungUpAt = peer.hungUpAt ?? now }
    }

    mutating func receive(
        _ body: Frame.Body, on link: LinkInfo, shake: OwnShake, _ context: inout Context
    ) throws(WireError) {
        guard bind(to: link, &context) else { throw WireError("used the run id of another device") }
        if case .hello(let hello) = body { return try greeted(hello, on: link, &context) }
        if case .noMatch(let reason) = body { return end(reason.forPeer, &context) }
        guard isLive, body != .unknown else { return }
        guard let hello = peer.hello, transcripts[link.id].heardHello, let binding = binding(fromPeer: true, context)
        else { throw WireError("sent \"\(body.type)\" before \"hello\"") }

        switch body {
        case .commit(let hash, let lag):
            motion?.noteCommit(hash: hash, lag: lag, sinceStart: context.now - shake.start)
        case .reveal(let trace, let salt):
            try motion?.noteReveal(trace, salt: salt, binding, context.commitments)
        case .stance(let stance):
            if stance == .unsure, peer.stance < stance, !wasAgreed { peer.acceptance = nil }
            peer.stance = max(peer.stance, stance)
        case .nonce(let nonce):
            guard context.commitments.pledge(nonce) == hello.pledge else {
                throw WireError("sent a nonce that it hadn't pledged")
            }
            peer.nonce = nonce
        case .accepted(let acceptance):
            peer.acceptance = peer.acceptance ?? acceptance
        case .key(let proof):
            if peer.key == nil { peer.key = try context.commitments.fingerprint(provedBy: proof, binding) }
        case .matched:
            peer.matched = true
        case .payload, .part, .progress, .receipt, .storeFailed:
            guard case .exchanging = stage else { throw WireError("sent \"\(body.type)\" without a match") }
            try withTransfer { transfer throws(WireError) in try transfer.receive(body, &context) }
        case .hello, .noMatch, .unknown:
            break
        }
    }

    private mutating func greeted(_ hello: Frame.Hello, on link: LinkInfo, _ context: inout Context) throws(WireError) {
        if let first = peer.hello {
            guard first.pledge == hello.pledge, first.asks == hello.asks else {
                throw WireError("changed its \"hello\" from one link to the next")
            }
        } else {
            peer.hello = hello
            peer.greetedAt = context.now
        }
        transcripts[link.id].heardHello = true
        peer.hungUpAt = nil
        if case .refused(_, let reason) = stage { transcripts.send(.noMatch(reason), on: link.id, &context) }
    }
}
