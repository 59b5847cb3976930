extension ByteStream {
    /// Enough of a file's start to tell its format.
    func head() throws(RecordingProblem) -> Bytes {
        let size = 8 << 10
        let bytes = try peek(atLeast: size)
        return bytes.part(0, min(size, bytes.count))
    }

    /// The stream as 8-bit text: unpacked if it is gzipped, converted if it is UTF-16, and without a byte-order mark.
    func decodedText() throws(RecordingProblem) -> ByteStream {
        var stream = try head().starts(with: GzipSource.signature) ? ByteStream(GzipSource(self)) : self
        if let isBigEndian = UTF16Source.isBigEndian(try stream.head()) {
            stream = ByteStream(UTF16Source(stream, isBigEndian: isBigEndian))
        }
        if try stream.head().starts(with: "\u{FEFF}".utf8) { stream.consume(3) }
        let head = try stream.head()
        if head.isEmpty { throw .empty }
        if head.starts(with: [0xD0, 0xCF, 0x11, 0xE0]) { throw .unsupported("an Excel workbook") }
        if head.starts(with: "SQLite format 3".utf8) { throw .unsupported("an SQLite database") }
        // A logger that lost power may leave zeros at the end of a short file.
        if head.prefix(64).contains(0) { throw .unsupported("not text") }
        if !head.contains(.lineFeed), head.contains(.carriageReturn) { stream.endLinesAtCarriageReturns() }
        return stream
    }
}

/// Converts UTF-16 to UTF-8. Characters beyond the basic plane, which no number or unit has, become U+FFFD.
private final class UTF16Source: ByteSource {
    private let wide: ByteStream
    private let highByte: Int

    /// Nil unless the text has a byte-order mark or, lacking one, starts with two ASCII characters in UTF-16.
    static func isBigEndian(_ head: Bytes) -> Bool? {
        if head.starts(with: [0xFF, 0xFE]) { return false }
        if head.starts(with: [0xFE, 0xFF]) { return true }
        let zeros = head.prefix(4).map { $0 == 0 }
        return zeros == [true, false, true, false] ? true : zeros == [false, true, false, true] ? false : nil
    }

    init(_ wide: ByteStream, isBigEndian: Bool) {
        self.wide = wide
        highByte = isBigEndian ? 0 : 1
    }

    var fractionRead: Double? { wide.fractionRead }

    func read(into buffer: UnsafeMutableRawBufferPointer) throws(RecordingProblem) -> Int {
        let input = try wide.peek(atLeast: 2)
        let units = min(input.count / 2, buffer.count / 3)
        var count = 0
        for index in 0..<units {
            let unit = UInt16(input[2 * index + highByte]) << 8 | UInt16(input[2 * index + 1 - highByte])
            UTF8.encode(Unicode.Scalar(unit) ?? "\u{FFFD}") {
                buffer[count] = $0
                count += 1
            }
        }
        wide.consume(2 * units)
        return count
    }
}
