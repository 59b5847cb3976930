extension Pairing {
    /// Ties the pairing to the key of the first link. Returns false for a link with another.
    mutating func bind(to link: LinkInfo, _ context: inout Context) -> Bool {
        if case .unseen = partner {
            partner = .linked(key: link.key)
            if case .picked = stage { stage = .picked(until: context.now + Timing.resume) }
        }
        // Two devices claim one run id, and there is no telling which of them was shaken.
        if key != link.key, transfer == nil { end(.ambiguous, &context) }
        return key == link.key
    }

    mutating func receive(
        _ body: Frame.Body, on link: LinkInfo, shake: OwnShake, _ context: inout Context
    ) throws(WireError) {
        guard bind(to: link, &context) else { throw WireError("used the run id of another device") }
        if case .hello(let hello) = body { return try greeted(hello, on: link, &context) }
        if case .noMatch(let reason) = body { return end(reason, tellingPeer: false, &context) }
        guard isLive, body != .unknown else { return }
        guard var said, transcripts[link.id].heardHello else {
            throw WireError("sent \"\(body.type)\" before \"hello\"")
        }

        switch body {
        case .commit(let hash, let lag):
            motion?.noteCommit(hash: hash, lag: lag, on: link.id, sinceStart: context.now - shake.start)
        case .reveal(let trace, let salt):
            try motion?.noteReveal(trace, salt: salt, on: link, context.commitments)
        case .picked(let nonce):
            guard context.commitments.pledge(nonce) == said.hello.pledge else {
                throw WireError("sent a nonce that it hadn't pledged")
            }
            said.nonce = nonce
        case .matched:
            said.matched = true
        case .profile, .part, .progress, .receipt, .storeFailed:
            guard var transfer else { throw WireError("sent \"\(body.type)\" without a match") }
            try transfer.receive(body, key: link.key, &context)
            stage = .exchanging(transfer)
        case .hello, .noMatch, .unknown:
            break
        }
        partner = .greeted(key: link.key, said)
    }

    private mutating func greeted(_ hello: Frame.Hello, on link: LinkInfo, _ context: inout Context) throws(WireError) {
        if let first = said?.hello {
            guard first.pledge == hello.pledge, first.confirm == hello.confirm else {
                throw WireError("changed its \"hello\" from one link to the next")
            }
        } else {
            partner = .greeted(key: link.key, Said(hello: hello, helloAt: context.now))
        }
        transcripts[link.id].heardHello = true
        if let refusal { transcripts.send(.noMatch(refusal), on: link.id, &context) }
    }
}
