import FoundationEssentials
import PeerLinks
import ShakeSystem

/// The link of one stream or resource: bytes one way, with back pressure, and a receipt the other.
@EventLoop
final class Transfer {
    private enum Stage {
        case offered
        case flowing
        /// The end of the bytes has been sent or has come, and the receipt is due.
        case whole
        case done
        case failed(NearbyError, wasAccepted: Bool)
    }

    /// The reader stops taking from the link when this much is unread.
    private static let bufferLimit = 1 << 20

    nonisolated let peer: Peer
    nonisolated let offer: Offer
    let isSender: Bool
    /// Called once, when it holds neither a link nor unread bytes.
    var onRelease: (@EventLoop () -> Void)?

    private let changed = Condition()
    private var stage = Stage.offered
    private var link: Link?
    private var failureTimer: LoopTimer?
    private var unread: [Packet] = []
    private var unreadCost = 0

    init(_ offer: Offer, peer: Peer, isSender: Bool) {
        self.offer = offer
        self.peer = peer
        self.isSender = isSender
    }

    private var isAccepted: Bool {
        switch stage {
        case .offered: false
        case .flowing, .whole, .done: true
        case .failed(_, let wasAccepted): wasAccepted
        }
    }

    private var isWhole: Bool { if case .whole = stage { true } else { isDone } }
    private var isDone: Bool { if case .done = stage { true } else { false } }
    private var failure: NearbyError? { if case .failed(let error, _) = stage { error } else { nil } }
    private var isOver: Bool { isDone || failure != nil }

    func attach(_ link: Link) {
        guard !isOver else { return link.close() }
        self.link = link
        link.onProgress = { self.changed.signal() }
        link.listen {
            self.receive($0)
        } onClose: {
            self.fail($0)
        }
        if isSender { link.send(Packet(.offer, json: offer)) }
    }

    /// Ends it. Bytes that have come stay to be read, unless this side is the one that refuses.
    func fail(_ error: NearbyError, telling refusal: Refusal? = nil) {
        if let refusal { link?.refuse(refusal) }
        if refusal != nil, !unread.isEmpty {
            unread = []
        } else if isOver {
            return
        } else if isWhole, !isSender {
            return close(as: .done)
        }
        close(as: .failed(error, wasAccepted: isAccepted))
    }

    func fail(_ error: NearbyError, after seconds: Double) {
        failureTimer = failureTimer ?? LoopTimer(after: seconds) { [weak self] in self?.fail(error) }
    }

    func cancel() {
        fail(.cancelled, telling: isAccepted || isSender ? .cancelled : .declined)
    }

    // MARK: Sending

    func waitUntilAccepted() async throws(NearbyError) {
        try await wait { isAccepted }
    }

    func write(_ packet: Packet) async throws(NearbyError) {
        try await wait { failure == nil && !Task.isCancelled && link?.queuedBytes ?? 0 < Packet.bodyLimit }
        guard !isWhole else { throw .invalidArgument("Cannot write to a stream that is finished.") }
        link?.send(packet)
    }

    func finish() async throws(NearbyError) {
        if case .flowing = stage {
            link?.send(Packet(.end))
            stage = .whole
        }
        try await wait { isDone }
    }

    // MARK: Receiving

    func accept() throws(NearbyError) {
        if let failure { throw failure }
        guard !isAccepted else { throw .invalidArgument("Cannot save a resource twice.") }
        stage = .flowing
        link?.send(Packet(.accept))
    }

    func decline() {
        if !isAccepted { cancel() }
    }

    /// All the packets of data that have come; none at the end.
    func read() async throws(NearbyError) -> [Packet] {
        try await wait { !Task.isCancelled && (!unread.isEmpty || isWhole) }
        let packets = unread
        unread = []
        unreadCost = 0
        link?.isReadingPaused = false
        releaseIfDone()
        return packets
    }

    func sendReceipt() {
        link?.send(Packet(.receipt))
        close(as: .done)
    }

    /// Throws if the transfer fails first. A task that is cancelled takes the transfer with it.
    private func wait(until isMet: () -> Bool) async throws(NearbyError) {
        do {
            try await changed.wait { isMet() || isOver }
        } catch {
            cancel()
            throw error
        }
        if !isMet() { throw Task.isCancelled ? .cancelled : failure ?? .cancelled }
    }

    private func receive(_ packet: Packet) {
        switch (packet.kind, stage) {
        case (.refuse, _):
            fail(Refusal(packet).error)
        case (.accept, .offered) where isSender:
            stage = .flowing
        case (.receipt, .whole) where isSender:
            close(as: .done)
        case (.data, .flowing) where !isSender:
            guard !packet.body.isEmpty else { return }
            unread.append(packet)
            unreadCost += packet.bytes.count + 64
            link?.isReadingPaused = unreadCost >= Self.bufferLimit
        case (.end, .flowing) where !isSender:
            stage = .whole
            // A resource's receipt waits for the disk.
            if offer.size == nil { sendReceipt() }
        case (nil, _):
            break
        default:
            fail(.brokeProtocol)
        }
        changed.signal()
    }

    private func close(as last: Stage) {
        stage = last
        link?.close()
        link = nil
        changed.signal()
        releaseIfDone()
    }

    private func releaseIfDone() {
        guard isOver, unread.isEmpty, let onRelease else { return }
        self.onRelease = nil
        onRelease()
    }
}
