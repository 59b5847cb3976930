import FoundationEssentials
import ShakeText

/// One line of a vCard: `group.NAME;PARAMETER=VALUE:value`.
struct VCardProperty {
    enum Encoding: Equatable {
        case plain, quotedPrintable, base64
        case unknown(String)
    }

    private static let mostParameters = 64
    private static let mostHeaderBytes = 8192
    private static let encodings: [Substring: Encoding] = [
        "QUOTED-PRINTABLE": .quotedPrintable, "QUOTED": .quotedPrintable, "QP": .quotedPrintable, "BASE64": .base64,
        "B": .base64, "8BIT": .plain, "7BIT": .plain, "UTF-8": .plain,
    ]
    private static let silentTypes: Set<Substring> = ["PREF", "INTERNET", "VOICE", "8BIT", "7BIT"]

    /// In upper case, without its group.
    let name: String
    /// Ties a property to its label, as in `item1.TEL` and `item1.X-ABLabel`.
    let group: String?
    /// In lower case, without those that say nothing to a person, such as "internet".
    private(set) var types: [String] = []
    private(set) var encoding = Encoding.plain
    private(set) var charset: String?
    /// From 1, the most preferred, to 101 for no preference.
    private(set) var rank = 101
    private(set) var value: ArraySlice<UInt8>
    /// Whether a space after a soft line break was kept, though it may be only an indent.
    private(set) var mayHaveStraySpace = false

    /// Nil if the line has no name or no colon.
    init?(_ line: [UInt8]) {
        var isQuoted = false
        let start = line.prefix(Self.mostHeaderBytes)
        let unquotedColon = start.firstIndex { byte in
            if byte == UInt8(ascii: "\"") { isQuoted.toggle() }
            return byte == UInt8(ascii: ":") && !isQuoted
        }
        guard let colon = unquotedColon ?? start.firstIndex(of: UInt8(ascii: ":")) else { return nil }
        // Files that were joined together have a byte order mark before each card.
        let header = line[(line.starts(with: Charset.byteOrderMark) ? Charset.byteOrderMark.count : 0)..<colon]
        let words = header.split(separator: UInt8(ascii: ";"), maxSplits: Self.mostParameters)
            .map { String(decoding: $0, as: UTF8.self).trimmed.uppercased() }
        guard let path = words.first?.split(separator: "."), let name = path.last else { return nil }
        self.name = String(name)
        group = path.count > 1 ? String(path[0]) : nil
        value = line[(colon + 1)...]
        guard words.count > 1 else { return }
        let written = header.split(separator: UInt8(ascii: ";"), maxSplits: Self.mostParameters)
        for (word, bytes) in zip(words, written).dropFirst() { read(parameter: word, written: bytes) }
    }

    /// Version 2.1 writes a parameter's value with no name.
    private mutating func read(parameter: String, written: ArraySlice<UInt8>) {
        if parameter.hasPrefix("X-CUSTOM("), parameter.hasSuffix(")") {
            // Android's own label. The encoding that it names in there says nothing of the value.
            let label = written.split { "(,)".utf8.contains($0) }.last ?? []
            types.append(String(decoding: Self.unquoted(label), as: UTF8.self))
            return
        }
        let words = parameter.split { $0 == "=" || $0 == "," || $0 == "\"" || $0 == " " }
        switch (words.first, words.last) {
        case ("ENCODING", let name?): encoding = Self.encodings[name] ?? .unknown(String(name.prefix(40)))
        case ("QUOTED-PRINTABLE", _): encoding = .quotedPrintable
        case ("BASE64", _): encoding = .base64
        case ("CHARSET", let name?) where words.count > 1: charset = String(name)
        case ("PREF", let level?) where parameter.contains("="): rank = Int(level) ?? 1
        case ("TYPE", _): add(types: words.dropFirst())
        default: if !parameter.contains("=") { add(types: words[...]) }
        }
    }

    private mutating func add(types words: ArraySlice<Substring>) {
        if words.contains("PREF") { rank = min(rank, 1) }
        for word in words where !Self.silentTypes.contains(word) {
            types.append((word.hasPrefix("X-") ? word.dropFirst(2) : word).lowercased())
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

    /// The value as text, still with its backslash escapes, and whether its encoding had to be guessed or mended.
    var text: (text: String, isDoubtful: Bool) {
        let bytes =
            switch encoding {
            case .plain, .unknown: Array(value)
            case .quotedPrintable: Self.unquoted(value)
            case .base64: Array(Data(looseBase64: value) ?? Data(value))
            }
        let utf8 = String(validating: bytes, as: UTF8.self)
        if charset == "UTF-8" || charset == "UTF8" {
            let mended = String(decoding: bytes, as: UTF8.self).unicodeScalars.filter { $0 != "\u{FFFD}" }
            // Mostly unreadable means that the label is wrong, and not that a byte is.
            if utf8 != nil || !mended.allSatisfy(\.isASCII) { return (utf8 ?? String(mended), utf8 == nil) }
        }
        // An editor that saved the file as UTF-8 has left the old label behind.
        if let utf8, encoding == .plain, bytes.contains(where: { $0 >= 0x80 }) { return (utf8, false) }
        if let declared = charset.flatMap({ Charset.decode(bytes, from: $0) }) { return (declared, false) }
        if let utf8 { return (utf8, false) }
        return (Charset.decode(bytes, from: "CP1252") ?? String(decoding: bytes, as: UTF8.self), true)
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
