import FoundationEssentials

/// One line of a vCard: `group.NAME;PARAMETER=VALUE:value`.
struct VCardProperty {
    enum Encoding { case plain, quotedPrintable, base64 }

    private static let mostParameters = 64
    private static let mostHeaderBytes = 8192

    /// In upper case, without its group.
    let name: String
    private(set) var encoding = Encoding.plain
    private(set) var charset: String?
    /// From 1, the most preferred, to 101 for no preference.
    private(set) var rank = 101
    let value: ArraySlice<UInt8>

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
        guard let name = words.first?.split(separator: ".").last else { return nil }
        self.name = String(name)
        value = line[(colon + 1)...]
        for word in words.dropFirst() { read(parameter: word) }
    }

    /// Version 2.1 writes a parameter's value with no name.
    private mutating func read(parameter: String) {
        // Android names a label's own encoding inside X-CUSTOM(...), which says nothing of the value.
        guard !parameter.hasPrefix("X-") else { return }
        let words = parameter.split { "=,\" ".contains($0) }
        switch (words.first, words.last) {
        case (_, "QUOTED-PRINTABLE"): encoding = .quotedPrintable
        case (_, "BASE64"), ("ENCODING", "B"): encoding = .base64
        case ("CHARSET", let name?) where words.count > 1: charset = String(name)
        case ("PREF", let level?): rank = Int(level) ?? 1
        default: if words.contains("PREF") { rank = min(rank, 1) }
        }
    }

    /// The value as text, still with its backslash escapes, and whether its encoding had to be guessed or mended.
    var text: (text: String, isDoubtful: Bool) {
        let bytes =
            switch encoding {
            case .plain: Array(value)
            case .quotedPrintable: unquoted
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

    private var unquoted: [UInt8] {
        var (rest, bytes) = (value, [UInt8]())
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
