// Frames find their pairings here, and links are closed once none needs them.
extension Matcher {
    /// Returns whether the frame may concern more than its own pairing.
    mutating func receive(_ frame: Frame, on id: Int) -> Bool {
        guard let link = links[id]?.info else { return false }
        context.lastHeard = context.now
        do {
            try links.noteFrame(on: id, at: context.now)
            return try route(frame, on: link)
        } catch {
            reject(id, for: error)
            return true
        }
    }

    /// A peer that breaks the protocol loses its pairings with its link.
    mutating func reject(_ id: Int, for mistake: WireError) {
        guard let link = links[id]?.info else { return }
        updatePairings { pairing, context in
            if pairing.linkKey == link.linkKey { pairing.end(.incompatible, &context) }
        }
        context.report(.mistake(peer: link.peer, message: "The peer \(mistake)."))
        close(id)
    }

    private mutating func route(_ frame: Frame, on link: LinkInfo) throws(WireError) -> Bool {
        let name = PeerShake(peer: link.peer, number: frame.shake)
        let attempt = attempts.lastIndex { $0.shake.number == frame.to }
        if case .hello(let hello) = frame.body, let refusal = try admit(hello, of: name, to: attempt) {
            context.send(Frame(shake: frame.to, to: frame.shake, .noMatch(refusal)), on: link.id)
            return true
        }
        guard let attempt, let index = attempts[attempt].index(of: name) else {
            switch frame.body {
            case .noMatch, .unknown: return true
            case _ where forgotten.contains(frame.to): return true
            default: throw WireError("sent \"\(frame.body.type)\" without a match")
            }
        }
        let shake = attempts[attempt].shake
        try attempts[attempt].pairings[index].receive(frame.body, on: link, shake: shake, &context)
        switch frame.body {
        case .part, .progress:
            // In a large group, working everything out afresh for each part would cost more than the parts do.
            attempts[attempt].pairings[index].speak(shake, links, &context)
            attempts[attempt].pairings[index].withTransfer { $0.reportIfSlow(&context) }
            return false
        default:
            return true
        }
    }

    /// Makes sure that the greeter has a pairing, or returns why it can't have one.
    private mutating func admit(_ hello: Frame.Hello, of name: PeerShake, to attempt: Int?) throws(WireError)
        -> NoMatchReason?
    {
        guard hello.room == context.settings.room else { throw WireError("is in another room") }
        let sighting = neighbourhood.note(hello.claim, from: name.peer, &context)?.sighting
        guard sighting == nil || sighting?.mode == hello.claim.mode else {
            throw WireError("gave one mode in its hint and another on the link")
        }
        guard let attempt else { return .nobody }
        if let sighting, attempts[attempt].isOpen {
            let shake = attempts[attempt].shake
            _ = attempts[attempt].candidates.consider(sighting, beside: shake)
        }
        guard attempts[attempt].index(of: name) == nil else { return nil }
        guard !neighbourhood.isBlocked(name.peer) else { return .declined }
        guard let sighting, sighting.isEligible, sighting.mode.meets(context.settings.mode) else { return .nobody }
        return attempts[attempt].pair(with: sighting, context) == nil ? attempts[attempt].refusal : nil
    }

    mutating func closeUnusedLinks() {
        guard !links.all.isEmpty else { return }
        let keysInUse = Set(attempts.lazy.flatMap(\.pairings).compactMap { $0.keepsLink ? $0.linkKey : nil })
        links.noteUse(ofKeys: keysInUse, at: context.now)
        for link in links.all {
            if !link.hasSpoken {
                // It is no mistake: the dialer may have lost interest while the link was opening.
                if context.hasWaited(for: .firstFrame, since: link.lastHeard) { close(link.info.id) }
            } else if let since = link.unusedSince, context.hasWaited(for: .idleLink, since: max(since, link.lastHeard))
            {
                close(link.info.id)
            }
        }
    }

    mutating func close(_ id: Int) {
        context.effects.append(.close(link: id))
        forget(id, closedByPeer: false)
        // A pairing that used the link may now have to dial.
        if isBusy { context.wake(at: context.now) }
    }

    mutating func forget(_ id: Int, closedByPeer: Bool) {
        guard let link = links[id]?.info else { return }
        links.remove(id)
        updatePairings { pairing, context in pairing.linkClosed(link, byPeer: closedByPeer, at: context.now) }
    }
}
