import FoundationEssentials

/// Our payload's journey to the peer.
enum Outgoing {
    struct Sending {
        let parcel: Parcel
        /// What follows the parcel in parts. It is empty if the parcel is whole.
        let attachment: Data
        var acknowledged = 0
    }

    case nothing
    /// Not yet on any link, so no receipt can be for it.
    case due(Sending)
    case sent(Sending)
    case stored(attachmentBytes: Int)
    case refused

    init(_ payload: (any Payload)?, inParts: Bool) {
        guard var payload else {
            self = .nothing
            return
        }
        let attachment = inParts ? payload.attachment : Data()
        if !attachment.isEmpty { payload.attachment = Data() }
        self = .due(Sending(parcel: Parcel(payload, missingBytes: attachment.count), attachment: attachment))
    }

    var isAnswered: Bool {
        switch self {
        case .due, .sent: false
        case .nothing, .stored, .refused: true
        }
    }

    var failure: ExchangeFailure? {
        switch self {
        case .due, .sent: .unconfirmed
        case .refused: .peerCouldNotStore
        case .nothing, .stored: nil
        }
    }

    var bytes: (moved: Int, total: Int) {
        switch self {
        case .due(let sending), .sent(let sending): (sending.acknowledged, sending.attachment.count)
        case .stored(let count): (count, count)
        case .nothing, .refused: (0, 0)
        }
    }

    /// The parcel, and the parts that are due on a link. A new link takes up where the peer's last count left off.
    mutating func messages(attachmentSent: inout Int) -> [Frame.Body] {
        switch self {
        case .nothing: return [.profile(nil)]
        case .stored, .refused: return []
        case .due(let sending), .sent(let sending):
            self = .sent(sending)
            var bodies: [Frame.Body] = [.profile(sending.parcel)]
            attachmentSent = max(attachmentSent, sending.acknowledged)
            while attachmentSent < min(sending.attachment.count, sending.acknowledged + Wire.windowBytes) {
                let part = sending.attachment.dropFirst(attachmentSent).prefix(Wire.partBytes)
                bodies.append(.part(offset: attachmentSent, bytes: part))
                attachmentSent += part.count
            }
            return bodies
        }
    }

    mutating func acknowledge(_ count: Int) {
        guard case .sent(var sending) = self else { return }
        sending.acknowledged = max(sending.acknowledged, min(count, sending.attachment.count))
        self = .sent(sending)
    }

    mutating func answer(isStored: Bool) {
        guard case .sent(let sending) = self else { return }
        self = isStored ? .stored(attachmentBytes: sending.attachment.count) : .refused
    }
}
