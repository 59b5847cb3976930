import ShakeSystem

/// A device's name for one run. It is random, so it tells an onlooker nothing about the device or its owner.
package struct RunID: Hashable, Comparable, Sendable, CustomStringConvertible {
    package let number: UInt64

    /// Zero stands for "anyone" on the wire, and is nobody's id.
    package init?(number: UInt64) {
        guard number != 0 else { return nil }
        self.number = number
    }

    private init(nonzero number: UInt64) {
        self.number = number
    }

    /// Accepts exactly 16 lower-case hexadecimal digits.
    package init?(_ text: String) {
        guard let number = UInt64(text, radix: 16), number.bigEndianBytes.hexadecimal == text else { return nil }
        self.init(number: number)
    }

    package static func random() -> RunID {
        RunID(nonzero: .random(in: 1 ... .max))
    }

    /// Thirty-two bits and then zeros, which fit a radio's advertisement.
    package init?(short: UInt32) {
        self.init(number: UInt64(short) << 32)
    }

    /// An id that all these ways can carry.
    @EventLoop
    package static func random(for ways: [any MeetingWay]) -> RunID {
        ways.contains { $0.pace.isSlow } ? RunID(nonzero: .random(in: 1..<1 << 32) << 32) : random()
    }

    package var isShort: Bool { number << 32 == 0 }
    package var text: String { number.bigEndianBytes.hexadecimal }
    package var description: String { text }

    package static func < (left: RunID, right: RunID) -> Bool {
        left.number < right.number
    }
}

extension RunID: Codable {
    package init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        guard let id = RunID(try container.decode(String.self)) else {
            throw DecodingError.dataCorruptedError(in: container, debugDescription: "An id is 16 hexadecimal digits.")
        }
        self = id
    }

    package func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        try container.encode(text)
    }
}

extension FixedWidthInteger {
    package var bigEndianBytes: [UInt8] { withUnsafeBytes(of: bigEndian) { [UInt8]($0) } }

    /// The caller has checked that the bytes are there.
    package init(bigEndian bytes: [UInt8], at offset: Int) where Self: BitwiseCopyable {
        self.init(bigEndian: bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: Self.self) })
    }
}
