import PeerLinks
import ShakeSystem

/// A stream of bytes to one peer, made of numbered chunks that may be repeated or come out of order.
///
/// Chunks are lost only when a connection or a bridge breaks. That ends the pipe, and whoever needs it dials again.
@EventLoop
package final class BrokerPipe: BytePipe {
    /// How many chunks may be on their way, or waiting to be read, in each direction.
    package nonisolated static let window: UInt64 = 8

    package let origin: String
    package var isReading = true { didSet { if isReading, !oldValue { deliverSoon() } } }

    private let id: UInt64
    private let isDialer: Bool
    private let gapTimeout: Double
    private let send: @EventLoop (Chunk) -> Void
    /// Nil once the pipe has ended.
    private var onEnd: (@EventLoop () -> Void)?
    private var onEvent: (@EventLoop (PipeEvent) -> Void)?

    private var sent: UInt64 = 0
    private var takenByPeer: UInt64 = 0
    private var isBlocked = false
    private var taken: UInt64 = 0
    private var lastAcknowledged: UInt64 = 0
    private var waiting: [UInt64: Chunk] = [:]
    private var openingTimer: LoopTimer?
    private var gapTimer: LoopTimer?

    /// `gapTimeout` is how long a chunk may be missing after a later one has come.
    package init(
        id: UInt64, origin: String, isDialer: Bool, gapTimeout: Double = 2,
        send: @escaping @EventLoop (Chunk) -> Void, onEnd: @escaping @EventLoop () -> Void
    ) {
        self.id = id
        self.origin = origin
        self.isDialer = isDialer
        self.gapTimeout = gapTimeout
        self.send = send
        self.onEnd = onEnd
    }

    package func start(onEvent: @escaping @EventLoop (PipeEvent) -> Void) {
        self.onEvent = onEvent
        deliverSoon()
    }

    package func write(_ bytes: UnsafeRawBufferPointer) -> Int {
        var count = 0
        while onEnd != nil, count < bytes.count, sent - takenByPeer < Self.window {
            let piece = Array(bytes[count...].prefix(Chunk.sizeLimit))
            let chunk = nextChunk(isDialer && sent == 0 ? .open : .data, bytes: piece)
            if chunk.kind == .open { sendUntilAnswered(chunk) } else { send(chunk) }
            count += piece.count
        }
        isBlocked = count < bytes.count
        return count
    }

    package func close() {
        if onEnd != nil, sent > 0 || !isDialer { send(nextChunk(.end)) }
        release()
    }

    package func receive(_ chunk: Chunk) {
        guard onEnd != nil, chunk.taken <= sent else { return }
        openingTimer = nil
        takenByPeer = max(takenByPeer, chunk.taken)
        // An end is sent even when the window is full, hence the one number more.
        if chunk.kind != .receipt, chunk.number >= taken, chunk.number - taken <= Self.window,
            waiting[chunk.number] == nil
        {
            waiting[chunk.number] = chunk
        }
        deliver()
        if isBlocked, sent - takenByPeer < Self.window {
            isBlocked = false
            onEvent?(.writable)
        }
    }

    /// Ends the pipe without telling the peer.
    func end(problem: String?) {
        let onEvent = onEvent
        release()
        onEvent?(.ended(problem: problem))
    }

    private func nextChunk(_ kind: Chunk.Kind, bytes: [UInt8] = []) -> Chunk {
        defer { if kind != .receipt { sent += 1 } }
        lastAcknowledged = taken
        return Chunk(kind, pipe: id, number: sent, taken: taken, bytes: bytes)
    }

    /// After the broker restarts, the peer may be back a little later than we are.
    private func sendUntilAnswered(_ chunk: Chunk) {
        send(chunk)
        openingTimer = LoopTimer(after: gapTimeout / 2) { [weak self] in self?.sendUntilAnswered(chunk) }
    }

    private func deliverSoon() {
        if !waiting.isEmpty { EventLoop.post { self.deliver() } }
    }

    private func deliver() {
        while isReading, let onEvent, let chunk = waiting.removeValue(forKey: taken) {
            guard chunk.kind != .end else { return end(problem: nil) }
            taken += 1
            gapTimer = nil
            chunk.bytes.withUnsafeBytes { onEvent(.received($0)) }
        }
        guard onEnd != nil else { return }
        if taken - lastAcknowledged >= Self.window / 2 { send(nextChunk(.receipt)) }
        if waiting.isEmpty || waiting[taken] != nil {
            gapTimer = nil
        } else if gapTimer == nil {
            gapTimer = LoopTimer(after: gapTimeout) { [weak self] in self?.giveUp() }
        }
    }

    private func giveUp() {
        send(nextChunk(.end))
        end(problem: "the broker lost a message")
    }

    private func release() {
        let onEnd = onEnd
        self.onEnd = nil
        onEvent = nil
        openingTimer = nil
        gapTimer = nil
        waiting = [:]
        onEnd?()
    }
}
