/// How a device stands towards one candidate. It only ever rises, so a repeated or late frame changes nothing.
package enum Stance: Comparable, Sendable {
    case none
    /// Timing or motion suggests this peer as the partner.
    case proposed
    /// Others could be the partner too, so any proposal is off until somebody picks.
    case unsure
    /// One of the two people has picked the other's number.
    case picked

    var isFor: Bool { self == .proposed || self == .picked }
}

/// The conversation between one shake of ours and one of a peer's. It belongs to both link keys and both shakes, not to
/// a link: any new link between the same keys takes it up again.
///
///     candidate ◄──► comparing ──► identifying ──► exchanging ──► finished
///         ╰──────────────┴──────────────┴──► refused
struct Pairing {
    enum Stage {
        /// One of the two doesn't stand for the other yet, or their motion is still being compared.
        case candidate
        /// Both know the code.
        case comparing(code: String)
        /// Both have said yes, so the lasting keys cross.
        case identifying(code: String)
        /// Each has accepted the other's key, so the payloads cross.
        case exchanging(Transfer)
        /// Kept so that a peer that missed our last word can ask again.
        case finished(Transfer)
        case refused(NoMatchReason, toPeer: NoMatchReason)
    }

    /// What the peer has said, on any link.
    struct Peer {
        var hello: Frame.Hello?
        var greetedAt = Double.infinity
        var stance = Stance.none
        var nonce: [UInt8]?
        var acceptance: Frame.Acceptance?
        /// The fingerprint of the lasting key, once it is proved.
        var key: String?
        var matched = false
        /// When it closed our last link, until there is a new one.
        var hungUpAt: Double?
    }

    let name: PeerShake
    let peerMode: MatchMode
    let nonce: [UInt8]
    let madeAt: Double
    /// When the peer's shake started, on our clock.
    var peerStart: Double
    var peer = Peer()
    /// The first link fixes it.
    var linkKey: String?
    /// Whether our yes must come from the user.
    var asks: Bool

    private(set) var stage = Stage.candidate
    private(set) var stance = Stance.none
    /// When the stage or the stance last changed.
    private(set) var changedAt: Double
    var isNonceReleased = false
    /// Our yes, and what it gives.
    var yes: Disclosure?
    private(set) var acceptance: Frame.Acceptance?
    private(set) var proof: Frame.KeyProof?
    private(set) var hadCode = false
    private(set) var wasAgreed = false
    var isPickedByUser = false
    var isEndShown = false

    /// Only where the two shakes' motion is compared.
    var motion: MotionProof?
    var transcripts: Transcripts
    var dialer: Dialer

    init(with other: Sighting, ownNumber: Int, _ context: Context) {
        name = other.name
        peerMode = other.mode
        peerStart = other.span.start
        nonce = context.commitments.randomToken()
        madeAt = context.now
        changedAt = context.now
        asks = context.settings.asks
        transcripts = Transcripts(from: ownNumber, to: name.number)
        dialer = Dialer(peer: name.peer, context)
    }

    /// Raises our stance. A code that goes off show takes our yes with it.
    mutating func take(_ new: Stance, _ context: Context) {
        guard new > stance, isLive, !wasAgreed else { return }
        if !stance.isFor {
            changedAt = context.now
            peer.hungUpAt = nil
        }
        stance = new
        if new == .picked { dialer.hurry(at: context.now) }
        guard new == .unsure else { return }
        stage = .candidate
        yes = nil
        transcripts.allowAgain("accepted")
    }

    /// Takes every step that what is now known allows.
    mutating func moveOn(
        _ shake: OwnShake, _ neighbourhood: inout Neighbourhood, _ links: OpenLinks, _ context: inout Context
    ) {
        guard isLive else { return }
        if !wasAgreed {
            for link in links.to(name.peer) { _ = bind(to: link.info, &context) }
            peerStart = neighbourhood[name]?.span.start ?? peerStart
            if needsLink { neighbourhood.showShaking(name, &context) }
            if let reason = reasonAgainstMotion(shake, &context) { end(reason, &context) }
        }
        if let key = peer.key, transfer == nil { neighbourhood.learn(key: key, of: name.peer) }
        if neighbourhood.isBlocked(name.peer) { end(.blocked, &context) }

        if case .candidate = stage, isMutual, isNonceReleased, transcripts.hasGreetedLink,
            motion == nil || movedTogether,
            let peerNonce = peer.nonce, let linkKey
        {
            let code = context.commitments.code([(context.settings.linkKey, nonce), (linkKey, peerNonce)])
            enter(.comparing(code: code), context)
            hadCode = true
        }
        if case .comparing(let code) = stage, yes != nil {
            acceptance = acceptance ?? Frame.Acceptance(wantsKeyFirst: !neighbourhood.blocked.isEmpty)
            // Until a link can carry our yes, a rival may still call it off.
            if peer.acceptance != nil, isMutual, transcripts.hasGreetedLink {
                enter(.identifying(code: code), context)
                wasAgreed = true
            }
        }
        if case .identifying = stage, let yes { identify(with: yes, &neighbourhood, &context) }
        endIfDue(&context)
    }

    private mutating func identify(with yes: Disclosure, _ neighbourhood: inout Neighbourhood, _ context: inout Context)
    {
        // A device that blocks somebody sees the other's key before it shows its own, unless both do.
        let waitsForKey = acceptance?.wantsKeyFirst == true && peer.acceptance?.wantsKeyFirst == false
        if proof == nil, peer.key != nil || !waitsForKey, let own = binding(fromPeer: false, context) {
            proof = Frame.KeyProof(publicKey: yes.publicKey, signature: yes.sign(context.commitments.keyClaim(own)))
        }
        guard let key = peer.key, peer.matched else { return }
        enter(.exchanging(Transfer(with: name.peer, key: key, giving: yes, context)), context)
        neighbourhood.noteMatch(name)
        context.report(.state(peer: name.peer, .matched))
    }

