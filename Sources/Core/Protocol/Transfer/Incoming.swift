import FoundationEssentials

/// The peer's payload's journey to our inbox.
enum Incoming {
    struct Arriving {
        var delivery: Delivery
        var attachment = Data()
        var isTextStored = false

        var isUseful: Bool { delivery.parcel.payload.isUsefulWithoutAttachment }
    }

    case awaited
    case nothing
    /// All but the attachment is here.
    case arriving(Arriving)
    case storing(request: Int, attachmentBytes: Int)
    case stored(attachmentBytes: Int)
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
        case .arriving(let arriving): arriving.isUseful ? .incomplete : .notReceived
        case .failed: .notStored
        case .nothing, .storing, .stored: nil
        }
    }

    var bytes: (moved: Int, total: Int) {
        switch self {
        case .arriving(let arriving): (arriving.attachment.count, arriving.delivery.parcel.missingBytes)
        case .storing(_, let count), .stored(let count): (count, count)
        case .awaited, .nothing, .failed: (0, 0)
        }
    }

    /// What to tell the sender.
    var answer: Frame.Body? {
        switch self {
        case .arriving(let arriving): arriving.attachment.isEmpty ? nil : .progress(bytes: arriving.attachment.count)
        case .stored: .receipt
        case .failed(let failure): .storeFailed(failure)
        case .awaited, .nothing, .storing: nil
        }
    }

    mutating func begin(_ parcel: Parcel?, peer: String, key: String, _ context: inout Context) {
        guard let parcel else {
            self = .nothing
            return
        }
        context.storeRequests += 1
        let delivery = Delivery(parcel: parcel, request: context.storeRequests, peer: peer, key: key)
        if parcel.isWhole {
            store(delivery, attachmentBytes: 0, &context)
        } else {
            self = .arriving(Arriving(delivery: delivery))
        }
    }

    /// Takes what is new in a part. An older link may still bring parts that a newer one has overtaken.
    mutating func add(_ part: Data, at offset: Int, _ context: inout Context) throws(WireError) {
        guard case .arriving(var arriving) = self else { return }
        let size = arriving.delivery.parcel.missingBytes
        guard offset + part.count <= size else { throw WireError("sent more of an attachment than it had announced") }
        guard offset <= arriving.attachment.count else { return }
        arriving.attachment += part.dropFirst(arriving.attachment.count - offset)
        guard arriving.attachment.count == size else {
            self = .arriving(arriving)
            return
        }
        arriving.delivery.parcel.payload.attachment = arriving.attachment
        arriving.delivery.parcel.missingBytes = 0
        store(arriving.delivery, attachmentBytes: size, &context)
    }

    /// Hands over what has come, once, so that a link that dies in the picture still leaves a name and a number.
    mutating func storeText(_ context: inout Context) {
        guard case .arriving(var arriving) = self, arriving.isUseful, !arriving.isTextStored else { return }
        context.effects.append(.store(arriving.delivery))
        arriving.isTextStored = true
        self = .arriving(arriving)
    }

    mutating func finishStoring(failure: StoreFailure?) {
        self = failure.map(Incoming.failed) ?? .stored(attachmentBytes: bytes.total)
    }

    private mutating func store(_ delivery: Delivery, attachmentBytes: Int, _ context: inout Context) {
        self = .storing(request: delivery.request, attachmentBytes: attachmentBytes)
        context.effects.append(.store(delivery))
    }
}
