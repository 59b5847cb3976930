/// The two payloads on their way, once both devices have said `matched`.
///
/// It gives up on silence and not on size, so the largest payload crosses the slowest link.
struct Transfer {
    /// Progress is told in this many steps.
    private static let progressSteps = 20.0

    private let peer: String
    private let start: Double
    private var outgoing: Outgoing
    private var incoming: Incoming
    /// When the peer last brought the exchange forward. Nil once we have given up.
    private var lastLife: Double?
    /// From 0 to 1, once the transfer has turned out to be slow.
    private(set) var progress: Double?

    init(with peer: String, key: String, giving disclosure: Disclosure, _ context: Context) {
        self.peer = peer
        start = context.now
        outgoing = Outgoing(disclosure.payload)
        incoming = .awaited(key: key, inReturnFor: disclosure.name)
        lastLife = context.now
    }

    var gave: Bool { if case .stored = outgoing { true } else { false } }
    var got: Bool { if case .stored = incoming { true } else { false } }
    /// Whether both directions have had their answer.
    var isAnswered: Bool { outgoing.isAnswered && incoming.isAnswered }
    /// What has gone wrong, if the transfer ends now.
    var failures: [ExchangeFailure] { [outgoing.failure, incoming.failure].compactMap { $0 } }

    /// What the peer may still lack, given how far our payload has been sent on one link.
    func messages(sent: inout Int) -> [Frame.Body] {
        outgoing.messages(sent: &sent) + (incoming.answer.map { [$0] } ?? [])
    }

    mutating func receive(_ body: Frame.Body, _ context: inout Context) throws(WireError) {
        let before = bytes.moved
        let wasAnswered = outgoing.isAnswered
        switch body {
        case .payload(let size):
            guard case .awaited = incoming else { return }
            incoming.begin(size, from: peer, &context)
            noteLife(at: context.now)
        case .part(let offset, let bytes): try incoming.add(bytes, at: offset, &context)
        case .progress(let count): outgoing.acknowledge(count)
        case .receipt: outgoing.answer(isStored: true)
        case .storeFailed: outgoing.answer(isStored: false)
        default: return
        }
        if bytes.moved > before { noteLife(at: context.now) }
        guard outgoing.isAnswered, !wasAnswered else { return }
        context.report(gave ? .state(peer: peer, .sent) : .failed(.peerCouldNotStore, peer: peer))
        if body == .storeFailed(.diskFull) { context.report(.peerDiskIsFull) }
    }

    private mutating func noteLife(at now: Double) {
        if lastLife != nil { lastLife = now }
    }

    mutating func giveUp() {
        lastLife = nil
    }

    mutating func storeFinished(request: Int, failure: StoreFailure?, _ context: inout Context) {
        guard case .storing(request, _) = incoming else { return }
        incoming.finishStoring(failure: failure)
        if failure != nil { context.report(.failed(.notStored, peer: peer)) }
    }

    /// Does what has become due, and returns whether the transfer is over.
    mutating func advance(_ context: inout Context) -> Bool {
        if case .storing = incoming { return false }
        let isOver = isAnswered || context.reached(deadline(context))
        guard isOver else {
            reportIfSlow(&context)
            return false
        }
        incoming.storeText(&context)
        reportEnd(&context)
        return true
    }

    /// On a fast link the attachment is here in time, which spares the disk a commit and the user a meter.
    mutating func reportIfSlow(_ context: inout Context) {
        guard bytes.total > Wire.partBytes, context.reached(start + Timing.slowTransfer) else { return }
        incoming.storeText(&context)
        reportProgress(&context)
    }

    private func deadline(_ context: Context) -> Double {
        guard let lastLife else { return context.now }
        // Other exchanges excuse a peer's silence only for as long as they are not silent too.
        let excused = min(context.slack, max(0, context.lastHeard - lastLife))
        // The second bound is against a peer that drips.
        return min(lastLife + excused + context.seconds(of: .progress), start + Timing.longestTransfer)
    }

    private var bytes: (moved: Int, total: Int) {
        (outgoing.bytes.moved + incoming.bytes.moved, outgoing.bytes.total + incoming.bytes.total)
    }

    private mutating func reportProgress(_ context: inout Context) {
        let steps = (Self.progressSteps * Double(bytes.moved) / Double(bytes.total)).rounded(.down)
        let fraction = steps / Self.progressSteps
        if let progress, fraction <= progress { return }
        progress = fraction
        context.report(.progress(peer: peer, fraction: fraction))
    }

    /// Tells the user how it ended, and what is missing if it was cut short.
    private func reportEnd(_ context: inout Context) {
        if let failure = outgoing.failure, !outgoing.isAnswered { context.report(.failed(failure, peer: peer)) }
        if let failure = incoming.failure, !incoming.isAnswered { context.report(.failed(failure, peer: peer)) }
        let complete = failures.isEmpty
        if !complete && !gave { context.report(.state(peer: peer, .notShaking)) }
        context.report(.exchangeFinished(peer: peer, gave: gave, got: got, complete: complete))
    }
}
