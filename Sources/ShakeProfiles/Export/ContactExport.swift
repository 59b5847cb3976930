import FoundationEssentials

/// Turns contacts into a file one at a time, so that no export needs them all in memory.
package struct ContactExport {
    package enum Format: String, CaseIterable, Sendable {
        case json, vcard, csv
    }

    private let format: Format
    private let encoder = JSONEncoder.profiles
    private var isFirst = true

    package init(format: Format) {
        self.format = format
    }

    package var opening: [UInt8] {
        switch format {
        case .json: Array("[".utf8)
        case .vcard: []
        case .csv: CSVWriter.header
        }
    }

    package var closing: [UInt8] { format == .json ? Array("]\n".utf8) : [] }

    package mutating func bytes(for contact: Contact) throws -> [UInt8] {
        defer { isFirst = false }
        return switch format {
        case .json: Array((isFirst ? "" : ",\n ").utf8) + (try encoder.encodeForDisplay(contact))
        case .vcard: VCardWriter.card(for: contact)
        case .csv: CSVWriter.row(for: contact)
        }
    }
}

extension JSONEncoder {
    /// The same JSON value, with the characters that steer a terminal written as `\u` escapes.
    package func encodeForDisplay(_ value: some Encodable) throws -> [UInt8] {
        let bytes = [UInt8](try encode(value))
        // Most of the bytes are a picture's base64, so runs of ASCII are copied without being decoded.
        var (rest, safe) = (bytes[...], [UInt8]())
        while let start = rest.firstIndex(where: { $0 >= 0x7F }) {
            let end = rest[start...].firstIndex { $0 < 0x7F } ?? rest.endIndex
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
