import FoundationEssentials

/// Turns contacts into a file one at a time, so that no export needs them all in memory.
package struct ContactExport {
    package enum Format: String, CaseIterable, Sendable {
        case json, vcard, csv, outlook

        package var hasPictures: Bool { self == .json || self == .vcard }
    }

    private let format: Format
    private var isFirst = true

    package init(format: Format) {
        self.format = format
    }

    package var opening: [UInt8] {
        switch format {
        case .json: Array("[".utf8)
        case .vcard: []
        case .csv: CSVRow.heading(CSVWriter.columns)
        case .outlook: CSVRow.heading(OutlookWriter.columns)
        }
    }

    package var closing: [UInt8] { format == .json ? Array("]\n".utf8) : [] }

    package mutating func bytes(for contact: Contact) -> [UInt8] {
        defer { isFirst = false }
        return switch format {
        case .json: JSONWriter.bytes(for: contact, after: isFirst ? "" : ",\n ")
        case .vcard: VCardWriter.card(for: contact)
        case .csv: CSVWriter.row(for: contact)
        case .outlook: OutlookWriter.row(for: contact)
        }
    }
}

extension [UInt8] {
    /// Room for a usual contact, and for its picture in base64.
    init(roomFor picture: Data?) {
        self.init()
        reserveCapacity(768 + (picture?.count ?? 0) * 3 / 2)
    }

    mutating func append(text: String) {
        var text = text
        text.withUTF8 { append(contentsOf: $0) }
    }

    /// Appends a text that is all printable ASCII with no byte that `isSpecial` picks, as most are, and says if it was.
    @inline(__always)
    mutating func append(ifPlain text: String, isSpecial: (UInt8) -> Bool) -> Bool {
        var text = text
        return text.withUTF8 { bytes in
            guard !bytes.hasByte(where: { $0 &- 0x20 >= 0x5F || isSpecial($0) }) else { return false }
            append(contentsOf: bytes)
            return true
        }
    }

    /// Appends a text, and lets `escape` write each byte that `isSpecial` picks.
    @inline(__always)
    mutating func append(text: String, escaping isSpecial: (UInt8) -> Bool, with escape: (UInt8) -> String) {
        var text = text
        text.withUTF8 { bytes in
            guard bytes.hasByte(where: isSpecial) else { return append(contentsOf: bytes) }
            for byte in bytes {
                if isSpecial(byte) { append(text: escape(byte)) } else { append(byte) }
            }
        }
    }
}

extension JSONEncoder {
    /// The same JSON value, with the characters that steer a terminal written as `\u` escapes.
    package func encodeForDisplay(_ value: some Encodable) throws -> [UInt8] {
        [UInt8](try encode(value)).withSteeringEscaped
    }
}

extension [UInt8] {
    /// For JSON, whose encoder has escaped the ASCII control characters already.
    var withSteeringEscaped: [UInt8] {
        // Most of the bytes are a picture's base64, so runs of ASCII are copied without being decoded.
        var rest = self[...]
        var safe: [UInt8] = []
        while let start = rest.firstIndex(where: { $0 >= 0x7F }) {
            let end: Int = rest[start...].firstIndex(where: { $0 < 0x7F }) ?? rest.endIndex
            safe += rest[..<start]
            for scalar in String(decoding: rest[start..<end], as: UTF8.self).unicodeScalars {
                let text =
                    scalar.isSteering ? "\\u" + String(0x10000 + scalar.value, radix: 16).dropFirst() : String(scalar)
                safe += text.utf8
            }
            rest = rest[end...]
        }
        return safe + rest
    }
}
