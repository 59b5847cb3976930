/// The conversation between one shake of ours and one of a peer's. It belongs to both keys and both shakes, not to a
/// link: any new link between the same keys takes it up again, and a repeated message changes nothing.
struct Pairing {
    enum Stage {
        /// Our rule hasn't picked this peer.
        case candidate
        /// It has. If either user must confirm, `code` is what both are shown.
        case picked(code: String?)
        /// We say `matched`.
        case agreed
        /// Both have said `matched`.
        case exchanging(Transfer)
        /// Kept so that a peer that missed our last word can ask again.
        case finished(Transfer)
        case refused(NoMatchReason)
    }

    /// What has passed on one link.
    struct Channel {
        var heardHello = false
        var sent: Set<String> = []
    }

    let name: PeerShake
    let ownShake: String
    let nonce: [UInt8]
    /// Whether the two shakes started close enough for their motion to be compared.
    var comparesMotion = false
    var motion = MotionProof()
    var stage = Stage.candidate
    /// Fixed by the first link.
    var key: String?
    var hello: Frame.Hello?
    var peerNonce: [UInt8]?
    var peerAgreed = false
    var channels: [Int: Channel] = [:]
    /// When to give up. There is none until our rule picks this peer.
    var deadline = Double.infinity
    var dialer: Dialer

    init(_ name: PeerShake, ownShake: String, _ context: Context) {
        self.name = name
        self.ownShake = ownShake
        nonce = context.commitments.randomToken()
        dialer = Dialer(peer: name.peer, context)
    }

    var isLive: Bool {
        switch stage {
        case .candidate, .picked, .agreed, .exchanging: true
        case .finished, .refused: false
        }
    }

    var transfer: Transfer? {
        switch stage {
        case .exchanging(let transfer), .finished(let transfer): transfer
        case .candidate, .picked, .agreed, .refused: nil
        }
    }

    var refusal: NoMatchReason? { if case .refused(let reason) = stage { reason } else { nil } }
    var wasPicked: Bool { deadline.isFinite }
    var awaitsAnswer: Bool { if case .picked(.some) = stage { true } else { false } }

    mutating func pick(at now: Double) {
        guard !wasPicked else { return }
        // A peer that has refused already stays refused, and its reason is the one to tell the user.
        if case .candidate = stage { stage = .picked(code: nil) }
        deadline = now + (key == nil ? Timing.firstLink : Timing.resume)
    }

    mutating func answer(accept: Bool, _ context: inout Context) {
        if accept { stage = .agreed } else { end(.declined, &context) }
    }

    /// Gives up, and tells the peer if it can.
    mutating func end(_ reason: NoMatchReason, tellingPeer: Bool = true, _ context: inout Context) {
        guard isLive else { return }
        guard transfer == nil else {
            deadline = context.now
            return
        }
        stage = .refused(reason)
        guard tellingPeer else { return }
        for link in channels.keys.sorted() { send(.noMatch(reason), on: link, &context) }
    }

    mutating func storeFinished(request: Int, failure: StoreFailure?) {
        withTransfer { $0.storeFinished(request: request, failure: failure) }
    }

    mutating func linkClosed(_ link: LinkInfo, at now: Double) {
        guard link.peer == name.peer else { return }
        channels[link.id] = nil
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

    /// Sends a message, unless that link has had it already.
    mutating func send(_ body: Frame.Body, on link: Int, _ context: inout Context) {
        guard channels[link, default: Channel()].sent.insert(body.type).inserted else { return }
        context.send(Frame(shake: ownShake, to: name.shake, body), on: link)
    }
}

/// When to dial one peer. Either end may be the only one that can, so both do, the lower run id first.
struct Dialer {
    private let peer: String
    private let stagger: Double
    private var next: Double
    private var failures = 0

    init(peer: String, _ context: Context) {
        self.peer = peer
        stagger = context.settings.runID < peer ? 0 : Timing.dialStagger
        next = context.now + stagger
    }

    mutating func retry(at now: Double) {
        failures += 1
        next = now + stagger + min(1, 0.1 * Double(failures))
    }

    /// Returns whether it was time to.
    @discardableResult
    mutating func dial(notBefore time: Double = -.infinity, _ context: inout Context) -> Bool {
        guard context.reached(max(next, time + stagger)) else { return false }
        context.effects.append(.dial(peer: peer))
        next = context.now + Timing.dialAnswer
        context.wake(at: next)
        return true
    }
}
