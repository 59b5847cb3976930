import ShakeText

/// A file of cards in vCard, CSV, MECARD or our JSON, which is told by its content. It is never all in memory.
package struct CardFile {
    /// Gives the piece of the file that starts at an offset, and an empty one at its end.
    package typealias Source = (_ offset: Int) throws -> [UInt8]

    /// Room for a phone's photo in base64.
    static let mostCardBytes = 48 << 20

    private let source: Source
    private let decoder: TextDecoder

    /// - Parameter encoding: What the text is in, where the file is not Unicode and doesn't say.
    package init(encoding: String? = nil, source: @escaping Source) throws {
        self.source = source
        if let encoding, Charset(named: encoding) == nil {
            throw ProfileError("The encoding \(encoding.quoted) is unknown. `iconv --list` names the known ones.")
        }
        decoder = TextDecoder(encoding: try encoding == nil || Self.isUnicode(source) ? nil : encoding)
    }

    package init(_ bytes: [UInt8], encoding: String? = nil) throws {
        try self.init(encoding: encoding) { Array(bytes.dropFirst($0).prefix(1 << 16)) }
    }

    /// Reads the file from its start. It throws unless there is at least one card.
    package func forEachCard(_ body: (ImportedCard) throws -> Void) throws {
        let input = try ByteReader(source)
        while let byte = try input.peek(), byte <= 0x20, byte != 0x09 { _ = try input.next() }
        guard let first = try input.peek() else { throw ProfileError("It is empty.") }
        var isEmpty = true
        func take(_ card: ImportedCard) throws {
            isEmpty = false
            try body(card)
        }
        let start = String(decoding: input.head.prefix(32).filter { $0 > 0x20 }, as: UTF8.self).uppercased()
        if first == UInt8(ascii: "{") || first == UInt8(ascii: "[") {
            try JSONReader.read(input, decoder: decoder, each: take)
        } else if start.hasPrefix(MECARDReader.start) {
            try MECARDReader.read(input, decoder: decoder, each: take)
        } else if !start.hasPrefix("BEGIN:VCARD"), let table = try CSVReader(input, decoder: decoder) {
            try table.read(each: take)
        } else {
            try VCardReader.read(input, decoder: decoder, each: take)
        }
        guard !isEmpty else {
            throw ProfileError(
                "It holds no card. Give a vCard, a MECARD, shakematch's JSON, or CSV with rows under English headings "
                    + "such as First Name and E-mail Address.")
        }
    }

    static func overlong(line: Int) -> ProfileError {
        ProfileError("The card at line \(line) has over \(mostCardBytes >> 20) MiB.")
    }

    /// Plain ASCII is not, since quoted-printable and ISO-2022 hide other encodings in it.
    private static func isUnicode(_ source: @escaping Source) throws -> Bool {
        let input = try ByteReader(source)
        var hasLetters = false
        while !input.isMarkedUnicode, try input.peek() != nil {
            var line: [UInt8] = []
            try input.readLine(into: &line)
            guard String(validating: line, as: UTF8.self) != nil else { return false }
            hasLetters = hasLetters || line.contains { $0 >= 0x80 }
        }
        return input.isMarkedUnicode || hasLetters
    }
}

/// Turns the bytes of a file that names no encoding into text. It never guesses.
struct TextDecoder {
    /// Nil for UTF-8.
    let encoding: String?

    func text(_ bytes: [UInt8], line: Int) throws(ProfileError) -> String {
        guard let encoding else {
            if let text = String(validating: bytes, as: UTF8.self) { return text }
            throw ProfileError(
                "Line \(line) is not Unicode, and the file doesn't say what it is. "
                    + "Name its encoding with --encoding, such as windows-1252 or shift_jis.")
        }
        if let text = Charset.decode(bytes, from: encoding) { return text }
        throw ProfileError("Line \(line) is not in \(encoding). Name another encoding with --encoding.")
    }
}
