extension Pairing {
    /// Does whatever has become due, after any event.
    mutating func advance(
        _ shake: OwnShake, _ neighbourhood: inout Neighbourhood, _ links: inout OpenLinks, _ context: inout Context
    ) {
        guard refusal == nil else { return }
        let usable = links.to(name.peer).filter { bind(to: $0.info, &context) }
        if let key, neighbourhood.blocked.contains(key) {
            for link in usable where transfer == nil {
                transcripts.send(.noMatch(.declined), on: link.info.id, &context)
            }
            end(.declined, &context)
        } else if refusal == nil {
            agreeIfReady(&neighbourhood, &context)
            speak(shake, on: usable.map(\.info), lag: neighbourhood[name].map { $0.span.start - shake.start }, &context)
            for link in usable where hasAgreed { links.expectPayload(on: link.info.id) }
        }
        if isLive, transfer == nil { motion?.judge(shake, &context) }
        endIfDue(&context)
        if isLive { dialIfDue(shake, lastHeard: usable.map(\.lastHeard).max(), &context) }
    }

    private var hasAgreed: Bool { if case .agreed = stage { true } else { transfer != nil } }

    private func needsCode(_ context: Context) -> Bool {
        context.settings.confirm || said?.hello.confirm == true
    }

    private mutating func agreeIfReady(_ neighbourhood: inout Neighbourhood, _ context: inout Context) {
        guard case .greeted(let key, let said) = partner else { return }
        if case .picked(let until) = stage {
            if !needsCode(context) {
                stage = .agreed(code: nil, until: until)
            } else if let peerNonce = said.nonce {
                let code = context.commitments.checkCode([(context.settings.key, nonce), (key, peerNonce)])
                let until = context.now + Timing.answer
                stage = context.settings.confirm ? .asking(code: code, until: until) : .agreed(code: code, until: until)
                context.report(.confirm(peer: name.peer, code: code, needsAnswer: context.settings.confirm))
            }
        }
        if case .agreed = stage, said.matched {
            stage = .exchanging(Transfer(with: name.peer, takesAttachment: said.hello.takesAttachment, context))
            neighbourhood.noteMatch(name)
            context.report(.state(peer: name.peer, .matched))
        }
    }

    /// Greets on the newest link and wherever we were greeted, and says the rest on the newest that has both greetings.
    /// The two ends needn't choose the same link, since each listens on all.
    private mutating func speak(_ shake: OwnShake, on links: [LinkInfo], lag: Double?, _ context: inout Context) {
        for link in links where transcripts[link.id].heardHello || (isLive && link == links.last) {
            guard !transcripts[link.id].sentTypes.contains("hello") else { continue }
            let hello = Frame.Hello(
                claim: shake.claim(context), room: context.settings.room, confirm: context.settings.confirm,
                pledge: context.commitments.pledge(nonce))
            transcripts.send(.hello(hello), on: link.id, &context)
        }
        guard let link = links.last(where: { transcripts[$0.id].heardHello }) else { return }

        var bodies: [Frame.Body] = []
        if transfer == nil, let lag {
            let committed = transcripts[link.id].sentTypes.contains("commit")
            bodies = motion?.messages(for: shake, lag: lag, on: link, committed: committed, &context) ?? []
        }
        bodies += verdictAndPayload(for: link.id, context)
        for body in bodies { transcripts.send(body, on: link.id, &context) }
    }

    private mutating func verdictAndPayload(for link: Int, _ context: Context) -> [Frame.Body] {
        let picked: [Frame.Body] = needsCode(context) ? [.picked(nonce: nonce)] : []
        switch stage {
        case .candidate, .refused:
            return []
        case .picked, .asking:
            return picked
        case .agreed:
            return picked + [.matched]
        case .exchanging(var transfer):
            defer { stage = .exchanging(transfer) }
            return picked + [.matched] + transfer.messages(attachmentSent: &transcripts[link].attachmentSent)
        case .finished(var transfer):
            // After giving up we have told the user so, and must not send the payload after all.
            guard transfer.isAnswered else { return [.noMatch(.unreachable)] }
            return picked + [.matched] + transfer.messages(attachmentSent: &transcripts[link].attachmentSent)
        }
    }

    private mutating func endIfDue(_ context: inout Context) {
        switch stage {
        case .picked(let until), .asking(_, let until), .agreed(_, let until):
            guard context.reached(until + context.slack) else { return }
            end(said?.nonce != nil && !transcripts.links.isEmpty ? .unanswered : .unreachable, &context)
        case .exchanging(var transfer):
            let isOver = transfer.advance(&context)
            stage = isOver ? .finished(transfer) : .exchanging(transfer)
        case .candidate, .finished, .refused:
            break
        }
    }

    /// Dials if there is no link, or if the peer owes us a word and its links have gone quiet.
    private mutating func dialIfDue(_ shake: OwnShake, lastHeard: Double?, _ context: inout Context) {
        // People take their time over a code, and a candidate has nothing to say while it waits for rivals.
        let isOwedAWord = wasPicked && (said?.nonce == nil || transfer != nil)
        guard lastHeard == nil || isOwedAWord else { return }
        let dialed = dialer.dial(notBefore: lastHeard.map { $0 + Timing.stall + context.slack } ?? -.infinity, &context)
        if dialed, transfer != nil {
            context.effects.append(.announce(Hint(shake.claim(context), asksForCall: true), to: name.peer))
        }
    }
}
