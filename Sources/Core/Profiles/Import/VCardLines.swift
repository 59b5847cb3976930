/// The lines of a vCard file with their folding undone. It works on bytes, since a fold may split a character.
struct VCardLines {
    struct Line {
        /// Nil if the line has no colon.
        let property: VCardProperty?
        let isBlank: Bool
        /// Where it starts in the file, from 1.
        let number: Int
    }

    private let input: ByteReader
    /// A line that was read to see whether it continues the one before, and doesn't.
    private var ahead: (bytes: [UInt8], number: Int)?

    init(_ input: ByteReader) {
        self.input = input
    }

    /// The next line that isn't empty.
    mutating func next() throws -> Line? {
        guard case (var line, let number)? = try take(skippingEmpty: true) else { return nil }
        var header = VCardProperty(line, number: number)
        var softBreaks: [Int] = []
        let firstLength = line.count
        while true {
            let isSoftBreak = header?.encoding == .quotedPrintable && line.last == UInt8(ascii: "=")
            guard let (following, followingNumber) = try take(skippingEmpty: !isSoftBreak) else { break }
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
                ahead = (following, followingNumber)
                break
            }
            guard line.count <= CardFile.mostCardBytes else { throw CardFile.overlong(line: number) }
            // A fold may come before the colon. The bound keeps a line with no colon from taking quadratic time.
            if header == nil, line.count < 512 { header = VCardProperty(line, number: number) }
        }
        let wasFolded = line.count != firstLength || !softBreaks.isEmpty
        var property = wasFolded ? VCardProperty(line, number: number) : header
        if !softBreaks.isEmpty { property?.removeIndents(after: softBreaks) }
        return Line(property: property, isBlank: line.allSatisfy { $0 <= 0x20 }, number: number)
    }

    private mutating func take(skippingEmpty: Bool) throws -> (bytes: [UInt8], number: Int)? {
        if let line = ahead {
            ahead = nil
            return line
        }
        while try input.peek() != nil {
            var bytes: [UInt8] = []
            let number = input.line
            try input.readLine(into: &bytes)
            if !bytes.isEmpty || !skippingEmpty { return (bytes, number) }
        }
        return nil
    }
}
