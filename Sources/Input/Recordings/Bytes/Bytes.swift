/// A view into a stream's buffer, valid until the stream is next read.
typealias Bytes = UnsafeBufferPointer<UInt8>

extension UInt8 {
    static var tab: UInt8 { 9 }
    static var lineFeed: UInt8 { 10 }
    static var carriageReturn: UInt8 { 13 }
    static var space: UInt8 { 32 }
    static var quote: UInt8 { 34 }

    var isBlank: Bool { self == .space || (self >= .tab && self <= .carriageReturn) }
    var isDigit: Bool { self &- 48 < 10 }

    @inline(__always)
    func `is`(_ character: Unicode.Scalar) -> Bool { UInt32(self) == character.value }
}

extension Bytes {
    static var none: Bytes { Bytes(start: nil, count: 0) }

    @inline(__always)
    func part(_ start: Int, _ end: Int) -> Bytes { Bytes(start: baseAddress?.advanced(by: start), count: end &- start) }

    @inline(__always)
    var trimmed: Bytes {
        var start = 0
        var end = count
        while start < end, self[start].isBlank { start &+= 1 }
        while start < end, self[end &- 1].isBlank { end &-= 1 }
        return part(start, end)
    }

    /// As UTF-8 or, failing that, as Latin-1, which is how Windows programs write `²` and `µ`.
    var text: String {
        String(validating: self, as: UTF8.self) ?? String(String.UnicodeScalarView(map { Unicode.Scalar($0) }))
    }

    /// Those that aren't empty, whatever ends them.
    var lines: [Bytes] { split { $0 == .lineFeed || $0 == .carriageReturn }.map(Bytes.init(rebasing:)) }

    func contains(text: StaticString) -> Bool {
        var scanner = ByteScanner(self)
        return scanner.skip(past: text)
    }
}

/// Reads words and whole numbers off the front of some bytes.
struct ByteScanner {
    private(set) var rest: Bytes

    init(_ bytes: Bytes) {
        rest = bytes
    }

    mutating func skip(_ text: StaticString) -> Bool {
        let count = text.utf8CodeUnitCount
        guard rest.count >= count else { return false }
        var index = 0
        while index < count {
            if rest[index] != text.utf8Start[index] { return false }
            index += 1
        }
        advance(count)
        return true
    }

    /// Moves beyond the next occurrence of the text, or stays if there is none.
    mutating func skip(past text: StaticString) -> Bool {
        var ahead = self
        while !ahead.skip(text) {
            if ahead.rest.isEmpty { return false }
            ahead.advance(1)
        }
        self = ahead
        return true
    }

    mutating func skipBlanks() {
        while rest.first?.isBlank == true { advance(1) }
    }

    mutating func digits() -> Bytes {
        var count = 0
        while count < rest.count, rest[count].isDigit { count += 1 }
        defer { advance(count) }
        return rest.part(0, count)
    }

    /// The next number, after any blanks, if it fits the type.
    mutating func integer<Value: FixedWidthInteger>(radix: Int64 = 10) -> Value? {
        skipBlanks()
        let sign: Int64 = skip("-") ? -1 : 1
        var value: Int64 = 0
        var count = 0
        while let byte = rest.first {
            let letter = (byte | 0x20) &- UInt8(ascii: "a")
            let digit = byte.isDigit ? Int64(byte - 48) : Int64(letter) + 10
            if digit >= radix { break }
            if value > 1 << 56 { return nil }
            value = value * radix + digit
            count += 1
            advance(1)
        }
        return count > 0 ? Value(exactly: sign * value) : nil
    }

    mutating func advance(_ count: Int) {
        rest = rest.part(count, rest.count)
    }
}
