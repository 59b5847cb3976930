extension Pairing {
    /// Does whatever has become due, after any event.
    mutating func advance(
        _ shake: OwnShake, _ neighbourhood: inout Neighbourhood, _ links: inout Links, _ context: inout Context
    ) {
        guard refusal == nil else { return }
        let usable = links.all.filter { $0.info.peer == name.peer && bind(to: $0.info, &context) }
        if key.map(neighbourhood.blocked.contains) == true {
            for link in usable where transfer == nil { send(.noMatch(.declined), on: link.info.id, &context) }
            end(.declined, &context)
        } else if refusal == nil {
            agreeIfReady(&neighbourhood, &context)
            speak(shake, on: usable.map(\.info), lag: neighbourhood[name].map { $0.span.start - shake.start }, &context)
            for link in usable where hasAgreed { links.expectProfile(on: link.info.id) }
        }
        if comparesMotion, isLive, transfer == nil { motion.judge(shake, &context) }
        endIfDue(&context)

        guard isLive else { return }
        let lastHeard = usable.map(\.lastHeard).max()
        // People take their time over a code, and a candidate has nothing to say while it waits for rivals.
        guard lastHeard == nil || (wasPicked && (peerNonce == nil || transfer != nil)) else { return }
        if dialer.dial(notBefore: lastHeard.map { $0 + Timing.stall } ?? -.infinity, &context), transfer != nil {
            context.effects.append(.announce(Hint(shake.claim(context), asksForCall: true).bytes, to: name.peer))
        }
    }

    private var hasAgreed: Bool { if case .agreed = stage { true } else { transfer != nil } }

    private func needsCode(_ context: Context) -> Bool {
        context.settings.confirm || hello?.confirm == true
    }

    private mutating func agreeIfReady(_ neighbourhood: inout Neighbourhood, _ context: inout Context) {
        if case .picked(nil) = stage, hello != nil, let key {
            if !needsCode(context) {
                stage = .agreed
            } else if let peerNonce {
                let code = context.commitments.checkCode([(context.settings.key, nonce), (key, peerNonce)])
                context.report(.confirm(peer: name.peer, code: code, needsAnswer: context.settings.confirm))
                stage = context.settings.confirm ? .picked(code: code) : .agreed
                deadline = context.now + Timing.answer
            }
        }
        if case .agreed = stage, peerAgreed {
            stage = .exchanging(Transfer(with: name.peer, giving: context.profile))
            deadline = context.now + Timing.resume
            neighbourhood.noteMatch(name)
            context.report(.state(peer: name.peer, .matched))
        }
    }

    /// Greets on the newest link and wherever we were greeted, and says the rest on the newest that has both greetings.
    /// The two ends needn't choose the same link, since each listens on all.
    private mutating func speak(_ shake: OwnShake, on links: [LinkInfo], lag: Double?, _ context: inout Context) {
        for link in links where channels[link.id]?.heardHello == true || (isLive && link == links.last) {
            guard channels[link.id]?.sent.contains("hello") != true else { continue }
            let hello = Frame.Hello(
                claim: shake.claim(context), room: context.settings.room, confirm: context.settings.confirm,
                pledge: context.commitments.pledge(nonce))
            send(.hello(hello), on: link.id, &context)
        }
        guard let link = links.last(where: { channels[$0.id]?.heardHello == true }) else { return }

        var bodies: [Frame.Body] = []
        if comparesMotion, transfer == nil, let lag {
            let committed = channels[link.id]?.sent.contains("commit") == true
            bodies = motion.messages(for: shake, lag: lag, on: link, committed: committed, &context)
        }
        let picked: [Frame.Body] = needsCode(context) ? [.picked(nonce: nonce)] : []
        switch stage {
        case .candidate, .refused: break
        case .picked: bodies += picked
        case .agreed: bodies += picked + [.matched]
        case .exchanging:
            bodies += picked + [.matched]
            withTransfer { bodies += $0.messages() }
        case .finished(var transfer):
            // After giving up we have told the user so, and must not send the profile after all.
            bodies += transfer.isFinished ? picked + [.matched] + transfer.messages() : [.noMatch(.unreachable)]
        }
        for body in bodies { send(body, on: link.id, &context) }
    }

    private mutating func endIfDue(_ context: inout Context) {
        guard isLive else { return }
        if let transfer {
            guard transfer.isFinished || (!transfer.isStoring && context.reached(deadline)) else { return }
            stage = .finished(transfer)
            transfer.reportEnd(&context)
        } else if context.reached(deadline) {
            end(peerNonce != nil && !channels.isEmpty ? .unanswered : .unreachable, &context)
        }
    }
}
