import ShakeText

/// A file's bytes from first to last, a piece at a time, with UTF-16 and UTF-32 turned into UTF-8.
final class ByteReader {
    /// The line that the next byte is on, from 1.
    private(set) var line = 1
    /// Whether the file says by its first bytes that it is Unicode.
    private(set) var isMarkedUnicode = false

    private let source: CardFile.Source
    private var offset = 0
    private var buffer: [UInt8] = []
    private var position = 0
    private var wide: Charset?
    /// The start of a wide character that the last piece cut in two.
    private var unconverted: [UInt8] = []

    init(_ source: @escaping CardFile.Source) throws {
        self.source = source
        wide = Charset.wideEncoding(of: try source(0)).flatMap(Charset.init(named:))
        isMarkedUnicode = wide != nil
        guard try peek() != nil, buffer.starts(with: Charset.byteOrderMark) else { return }
        position = Charset.byteOrderMark.count
        isMarkedUnicode = true
    }

    /// The bytes that come next, as far as they have been read.
    var head: ArraySlice<UInt8> { buffer[position...] }

    func peek() throws -> UInt8? {
        while position == buffer.count {
            guard try refill() else { return nil }
        }
        return buffer[position]
    }

    /// Takes the next byte if it is this one.
    func skip(_ mark: Unicode.Scalar) throws -> Bool {
        guard try peek() == UInt8(ascii: mark) else { return false }
        _ = try next()
        return true
    }

    func next() throws -> UInt8? {
        guard let byte = try peek() else { return nil }
        position += 1
        if byte == 0x0A { line += 1 }
        return byte
    }

    /// Appends the bytes before the next one that `isStop` picks, which must pick line ends.
    @inline(__always)
    func read(into bytes: inout [UInt8], until isStop: (UInt8) -> Bool) throws {
        while try peek() != nil {
            let end = buffer.withUnsafeBufferPointer { $0[position...].firstIndex(where: isStop) }
            bytes += buffer[position..<(end ?? buffer.count)]
            position = end ?? buffer.count
            guard bytes.count <= CardFile.mostCardBytes else { throw CardFile.overlong(line: line) }
            if end != nil { return }
        }
    }

    /// Appends the rest of the line. It ends with LF, CR, CR LF, or the CR CR LF that a second conversion to Windows
    /// text leaves.
    func readLine(into bytes: inout [UInt8]) throws {
        try read(into: &bytes) { $0 == 0x0A || $0 == 0x0D }
        var returns = 0
        while try skip("\r") { returns += 1 }
        if try !skip("\n") { line += returns }
    }

    private func refill() throws -> Bool {
        let piece = try source(offset)
        offset += piece.count
        position = 0
        guard let wide else {
            buffer = piece
            return !piece.isEmpty
        }
        unconverted += piece
        buffer = Array(unsafeUninitializedCapacity: unconverted.count * 2) { output, count in
            let done = unconverted.withUnsafeBytes { wide.convert($0, into: UnsafeMutableRawBufferPointer(output)) }
            unconverted.removeFirst(done.read)
            count = done.written
        }
        guard unconverted.count < 4 else { throw ProfileError("It begins as UTF-16 or UTF-32, but is not that.") }
        return !piece.isEmpty
    }
}
