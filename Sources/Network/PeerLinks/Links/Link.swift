import ShakeSystem

/// Frames to and from one peer, over mutual TLS 1.3. No callback is ever made from inside a call to the link.
@EventLoop
package final class Link {
    private enum Phase {
        case open
        /// We have closed it, and are sending what was queued.
        case flushing
        /// All is sent. Closing a socket that has unread input resets it, so the peer gets to hang up first.
        case lingering
        case ended(LinkError?)
    }

    private static var lastID = 0
    /// How long a closing link may go without progress.
    private static let flushPatience = 30.0
    private static let lingerTime = 5.0

    /// Unique in this process.
    package let id: Int
    /// What the peer calls itself. Only `fingerprint` is proved.
    package let peer: RunID
    /// Hexadecimal SHA-256 of the peer's public key.
    package let fingerprint: String
    package let isDialer: Bool

    /// Frames wait until this is set.
    package var onFrame: (@EventLoop ([UInt8]) -> Void)? { didSet { advanceSoon() } }
    /// Called once, however the link ends, `close()` included; with nil if it ended in good order.
    package var onClose: (@EventLoop (LinkError?) -> Void)? { didSet { advanceSoon() } }
    /// Called when bytes that had to wait have left the queue, whether or not it is empty now.
    package var onProgress: (@EventLoop () -> Void)?
    /// While true, no frame is delivered and the peer is slowed down.
    package var isReadingPaused = false { didSet { if isReadingPaused != oldValue { advanceSoon() } } }
    /// Past this many queued bytes the link fails. A sender of bulk data paces itself by `onProgress`.
    package var queueLimit: Int

    /// Tells the switchboard, which keeps the link alive until then.
    var onEnd: (@EventLoop (LinkError?) -> Void)?

    private let channel: SecureChannel
    private let frameLimit: Int
    private var phase = Phase.open
    private var lastProgress = Clocks.monotonic
    private var isAdvanceDue = false
    private var timer: LoopTimer?

    init(over channel: SecureChannel, to peer: RunID, isDialer: Bool, limit: Int) {
        Self.lastID += 1
        id = Self.lastID
        self.channel = channel
        self.peer = peer
        self.isDialer = isDialer
        fingerprint = channel.session.peerFingerprint
        frameLimit = limit
        queueLimit = max(4 * limit, 4 << 20)
        channel.onChange = { [weak self] in self?.advance() }
        advanceSoon()
    }

    /// Bytes that were sent here and that the pipe has not taken yet.
    package var queuedBytes: Int { channel.queuedBytes }
    /// The peer's certificate, in DER.
    package var peerCertificate: [UInt8] { channel.session.peerCertificate }
    /// The pipe underneath, for its addresses. Only the link may read, write or close it.
    package var pipe: any BytePipe { channel.pipe }
    var lastActivity: Double { max(channel.lastSent, channel.lastReceived) }

    /// Bytes that both ends of this link, and nobody else, derive alike (RFC 8446, section 7.5).
    package func exportedSecret(label: String, count: Int) -> [UInt8] {
        channel.session.exportedSecret(label: label, count: count)
    }

    /// Queues a frame. Does nothing on a closed link.
    package func send(_ frame: [UInt8]) {
        guard case .open = phase else { return }
        do throws(LinkError) {
            guard frame.count <= frameLimit else { throw .oversized(bytes: frame.count, limit: frameLimit) }
            guard queuedBytes + frame.count <= queueLimit else { throw .notReading }
            channel.writer.append(frame)
            try channel.flush()
        } catch {
            abort(error)
        }
    }

    /// Sends what is queued and then ends the link. No more frames are delivered.
    package func close() {
        guard case .open = phase else { return }
        phase = .flushing
        channel.pipe.isReading = true
        timer = LoopTimer(after: Self.flushPatience) { [weak self] in self?.closingTimeIsUp() }
        advanceSoon()
    }

    /// Ends the link at once, dropping what is queued.
    package func abort(_ error: LinkError = .cutShort) {
        end(error)
        advanceSoon()
    }

    private func advanceSoon() {
        guard !isAdvanceDue else { return }
        isAdvanceDue = true
        EventLoop.post {
            self.isAdvanceDue = false
            self.advance()
        }
    }

    private func advance() {
        do throws(LinkError) {
            if case .open = phase { try exchangeFrames() }
            if case .flushing = phase { try finishSending() }
            if case .lingering = phase {
                try discardFrames()
                try channel.flush()
                // If both ends close at once, neither hangs up first.
                if channel.ending != nil || channel.session.peerHasClosed && queuedBytes == 0 { end(nil) }
            }
        } catch {
            end(error)
        }
        guard case .ended(let error) = phase else { return }
        // The callbacks usually hold whoever holds the link.
        let onEnd = onEnd
        let onClose = onClose
        self.onEnd = nil
        onProgress = nil
        if onFrame != nil { onFrame = nil }
        if onClose != nil { self.onClose = nil }
        onEnd?(error)
        onClose?(error)
    }

    private func exchangeFrames() throws(LinkError) {
        while case .open = phase, !isReadingPaused, let onFrame {
            if let frame = try channel.nextFrame(limit: frameLimit) {
                onFrame(frame)
            } else if channel.session.peerHasClosed {
                channel.writer = FrameWriter()
                channel.session.sendClose()
                try channel.flush()
                end(channel.isBetweenFrames ? nil : .cutShort)
            } else if let ending = channel.ending {
                throw ending
            } else {
                break
            }
        }
        guard case .open = phase else { return }
        channel.pipe.isReading = !isReadingPaused && onFrame != nil
        try channel.flush()
        // TLS itself answers some records, so a peer that never reads could fill the queue without our help.
        guard queuedBytes <= queueLimit + frameLimit else { throw .notReading }
        if channel.lastSent > lastProgress {
            lastProgress = channel.lastSent
            onProgress?()
        }
    }

    private func discardFrames() throws(LinkError) {
        while try channel.nextFrame(limit: frameLimit) != nil {}
    }

    private func finishSending() throws(LinkError) {
        try discardFrames()
        try channel.flush()
        if queuedBytes == 0 {
            channel.session.sendClose()
            phase = .lingering
            timer?.fire(after: Self.lingerTime)
        } else if let ending = channel.ending {
            throw ending
        }
    }

    private func closingTimeIsUp() {
        let deadline = channel.lastSent + Self.flushPatience
        if queuedBytes > 0, deadline > Clocks.monotonic {
            timer?.fire(at: deadline)
            return
        }
        end(queuedBytes > 0 ? .notReading : nil)
        advance()
    }

    private func end(_ error: LinkError?) {
        if case .ended = phase { return }
        phase = .ended(error)
        timer = nil
        channel.close()
    }
}