    private mutating func endIfDue(_ context: inout Context) {
        // Only a person needs to know so soon. Two standing yeses wait for the link to come back.
        if needsLink, !wasAgreed, involvesPerson, let time = peer.hungUpAt,
            context.hasWaited(for: .newLink, since: time)
        {
            return end(.left, &context)
        }
        switch stage {
        case .candidate:
            // In a group everyone dials everyone at once, which a busy device may take long to get through.
            let wait: Wait = peer.hello != nil ? .answer : linkKey != nil || peerMode == .group ? .progress : .firstLink
            guard needsLink, context.hasWaited(for: wait, since: changedAt) else { return }
            end(transcripts.hasGreetedLink ? .unanswered : .unreachable, &context)
        case .comparing:
            if peerMode != .group || yes != nil, context.hasWaited(for: .answer, since: answerAwaitedSince) {
                end(transcripts.hasGreetedLink ? .unanswered : .unreachable, &context)
            }
        case .identifying:
            if context.reached(changedAt + context.seconds(of: .progress) + context.slack) {
                end(.unreachable, &context)
            }
        case .exchanging(var transfer):
            let isOver = transfer.advance(&context)
            stage = isOver ? .finished(transfer) : .exchanging(transfer)
        case .finished, .refused:
            break
        }
    }

    /// A member of a group is asked only once its own shake is over.
    private var answerAwaitedSince: Double { peerMode == .group ? peerStart + Timing.longestShake : changedAt }

    /// Gives up, and tells the peer if it can.
    mutating func end(_ reason: NoMatchReason, tellingPeer told: NoMatchReason? = nil, _ context: inout Context) {
        guard isLive else { return }
        guard transfer == nil else { return withTransfer { $0.giveUp() } }
        stage = .refused(reason, toPeer: told ?? reason.forPeer)
        for link in transcripts.links { transcripts.send(.noMatch(told ?? reason.forPeer), on: link, &context) }
    }

    mutating func withTransfer<Failure>(_ change: (inout Transfer) throws(Failure) -> Void) throws(Failure) {
        guard case .exchanging(var transfer) = stage else { return }
        // Holding the only reference lets the bytes that arrive be added in place.
        stage = .candidate
        defer { stage = .exchanging(transfer) }
        try change(&transfer)
    }

    private mutating func enter(_ next: Stage, _ context: Context) {
        stage = next
        changedAt = context.now
    }
}

// MARK: What the attempt goes by

extension Pairing {
    var isLive: Bool {
        switch stage {
        case .candidate, .comparing, .identifying, .exchanging: true
        case .finished, .refused: false
        }
    }

    var code: String? {
        switch stage {
        case .comparing(let code), .identifying(let code): code
        case .candidate, .exchanging, .finished, .refused: nil
        }
    }

    var transfer: Transfer? {
        switch stage {
        case .exchanging(let transfer), .finished(let transfer): transfer
        case .candidate, .comparing, .identifying, .refused: nil
        }
    }

    /// Whether either person is asked about it. A group has one question for all its pairings.
    private var involvesPerson: Bool { peer.hello != nil && peerMode != .group && (asks || peer.hello?.asks == true) }

    var prompt: Prompt? {
        guard let code, involvesPerson else { return nil }
        return Prompt(peer: name.peer, code: code, needsAnswer: asks && yes == nil, movedTogether: movedTogether)
    }

    var refusal: NoMatchReason? { if case .refused(let reason, _) = stage { reason } else { nil } }
    /// Whether a person ended it with the code on show.
    var wasCalledOff: Bool { hadCode && (refusal == .declined || refusal == .left) }
    var isMutual: Bool { stance.isFor && peer.stance.isFor }
    var needsNonce: Bool { isLive && isMutual && !isNonceReleased }
    var awaitsStandingYes: Bool { code != nil && !asks && yes == nil }
    var movedTogether: Bool { motion?.verdict == .together }
    var isComparingMotion: Bool { isLive && motion != nil && motion?.verdict == nil }
    /// A room costs links in proportion to its size, since only these pairings dial.
    var needsLink: Bool { isLive && (stance.isFor || motion != nil) }
    var keepsLink: Bool { needsLink || (isLive && peer.stance.isFor && peer.stance > stance) }

    /// What ties a commitment or a signature to this conversation, and to one end of it. Nil before the first link.
    func binding(fromPeer: Bool, _ context: Context) -> Binding? {
        guard let linkKey else { return nil }
        let own = Binding.End(linkKey: context.settings.linkKey, number: transcripts.ownNumber)
        let other = Binding.End(linkKey: linkKey, number: name.number)
        return fromPeer ? Binding(sender: other, recipient: own) : Binding(sender: own, recipient: other)
    }

    /// Nil unless the comparison has failed.
    private mutating func reasonAgainstMotion(_ shake: OwnShake, _ context: inout Context) -> NoMatchReason? {
        motion?.judge(shake, peerRevealsAtOnce: peerMode == .together, &context)
        switch motion?.verdict {
        case nil, .together: return nil
        case .apart: return .notTogether
        case .late: return .slowNetwork
        case .unheard:
            guard linkKey != nil else { return .unreachable }
            return min(peer.greetedAt, context.now) - madeAt > Timing.slowLink ? .slowNetwork : .notTogether
        }
    }
}
