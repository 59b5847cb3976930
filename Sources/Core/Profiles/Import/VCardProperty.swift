import FoundationEssentials
import ShakeText

/// One line of a vCard, `group.NAME;PARAMETER=VALUE:value`, while its value is still bytes.
struct VCardProperty {
    enum Encoding: Equatable {
        case plain, quotedPrintable, base64
        case unknown(String)
    }

    private static let mostHeaderBytes = 8192
    private static let encodings: [String: Encoding] = [
        "QUOTED-PRINTABLE": .quotedPrintable, "QUOTED": .quotedPrintable, "QP": .quotedPrintable, "BASE64": .base64,
        "B": .base64, "8BIT": .plain, "7BIT": .plain, "UTF-8": .plain,
    ]

    /// In upper case, without its group.
    let name: String
    /// Ties a property to its label, as in `item1.TEL` and `item1.X-ABLabel`.
    let group: String?
    let line: Int
    /// All but the encoding and the charset. Version 2.1 writes a type with no name, which here is TYPE.
    private(set) var parameters: [(name: String, value: [UInt8])] = []
    private(set) var encoding = Encoding.plain
    private(set) var charset: String?
    private(set) var value: ArraySlice<UInt8>
    /// Whether a space after a soft line break was kept, though it may be only an indent.
    private(set) var mayHaveStraySpace = false

    /// Nil if the line has no name or no colon.
    init?(_ bytes: [UInt8], number: Int) {
        var isQuoted = false
        func isUnquoted(_ byte: UInt8, _ mark: Unicode.Scalar) -> Bool {
            if byte == UInt8(ascii: "\"") { isQuoted.toggle() }
            return byte == UInt8(ascii: mark) && !isQuoted
        }
        let start = bytes.prefix(Self.mostHeaderBytes)
        guard let colon = start.firstIndex(where: { isUnquoted($0, ":") }) ?? start.firstIndex(of: UInt8(ascii: ":"))
        else { return nil }
        // Files that were joined together have a byte order mark before each card.
        let header = bytes[(bytes.starts(with: Charset.byteOrderMark) ? Charset.byteOrderMark.count : 0)..<colon]
        isQuoted = false
        let pieces = header.split { isUnquoted($0, ";") }
        guard let path = pieces.first?.split(separator: UInt8(ascii: ".")), let name = path.last else { return nil }
        self.name = Self.word(name)
        group = path.count > 1 ? Self.word(path[0]) : nil
        line = number
        value = bytes[(colon + 1)...]
        for piece in pieces.dropFirst() { read(parameter: piece) }
    }

    /// Whether it is the BEGIN or END of a card.
    func isFrame(_ word: String) -> Bool {
        name == word && value.count < 100 && Self.word(value) == "VCARD"
    }

    private static func word(_ bytes: ArraySlice<UInt8>) -> String {
        String(decoding: bytes, as: UTF8.self).trimmed.uppercased()
    }

