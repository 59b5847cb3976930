import FoundationEssentials
import PeerLinks
import ShakeSystem

/// The link of one stream or resource: bytes one way, with back pressure, and a receipt the other.
@EventLoop
final class Channel {
    /// The reader stops taking from the link when this much is unread.
    private static let bufferLimit = 1 << 20

    nonisolated let peer: Peer
    nonisolated let offer: Offer
    let isSender: Bool
    /// Called once, when it holds neither a link nor unread bytes.
    var onRelease: (@EventLoop () -> Void)?

    private let changed = Condition()
    private var link: Link?
    private var failure: NearbyError?
    private var doom: LoopTimer?
    private var isAccepted = false
    /// Whether the end of the bytes has been sent or has come.
    private var hasEnded = false
    private var hasReceipt = false
    private var unread: [Frame] = []
    private var unreadCost = 0

    init(_ offer: Offer, peer: Peer, isSender: Bool) {
        (self.offer, self.peer, self.isSender) = (offer, peer, isSender)
    }

    func attach(_ link: Link) {
        guard failure == nil else { return link.close() }
        self.link = link
        link.onDrained = { self.changed.signal() }
        link.listen {
            self.receive($0)
        } onClose: {
            self.fail($0)
        }
        if isSender { link.send(Frame(.offer, json: offer)) }
    }

    /// Ends it. Bytes that have come stay to be read, unless this side is the one that refuses.
    func fail(_ error: NearbyError, telling refusal: Refusal? = nil) {
        if let refusal {
            link?.refuse(refusal)
            if !isSender, !unread.isEmpty { (unread, hasEnded, failure) = ([], false, error) }
        }
        failure = failure ?? error
        link?.close()
        link = nil
        changed.signal()
        releaseIfDone()
    }

    func fail(_ error: NearbyError, after seconds: Double) {
        doom = doom ?? LoopTimer(after: seconds) { [weak self] in self?.fail(error) }
    }

    func cancel() {
        fail(.cancelled, telling: isAccepted || isSender ? .cancelled : .declined)
    }

    // MARK: Sending

    func waitUntilAccepted() async throws(NearbyError) {
        try await wait { isAccepted }
    }

    func write(_ frame: Frame) async throws(NearbyError) {
        try await wait { failure == nil && !Task.isCancelled && link?.queuedBytes ?? 0 < Frame.bodyLimit }
        guard !hasEnded else { throw .invalidArgument("Cannot write to a stream that is finished.") }
        link?.send(frame)
    }

    func finish() async throws(NearbyError) {
        if !hasEnded { link?.send(Frame(.end)) }
        hasEnded = true
        try await wait { hasReceipt }
    }

    // MARK: Receiving

    func accept() throws(NearbyError) {
        if let failure { throw failure }
        guard !isAccepted else { throw .invalidArgument("Cannot save a resource twice.") }
        isAccepted = true
        link?.send(Frame(.accept))
    }

    func decline() {
        if !isAccepted { cancel() }
    }

    /// All the frames of data that have come; none at the end.
    func read() async throws(NearbyError) -> [Frame] {
        try await wait { !Task.isCancelled && (!unread.isEmpty || hasEnded) }
        let frames = unread
        (unread, unreadCost) = ([], 0)
        link?.isReadingPaused = false
        releaseIfDone()
        return frames
    }

    func sendReceipt() {
        link?.send(Frame(.receipt))
        fail(.cancelled)
    }

    /// Throws if the channel fails first. A task that is cancelled takes the channel with it.
    private func wait(until isMet: () -> Bool) async throws(NearbyError) {
        do {
            try await changed.wait { isMet() || failure != nil }
        } catch {
            cancel()
            throw error
        }
        if !isMet(), let failure { throw Task.isCancelled ? .cancelled : failure }
    }

    private func receive(_ frame: Frame) {
        switch frame.kind {
        case .refuse:
            fail(Refusal(frame).error)
        case .accept where isSender:
            isAccepted = true
        case .receipt where isSender && hasEnded:
            hasReceipt = true
            fail(.invalidArgument("Cannot write to a stream that is finished."))
        case .data where !isSender && isAccepted && !hasEnded:
            guard !frame.body.isEmpty else { return }
            unread.append(frame)
            unreadCost += frame.bytes.count + 64
            link?.isReadingPaused = unreadCost >= Self.bufferLimit
        case .end where !isSender && isAccepted:
            hasEnded = true
            // A resource's receipt waits for the disk.
            if offer.size == nil { sendReceipt() }
        case nil:
            break
        default:
            fail(.brokeProtocol)
        }
        changed.signal()
    }

    private func releaseIfDone() {
        guard failure != nil, unread.isEmpty, let onRelease else { return }
        self.onRelease = nil
        onRelease()
    }
}
