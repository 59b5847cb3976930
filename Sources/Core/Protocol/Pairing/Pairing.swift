/// The conversation between one shake of ours and one of a peer's. It belongs to both keys and both shakes, not to a
/// link: any new link between the same keys takes it up again, and a repeated message changes nothing.
struct Pairing {
    /// How far we have come. `until` is when to give up.
    enum Stage {
        /// Our rule hasn't picked this peer.
        case candidate
        case picked(until: Double)
        /// Our user must say yes to the code.
        case asking(code: String, until: Double)
        /// We say `matched`. There is a code if either user had to confirm.
        case agreed(code: String?, until: Double)
        /// Both have said `matched`.
        case exchanging(Transfer)
        /// Kept so that a peer that missed our last word can ask again.
        case finished(Transfer)
        case refused(NoMatchReason, wasPicked: Bool)
    }

    /// How far the peer has come. The first link fixes its key.
    enum Partner {
        case unseen
        case linked(key: String)
        case greeted(key: String, Said)
    }

    /// What the peer has said, on any link.
    struct Said {
        let hello: Frame.Hello
        let helloAt: Double
        var nonce: [UInt8]?
        var matched = false
    }

    let name: PeerShake
    let nonce: [UInt8]
    let madeAt: Double
    var stage = Stage.candidate
    var partner = Partner.unseen
    /// Only where the two shakes started close enough for their motion to be compared.
    var motion: MotionProof?
    var transcripts: Transcripts
    var dialer: Dialer

    init(_ name: PeerShake, ownShake: String, _ context: Context) {
        self.name = name
        nonce = context.commitments.randomToken()
        madeAt = context.now
        transcripts = Transcripts(from: ownShake, to: name.shake)
        dialer = Dialer(peer: name.peer, context)
    }

    var isLive: Bool {
        switch stage {
        case .candidate, .picked, .asking, .agreed, .exchanging: true
        case .finished, .refused: false
        }
    }

    var wasPicked: Bool {
        switch stage {
        case .candidate: false
        case .refused(_, let wasPicked): wasPicked
        case .picked, .asking, .agreed, .exchanging, .finished: true
        }
    }

    var transfer: Transfer? {
        switch stage {
        case .exchanging(let transfer), .finished(let transfer): transfer
        case .candidate, .picked, .asking, .agreed, .refused: nil
        }
    }

    var key: String? {
        switch partner {
        case .unseen: nil
        case .linked(let key), .greeted(let key, _): key
        }
    }

    var said: Said? { if case .greeted(_, let said) = partner { said } else { nil } }
    var refusal: NoMatchReason? { if case .refused(let reason, _) = stage { reason } else { nil } }
    /// When the user's time to answer the code runs out.
    var answerDue: Double? { if case .asking(_, let until) = stage { until } else { nil } }

    var prompt: Prompt? {
        switch stage {
        case .asking(let code, _): Prompt(peer: name.peer, code: code, needsAnswer: true)
        case .agreed(let code?, _): Prompt(peer: name.peer, code: code, needsAnswer: false)
        default: nil
        }
    }

    /// Whether it is the network's fault that the two motions weren't compared.
    func wasTooSlowToCompare(at now: Double) -> Bool {
        switch motion?.verdict {
        case .together, .apart: return false
        case .late: return true
        case .unheard, nil:
            guard let helloAt = said?.helloAt ?? (isLive ? now : nil) else { return refusal == .unreachable }
            return helloAt - madeAt > Timing.slowLink || refusal == .unreachable
        }
    }

    mutating func pick(_ context: Context) {
        switch stage {
        case .candidate:
            // In a group everyone dials everyone at once, which a busy device may take long to get through.
            let isPatient = key != nil || context.settings.mode == .group
            stage = .picked(
                until: context.now + (isPatient ? Timing.resume : Timing.firstLink + context.settings.dialDelay))
        case .refused(let reason, _):
            // It stays refused, and its reason is the one to tell the user.
            stage = .refused(reason, wasPicked: true)
        case .picked, .asking, .agreed, .exchanging, .finished:
            break
        }
    }

    mutating func answer(accept: Bool, _ context: inout Context) {
        guard case .asking(let code, let until) = stage else { return }
        if accept { stage = .agreed(code: code, until: until) } else { end(.declined, &context) }
    }

    /// Gives up, and tells the peer if it can.
    mutating func end(_ reason: NoMatchReason, tellingPeer: Bool = true, _ context: inout Context) {
        guard isLive else { return }
        guard transfer == nil else { return withTransfer { $0.giveUp() } }
        stage = .refused(reason, wasPicked: wasPicked)
        guard tellingPeer else { return }
        for link in transcripts.links { transcripts.send(.noMatch(reason), on: link, &context) }
    }

    mutating func linkClosed(_ link: LinkInfo, at now: Double) {
        guard link.peer == name.peer else { return }
        transcripts.forget(link.id)
        dialer.retry(at: now)
    }

    /// A pairing that is under way dials by itself, but a finished one can't know that its last word was lost.
    mutating func callBack(_ context: inout Context) {
        if case .finished = stage { dialer.dial(&context) }
    }

    mutating func withTransfer(_ change: (inout Transfer) -> Void) {
        guard case .exchanging(var transfer) = stage else { return }
        change(&transfer)
        stage = .exchanging(transfer)
    }
}
