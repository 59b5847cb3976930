import FoundationEssentials

/// Our payload on its way to the peer: its text and then its attachment, as one run of bytes.
enum Outgoing {
    case nothing
    case sending(Payload, acknowledged: Int)
    case stored(bytes: Int)
    case refused

    init(_ payload: Payload?) {
        self = payload.map { .sending($0, acknowledged: 0) } ?? .nothing
    }

    var isAnswered: Bool { if case .sending = self { false } else { true } }

    var failure: ExchangeFailure? {
        switch self {
        case .sending: .unconfirmed
        case .refused: .peerCouldNotStore
        case .nothing, .stored: nil
        }
    }

    var bytes: (moved: Int, total: Int) {
        switch self {
        case .sending(let payload, let acknowledged): (acknowledged, Frame.Size(of: payload).total)
        case .stored(let count): (count, count)
        case .nothing, .refused: (0, 0)
        }
    }

    /// The size, and the parts that are due on a link. A new link takes up where the peer's last count left off.
    func messages(sent: inout Int) -> [Frame.Body] {
        switch self {
        case .nothing: return [.payload(nil)]
        case .stored, .refused: return []
        case .sending(let payload, let acknowledged):
            let size = Frame.Size(of: payload)
            var bodies: [Frame.Body] = [.payload(size)]
            sent = max(sent, acknowledged)
            while sent < min(size.total, acknowledged + Wire.windowBytes) {
                // No part holds some of both, so that the text is whole as soon as it can be.
                let rest =
                    sent < size.text ? payload.text.dropFirst(sent) : payload.attachment.dropFirst(sent - size.text)
                bodies.append(.part(offset: sent, bytes: rest.prefix(Wire.partBytes)))
                sent += min(rest.count, Wire.partBytes)
            }
            return bodies
        }
    }

    mutating func acknowledge(_ count: Int) {
        guard case .sending(let payload, let acknowledged) = self else { return }
        self = .sending(payload, acknowledged: max(acknowledged, min(count, bytes.total)))
    }

    mutating func answer(isStored: Bool) {
        guard case .sending = self else { return }
        self = isStored ? .stored(bytes: bytes.total) : .refused
    }
}
