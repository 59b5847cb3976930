/// The lines of a vCard file with their folding undone. It works on bytes, since a fold may split a character.
struct VCardLines {
    private let bytes: [UInt8]
    private var position = 0
    private var linesRead = 0

    init(_ bytes: [UInt8]) {
        self.bytes = bytes
    }

    /// The next line that isn't blank, and the number of the line in the file on which it starts.
    mutating func next() -> (bytes: [UInt8], number: Int)? {
        skipEmptyLines()
        guard position < bytes.count else { return nil }
        let number = linesRead + 1
        var line = Array(takeLine())
        var encoding = VCardProperty(line)?.encoding
        while position < bytes.count {
            let before = (position, linesRead)
            let isSoftBreak = encoding == .quotedPrintable && line.last == UInt8(ascii: "=")
            if !isSoftBreak { skipEmptyLines() }
            let following = takeLine()
            if isSoftBreak, !following.elementsEqual("END:VCARD".utf8) {
                line.removeLast()
                line += following
            } else if following.first == 0x20 || following.first == 0x09 {
                line += following.dropFirst()
            } else if encoding == .base64, !following.contains(where: ":;".utf8.contains) {
                // Version 2.1 lets base64 go on without indentation.
                line += following
            } else {
                (position, linesRead) = before
                break
            }
            // A fold may come before the colon. The bound keeps a line with no colon from taking quadratic time.
            if encoding == nil, line.count < 512 { encoding = VCardProperty(line)?.encoding }
        }
        return (line, number)
    }

    private mutating func skipEmptyLines() {
        while position < bytes.count, bytes[position] == 0x0A || bytes[position] == 0x0D { _ = takeLine() }
    }

    /// A line ends with LF, CR, CR LF, or the CR CR LF that a second conversion to Windows text leaves.
    private mutating func takeLine() -> ArraySlice<UInt8> {
        let end = bytes[position...].firstIndex { $0 == 0x0A || $0 == 0x0D } ?? bytes.count
        defer {
            let ending = bytes[end...]
            let length = ending.starts(with: [0x0D, 0x0A]) ? 2 : ending.starts(with: [0x0D, 0x0D, 0x0A]) ? 3 : 1
            position = min(end + length, bytes.count)
            linesRead += 1
        }
        return bytes[position..<end]
    }
}
