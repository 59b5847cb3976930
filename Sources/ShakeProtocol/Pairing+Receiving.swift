extension Pairing {
    /// Ties the pairing to the key of the first link. Returns false for a link with another.
    mutating func bind(to link: LinkInfo, _ context: inout Context) -> Bool {
        if key == nil {
            key = link.key
            if case .picked = stage { deadline = context.now + Timing.resume }
        }
        // Two devices claim one run id, and there is no telling which of them was shaken.
        if key != link.key, transfer == nil { end(.ambiguous, &context) }
        return key == link.key
    }

    mutating func receive(
        _ body: Frame.Body, on link: LinkInfo, shake: OwnShake, _ context: inout Context
    ) throws(WireError) {
        guard bind(to: link, &context) else { throw WireError("used the run id of another device") }
        if case .hello(let hello) = body { return try greeted(hello, on: link.id, &context) }
        if case .noMatch(let reason) = body { return end(reason, tellingPeer: false, &context) }
        guard isLive, body != .unknown else { return }
        guard channels[link.id]?.heardHello == true else { throw WireError("sent \"\(body.type)\" before \"hello\"") }

        switch body {
        case .commit(let hash, let lag):
            motion.noteCommit(hash: hash, lag: lag, on: link.id, sinceStart: context.now - shake.start)
        case .reveal(let trace, let salt):
            try motion.noteReveal(trace, salt: salt, on: link, context.commitments)
        case .picked(let nonce):
            guard context.commitments.pledge(nonce) == hello?.pledge else {
                throw WireError("sent a nonce that it hadn't pledged")
            }
            peerNonce = nonce
        case .matched:
            peerAgreed = true
        case .profile, .receipt, .storeFailed:
            guard transfer != nil else { throw WireError("sent \"\(body.type)\" without a match") }
            withTransfer { transfer in
                switch body {
                case .profile(let profile): transfer.receive(profile, key: link.key, &context)
                case .storeFailed(let failure): transfer.peerStored(failure: failure, &context)
                default: transfer.peerStored(failure: nil, &context)
                }
            }
        case .hello, .noMatch, .unknown:
            break
        }
    }

    private mutating func greeted(_ new: Frame.Hello, on link: Int, _ context: inout Context) throws(WireError) {
        if let hello, hello.pledge != new.pledge || hello.confirm != new.confirm {
            throw WireError("changed its \"hello\" from one link to the next")
        }
        hello = new
        channels[link, default: Channel()].heardHello = true
        if let refusal { send(.noMatch(refusal), on: link, &context) }
    }
}
