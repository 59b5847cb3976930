/// Frames that wait to be encrypted. On the wire each is a four-byte big-endian length and then its bytes.
struct FrameWriter {
    private static let recordSize = 16384
    /// Encrypting this much at a time makes for few system calls, and still fits in the processor's cache.
    private static let batchSize = 8 * recordSize

    private var frames: [[UInt8]] = []
    private var next = 0
    /// How much of the next frame is encrypted, or nil if not even its length is.
    private var offset: Int?
    private(set) var queuedBytes = 0

    var isEmpty: Bool { next == frames.count }

    mutating func append(_ frame: [UInt8]) {
        frames.append(frame)
        queuedBytes += 4 + frame.count
    }

    mutating func encryptBatch(with session: TLSSession) throws(LinkError) {
        let goal = queuedBytes - Self.batchSize
        while !isEmpty, queuedBytes > goal {
            let frame = frames[next]
            let end: Int
            if let offset {
                end = min(frame.count, offset + Self.batchSize)
                try write(frame, offset..<end, with: session)
            } else {
                // The length shares a record with the start of the frame; the rest is encrypted where it lies.
                end = min(frame.count, Self.recordSize - 4)
                let record = UInt32(frame.count).bigEndianBytes + frame[..<end]
                try write(record, record.indices, with: session)
            }
            offset = end < frame.count ? end : nil
            if offset == nil { dropFirst() }
        }
    }

    private mutating func write(_ bytes: [UInt8], _ range: Range<Int>, with session: TLSSession) throws(LinkError) {
        try bytes.withUnsafeBufferPointer { buffer in
            let part = UnsafeRawBufferPointer(rebasing: UnsafeRawBufferPointer(buffer)[range])
            return Result { () throws(LinkError) in try session.write(part) }
        }.get()
        queuedBytes -= range.count
    }

    private mutating func dropFirst() {
        frames[next] = []
        next += 1
        guard next * 2 >= frames.count else { return }
        frames.removeFirst(next)
        next = 0
    }
}

/// Decrypts straight into the frame that is arriving.
struct FrameReader {
    private var buffer: [UInt8] = [0, 0, 0, 0]
    private var filled = 0
    private var isReadingLength = true

    var isBetweenFrames: Bool { isReadingLength && filled == 0 }

    /// The next whole frame, or nil until it is there. An oversized one is refused by its length alone.
    mutating func next(from session: TLSSession, limit: Int) throws(LinkError) -> [UInt8]? {
        if isReadingLength {
            guard try fill(from: session) else { return nil }
            let length = Int(clamping: UInt32(bigEndian: buffer, at: 0))
            guard length <= limit else { throw .oversized(bytes: length, limit: limit) }
            // Left untouched, the pages cost nothing until the peer really sends the bytes.
            buffer = [UInt8](unsafeUninitializedCapacity: length) { _, count in count = length }
            filled = 0
            isReadingLength = false
        }
        guard try fill(from: session) else { return nil }
        defer { self = FrameReader() }
        return buffer
    }

    private mutating func fill(from session: TLSSession) throws(LinkError) -> Bool {
        let start = filled
        filled += try buffer.withUnsafeMutableBufferPointer { buffer in
            let rest = UnsafeMutableRawBufferPointer(rebasing: UnsafeMutableRawBufferPointer(buffer)[start...])
            return Result { () throws(LinkError) in try session.read(into: rest) }
        }.get()
        return filled == buffer.count
    }
}

/// The first frame in each direction. Later versions may add bytes at the end.
struct LinkGreeting: Equatable {
    static let sizeLimit = 256
    private static let version: UInt8 = 1

    let sender: RunID
    /// Nil for whoever answers.
    let recipient: RunID?

    var bytes: [UInt8] { [Self.version] + sender.number.bigEndianBytes + (recipient?.number ?? 0).bigEndianBytes }
}

extension LinkGreeting {
    init(_ bytes: [UInt8]) throws(LinkError) {
        guard bytes.count >= 17, let sender = RunID(number: UInt64(bigEndian: bytes, at: 1)) else {
            throw .garbled("no greeting")
        }
        guard bytes[0] == Self.version else { throw .otherProtocol }
        self.init(sender: sender, recipient: RunID(number: UInt64(bigEndian: bytes, at: 9)))
    }
}
