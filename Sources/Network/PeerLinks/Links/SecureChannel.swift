import ShakeSystem

/// Moves frames through TLS and a pipe. A `Handshake` drives it first, and then a `Link`.
@EventLoop
final class SecureChannel {
    let pipe: any BytePipe
    let session: TLSSession
    var writer = FrameWriter()
    /// Called when bytes have come, the pipe takes more, or it has ended.
    var onChange: (@EventLoop () -> Void)?

    private(set) var hasReceived = false
    private(set) var lastSent = Clocks.monotonic
    private(set) var lastReceived = Clocks.monotonic
    /// Set once the pipe has ended. Frames that came before may still wait to be read.
    private(set) var ending: LinkError?
    private var reader = FrameReader()
    private var isBlocked = false

    init(pipe: any BytePipe, session: TLSSession) {
        self.pipe = pipe
        self.session = session
        pipe.start { [weak self] event in self?.handle(event) }
    }

    var queuedBytes: Int { writer.queuedBytes + session.unsentCiphertext.count }
    var isBetweenFrames: Bool { reader.isBetweenFrames }

    func nextFrame(limit: Int) throws(LinkError) -> [UInt8]? {
        try reader.next(from: session, limit: limit)
    }

    /// Sends until nothing is left or the pipe is full.
    func flush() throws(LinkError) {
        while !isBlocked, ending == nil {
            if session.unsentCiphertext.isEmpty { try writer.encryptBatch(with: session) }
            let ciphertext = session.unsentCiphertext
            if ciphertext.isEmpty { return }
            let count = pipe.write(ciphertext)
            isBlocked = count < ciphertext.count
            session.markSent(count)
            if count > 0 { lastSent = Clocks.monotonic }
        }
    }

    func close() {
        onChange = nil
        ending = ending ?? .cutShort
        writer = FrameWriter()
        pipe.close()
    }

    private func handle(_ event: PipeEvent) {
        switch event {
        case .received(let bytes):
            hasReceived = true
            lastReceived = Clocks.monotonic
            session.receive(ciphertext: bytes)
        case .writable:
            isBlocked = false
        case .ended(let problem):
            ending = problem.map(LinkError.broken) ?? .cutShort
        }
        onChange?()
    }
}
