import FoundationEssentials

/// The peer's payload on its way to our inbox.
enum Incoming {
    struct Arriving {
        var received: ReceivedPayload
        let size: Frame.Size
        var isTextStored = false

        var count: Int { Frame.Size(of: received.payload).total }
        var hasText: Bool { count >= size.text }
    }

    case awaited(key: String, inReturnFor: String?)
    case nothing
    case arriving(Arriving)
    case storing(request: Int, bytes: Int)
    case stored(bytes: Int)
    case failed(StoreFailure)

    var isAnswered: Bool {
        switch self {
        case .awaited, .arriving, .storing: false
        case .nothing, .stored, .failed: true
        }
    }

    var failure: ExchangeFailure? {
        switch self {
        case .awaited: .notReceived
        case .arriving(let arriving): arriving.hasText ? .incomplete : .notReceived
        case .failed: .notStored
        case .nothing, .storing, .stored: nil
        }
    }

    var bytes: (moved: Int, total: Int) {
        switch self {
        case .arriving(let arriving): (arriving.count, arriving.size.total)
        case .storing(_, let count), .stored(let count): (count, count)
        case .awaited, .nothing, .failed: (0, 0)
        }
    }

    /// What to tell the sender.
    var answer: Frame.Body? {
        switch self {
        case .arriving(let arriving): .progress(bytes: arriving.count)
        case .stored: .receipt
        case .failed(let failure): .storeFailed(failure)
        case .awaited, .nothing, .storing: nil
        }
    }

    mutating func begin(_ size: Frame.Size?, from peer: String, _ context: inout Context) {
        guard case .awaited(let key, let inReturnFor) = self, let size else {
            self = .nothing
            return
        }
        context.storeRequests += 1
        let received = ReceivedPayload(
            request: context.storeRequests, peer: peer, key: key, inReturnFor: inReturnFor,
            payload: Payload(text: Data()), isWhole: false)
        self = .arriving(Arriving(received: received, size: size))
    }

    /// Takes what is new in a part. An older link may still bring parts that a newer one has overtaken.
    mutating func add(_ part: Data, at offset: Int, _ context: inout Context) throws(WireError) {
        guard case .arriving(var arriving) = self else { return }
        guard offset + part.count <= arriving.size.total else { throw WireError("sent more than it had announced") }
        guard offset <= arriving.count else { return }
        // Holding the only reference lets the bytes be added in place.
        self = .nothing
        let new = part.dropFirst(arriving.count - offset)
        let textLacks = arriving.size.text - arriving.received.payload.text.count
        arriving.received.payload.text += new.prefix(textLacks)
        arriving.received.payload.attachment += new.dropFirst(textLacks)
        guard arriving.count == arriving.size.total else {
            self = .arriving(arriving)
            return
        }
        arriving.received.isWhole = true
        self = .storing(request: arriving.received.request, bytes: arriving.count)
        context.effects.append(.store(arriving.received))
    }

    /// Hands over the text, once, so that a link that dies in the picture still leaves a name and a number.
    mutating func storeText(_ context: inout Context) {
        guard case .arriving(var arriving) = self, arriving.hasText, !arriving.isTextStored else { return }
        var text = arriving.received
        text.payload.attachment = Data()
        context.effects.append(.store(text))
        arriving.isTextStored = true
        self = .arriving(arriving)
    }

    mutating func finishStoring(failure: StoreFailure?) {
        self = failure.map(Incoming.failed) ?? .stored(bytes: bytes.total)
    }
}