    private mutating func read(parameter: ArraySlice<UInt8>) {
        if Self.word(parameter.prefix(9)) == "X-CUSTOM(", parameter.last == UInt8(ascii: ")") {
            // Android's own label. The encoding that it names in there says nothing of the value.
            let label = parameter.split { "(,)".utf8.contains($0) }.last ?? []
            return parameters.append(("TYPE", Self.unquoted(label)))
        }
        let halves = parameter.split(separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
        let name = halves.count == 2 ? Self.word(halves[0]) : nil
        let value = halves[halves.count - 1].filter { $0 != UInt8(ascii: "\"") }
        switch (name, Self.word(value[...])) {
        case ("ENCODING", let word): encoding = Self.encodings[word] ?? .unknown(String(word.prefix(40)))
        case (nil, let word) where word.count > 2 && Self.encodings[word] != nil:
            encoding = Self.encodings[word] ?? .plain
        case ("CHARSET", let word): charset = word
        default: parameters.append((name ?? "TYPE", value))
        }
    }

    /// Quoted-printable takes a space after a soft break as text, but some writers indent there as in any other fold.
    ///
    /// - Parameter breaks: Where in the line each soft break was.
    mutating func removeIndents(after breaks: [Int]) {
        let breaks = breaks.filter(value.indices.contains)
        let indents = Set(breaks.filter { value[$0] == 0x20 || value[$0] == 0x09 })
        let holdsNoSpaces = ["EMAIL", "URL", "UID"].contains(name)
        guard !indents.isEmpty, holdsNoSpaces || indents.count == breaks.count else { return }
        let without = value.indices.filter { !indents.contains($0) }.map { value[$0] }[...]
        let spellsItsSpaces = !without.contains(0x20) && without.firstRange(of: "=20".utf8) != nil
        let isUTF8 = { (bytes: ArraySlice<UInt8>) in String(validating: Self.unquoted(bytes), as: UTF8.self) != nil }
        if holdsNoSpaces || indents.count > 1 || spellsItsSpaces || (isUTF8(without) && !isUTF8(value)) {
            value = without
        } else {
            mayHaveStraySpace = name != "NOTE"
        }
    }

    /// The value as text, still with its backslash escapes, and whether bytes that broke its encoding were dropped.
    func text(using decoder: TextDecoder) throws(ProfileError) -> (text: String, wasMended: Bool) {
        switch encoding {
        case .plain, .unknown: try decode(Array(value), using: decoder)
        case .quotedPrintable: try decode(Self.unquoted(value), using: decoder)
        case .base64: try decode(Array(Data(looseBase64: value) ?? Data(value)), using: decoder)
        }
    }

    func decode(_ bytes: [UInt8], using decoder: TextDecoder) throws(ProfileError) -> (text: String, wasMended: Bool) {
        guard let charset else { return (try decoder.text(bytes, line: line), false) }
        let utf8 = String(validating: bytes, as: UTF8.self)
        if charset == "UTF-8" || charset == "UTF8" {
            if let utf8 { return (utf8, false) }
            let mended = String(decoding: bytes, as: UTF8.self).unicodeScalars.filter { $0 != "\u{FFFD}" }
            // With no letter that reads as UTF-8, it is the label that is wrong, and not a byte.
            if decoder.encoding == nil, !mended.allSatisfy(\.isASCII) { return (String(mended), true) }
        }
        // An editor that saved the file as UTF-8 has left the old label behind.
        if let utf8, encoding == .plain, bytes.contains(where: { $0 >= 0x80 }) { return (utf8, false) }
        if let declared = Charset.decode(bytes, from: charset) { return (declared, false) }
        return (try decoder.text(bytes, line: line), false)
    }

    private static func unquoted(_ quoted: ArraySlice<UInt8>) -> [UInt8] {
        var rest = quoted
        var bytes: [UInt8] = []
        while let byte = rest.popFirst() {
            guard byte == UInt8(ascii: "=") else {
                bytes.append(byte)
                continue
            }
            let digits = rest.prefix(2).compactMap { Character(Unicode.Scalar($0)).hexDigitValue }
            if digits.count == 2 {
                bytes.append(UInt8(digits[0] * 16 + digits[1]))
                rest.removeFirst(2)
            } else if !rest.isEmpty {
                bytes.append(byte)
            }
        }
        return bytes
    }
}

extension Data {
    /// Reads base64 or a `data:` address, whatever its white space and padding.
    package init?(looseBase64 text: some Collection<UInt8>) {
        let isAddress = String(decoding: text.prefix(16), as: UTF8.self).trimmed.lowercased().hasPrefix("data:")
        let payload = isAddress ? text.drop { $0 != UInt8(ascii: ",") }.dropFirst() : text[...]
        var digits = payload.filter { $0 > 0x20 && $0 != UInt8(ascii: "=") && $0 != UInt8(ascii: "\\") }
        digits += repeatElement(UInt8(ascii: "="), count: (4 - digits.count % 4) % 4)
        self.init(base64Encoded: Data(digits))
    }
}
