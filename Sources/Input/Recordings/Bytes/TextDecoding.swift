import ShakeText

extension ByteStream {
    /// Enough of a file's start to tell its format.
    func head() throws(RecordingProblem) -> Bytes {
        let size = 8 << 10
        let bytes = try peek(atLeast: size)
        return bytes.part(0, min(size, bytes.count))
    }

    /// The stream as 8-bit text: unpacked if it is gzipped, converted if it is wide, and without a byte-order mark.
    func decodedText() throws(RecordingProblem) -> ByteStream {
        var stream = try head().starts(with: GzipSource.signature) ? ByteStream(GzipSource(self)) : self
        if let name = Charset.wideEncoding(of: Array(try stream.head().prefix(4))), let charset = Charset(named: name) {
            stream = ByteStream(WideText(stream, in: charset))
        }
        if try stream.head().starts(with: Charset.byteOrderMark) { stream.consume(Charset.byteOrderMark.count) }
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

/// UTF-16 or UTF-32, as UTF-8.
private final class WideText: ByteSource {
    private static let longestCharacter = 4

    private let wide: ByteStream
    private let charset: Charset

    init(_ wide: ByteStream, in charset: Charset) {
        self.wide = wide
        self.charset = charset
    }

    var fractionRead: Double? { wide.fractionRead }

    func read(into buffer: UnsafeMutableRawBufferPointer) throws(RecordingProblem) -> Int {
        let input = try wide.peek(atLeast: Self.longestCharacter)
        let converted = charset.convert(UnsafeRawBufferPointer(input), into: buffer)
        if converted.read == 0, input.count >= Self.longestCharacter { throw .unsupported("not text") }
        wide.consume(converted.read)
        return converted.written
    }
}
