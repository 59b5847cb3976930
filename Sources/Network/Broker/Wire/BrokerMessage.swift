import PeerLinks

/// One numbered piece of a pipe's bytes, or a control message about the pipe.
package struct Chunk: Equatable, Sendable {
    package enum Kind: UInt8, Sendable, CaseIterable {
        /// The dialer's first bytes.
        case open = 3
        case data = 4
        /// Nothing follows.
        case end = 5
        /// Only tells `taken`, and uses up no number.
        case receipt = 6
    }

    package static let sizeLimit = 16_384

    package var kind: Kind
    /// Drawn at random by the dialer.
    package var pipe: UInt64
    /// Counts from 0 in each direction.
    package var number: UInt64
    /// How many of the recipient's chunks the sender has taken in.
    package var taken: UInt64
    package var bytes: [UInt8]

    package init(_ kind: Kind, pipe: UInt64, number: UInt64, taken: UInt64, bytes: [UInt8] = []) {
        self.kind = kind
        self.pipe = pipe
        self.number = number
        self.taken = taken
        self.bytes = bytes
    }
}

/// The payload of one MQTT message. None of it is authenticated.
package enum BrokerMessage: Equatable, Sendable {
    /// A device sends this to itself, to learn that the broker passes its messages on.
    case probe
    /// The stamp is the sender's clock in microseconds, from any origin.
    case hint([UInt8], stamp: UInt64)
    case chunk(Chunk)

    /// Leaves room for a topic and the headers around the largest chunk.
    static let packetLimit = Chunk.sizeLimit + 1024
    private static let probeKind: UInt8 = 1
    private static let hintKind: UInt8 = 2

    /// Nil for anything malformed, oversized or of an unknown kind.
    package init?(_ bytes: [UInt8]) {
        func number(_ index: Int) -> UInt64 { bytes[(1 + 8 * index)...].prefix(8).reduce(0) { $0 << 8 | UInt64($1) } }
        func body(afterNumbers count: Int, limit: Int) -> [UInt8]? {
            (0...limit).contains(bytes.count - 1 - 8 * count) ? Array(bytes[(1 + 8 * count)...]) : nil
        }
        if bytes == [Self.probeKind] {
            self = .probe
        } else if bytes.first == Self.hintKind, let hint = body(afterNumbers: 1, limit: Switchboard.hintLimit) {
            self = .hint(hint, stamp: number(0))
        } else if let kind = bytes.first.flatMap(Chunk.Kind.init),
            let body = body(afterNumbers: 3, limit: Chunk.sizeLimit), body.isEmpty == (kind == .end || kind == .receipt)
        {
            self = .chunk(Chunk(kind, pipe: number(0), number: number(1), taken: number(2), bytes: body))
        } else {
            return nil
        }
    }

    package var bytes: [UInt8] {
        func packed(_ numbers: UInt64...) -> [UInt8] { numbers.map(\.bigEndian).withUnsafeBytes { Array($0) } }
        switch self {
        case .probe: return [Self.probeKind]
        case .hint(let hint, let stamp): return [Self.hintKind] + packed(stamp) + hint
        case .chunk(let chunk):
            return [chunk.kind.rawValue] + packed(chunk.pipe, chunk.number, chunk.taken) + chunk.bytes
        }
    }
}
