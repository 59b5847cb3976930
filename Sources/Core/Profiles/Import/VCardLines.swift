/// The lines of a vCard file with their folding undone. It works on bytes, since a fold may split a character.
struct VCardLines {
    struct Line {
        /// Nil if the line has no colon.
        let property: VCardProperty?
        let isBlank: Bool
        /// Where it starts in the file, from 1.
        let number: Int
    }

    private let bytes: [UInt8]
    private var position = 0
    private var linesRead = 0

    init(_ bytes: [UInt8]) {
        self.bytes = bytes
    }

    /// The next line that isn't blank.
    mutating func next() -> Line? {
        skipEmptyLines()
        guard position < bytes.count else { return nil }
        let number = linesRead + 1
        var line = Array(takeLine())
        var header = VCardProperty(line)
        var softBreaks: [Int] = []
        let firstLength = line.count
        while position < bytes.count {
            let before = self
            let isSoftBreak = header?.encoding == .quotedPrintable && line.last == UInt8(ascii: "=")
            if !isSoftBreak { skipEmptyLines() }
            let following = takeLine()
            if isSoftBreak, !following.elementsEqual("END:VCARD".utf8) {
                line.removeLast()
                if !following.isEmpty { softBreaks.append(line.count) }
                line += following
            } else if following.first == 0x20 || following.first == 0x09 {
                line += following.dropFirst()
            } else if header?.encoding == .base64, !following.contains(where: ":;".utf8.contains) {
                // Version 2.1 lets base64 go on without indentation.
                line += following
            } else {
                self = before
                break
            }
            // A fold may come before the colon. The bound keeps a line with no colon from taking quadratic time.
            if header == nil, line.count < 512 { header = VCardProperty(line) }
        }
        let wasFolded = line.count != firstLength || !softBreaks.isEmpty
        var property = wasFolded ? VCardProperty(line) : header
        property?.removeIndents(after: softBreaks)
        return Line(property: property, isBlank: line.allSatisfy { $0 <= 0x20 }, number: number)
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
