import FoundationEssentials
import ShakeText

/// Reads a card, a contact, or an array of either.
enum JSONReader {
    /// The decoder indexes every value first, at many times the text's size.
    private static let mostValues = 200_000
    private static let invalid = ProfileError("It is not valid JSON. Check its quotes, commas and brackets.")

    private struct Card: Decodable {
        private static let known = FieldDefinition.all.map(\.key) + [JSONKey.labels.stringValue]

        var imported: ImportedCard

        init(from outer: any Decoder) throws {
            let wrapper = try outer.container(keyedBy: JSONKey.self)
            let isContact = wrapper.contains(JSONKey("profile"))
            let decoder = isContact ? try wrapper.superDecoder(forKey: JSONKey("profile")) : outer
            let keys = try decoder.container(keyedBy: JSONKey.self)
            imported = ImportedCard(profile: try Profile(from: decoder))
            if isContact { imported.record = try Self.record(in: wrapper) }
            if imported.profile.userImage?.isEmpty == true {
                imported.profile.userImage = nil
                if try !keys.decode(String.self, forKey: JSONKey("userImage")).isEmpty {
                    imported.warnings.append("The picture was left out: it is not base64, and no link is ever fetched.")
                }
            }
            let unknown = keys.allKeys.map(\.stringValue).filter { !Self.known.contains($0) }.sorted()
            guard !unknown.isEmpty else { return }
            let names = unknown.joined(separator: ", ").safeForTerminal.truncated(toWidth: 100)
            imported.warnings.append("Skipped \(names). A card's keys are \(Self.known.joined(separator: ", ")).")
        }

        private static func record(in keys: KeyedDecodingContainer<JSONKey>) throws -> ContactRecord {
            func value<Value: Decodable>(_ name: String) throws -> Value? {
                try keys.decodeIfPresent(Value.self, forKey: JSONKey(name))
            }
            var record = ContactRecord()
            record.device = try value("device")
            record.revisedAt = try value("revisedAt")
            record.receivedAt = try value("receivedAt")
            record.firstMetAt = try value("firstMetAt")
            record.timesMet = try value("timesMet")
            record.ownNote = try value("ownNote")
            record.tags = try value("tags") ?? []
            record.meetings = try value("meetings") ?? []
            try record.validate()
            return record
        }
    }

    static func read(_ input: ByteReader, decoder text: TextDecoder, each: (ImportedCard) throws -> Void) throws {
        let decoder = JSONDecoder()
        decoder.dataDecodingStrategy = .custom { Data(looseBase64: Array(try String(from: $0).utf8)) ?? Data() }
        decoder.dateDecodingStrategy = .custom { decoder in
            let text = try String(from: decoder)
            guard let date = Date(timestamp: text) else {
                throw ProfileError("\(text.quoted) is not a time such as 2026-01-31T09:30:00Z.")
            }
            return date
        }
        var isInArray = false
        while let byte = try input.peek() {
            let line = input.line
            if byte == UInt8(ascii: "{") {
                let json = try text.text(object(from: input), line: line)
                try each(card(from: Data(json.utf8), using: decoder))
            } else if byte == UInt8(ascii: isInArray ? "]" : "[") {
                isInArray = try input.next() == UInt8(ascii: "[")
            } else if byte <= 0x20 || byte == UInt8(ascii: ",") {
                _ = try input.next()
            } else {
                throw ProfileError("A card must be an object such as {\"userName\": \"Aiko\"}; see line \(line).")
            }
        }
        if isInArray { throw invalid }
    }

    /// The bytes of one object, so that the decoder never holds more than one card.
    private static func object(from input: ByteReader) throws -> [UInt8] {
        let (quote, backslash) = (UInt8(ascii: "\""), UInt8(ascii: "\\"))
        var bytes: [UInt8] = []
        var depth = 0
        var values = 0
        var isInText = false
        repeat {
            if isInText { try input.read(into: &bytes) { $0 == quote || $0 == backslash || $0 == 0x0A } }
            guard let byte = try input.next() else { throw invalid }
            bytes.append(byte)
            switch byte {
            case quote: isInText.toggle()
            case backslash: bytes.append(try input.next() ?? 0)
            case UInt8(ascii: "{"): depth += 1
            case UInt8(ascii: "}"): depth -= 1
            case UInt8(ascii: ","): values += 1
            default: break
            }
            guard values < mostValues else { throw ProfileError("A card in it has over \(mostValues) values.") }
            guard bytes.count <= CardFile.mostCardBytes else { throw CardFile.overlong(line: input.line) }
        } while depth > 0
        return bytes
    }

    private static func card(from json: Data, using decoder: JSONDecoder) throws(ProfileError) -> ImportedCard {
        do {
            return try decoder.decode(Card.self, from: json).imported
        } catch DecodingError.typeMismatch(_, let context), DecodingError.valueNotFound(_, let context) {
            let key = context.codingPath.last { $0.intValue == nil }?.stringValue ?? "profile"
            throw ProfileError("The value of \(key.quoted) must be \(shape(of: key)).")
        } catch DecodingError.keyNotFound(let key, let context) {
            let list = context.codingPath.last { $0.intValue == nil }?.stringValue ?? ""
            throw ProfileError("An entry of \(list.quoted) has no \(key.stringValue.quoted).")
        } catch {
            throw error as? ProfileError ?? invalid
        }
    }

    private static func shape(of key: String) -> String {
        let row = FieldDefinition.all.first { $0.key == key }
        let object = row?.partKeys.first.map { "such as {\"\($0)\": \"…\"}" }
        switch key {
        case "timesMet": return "a whole number"
        case "profile", "labels": return "an object"
        case "meetings": return "a list such as [{\"at\": \"2026-01-31T09:30:00Z\"}]"
        case _ where key == "tags" || row?.isList == true:
            return "a list of " + (object.map { "objects " + $0 } ?? "texts, such as [\"a\", \"b\"]")
        default: return object.map { "an object " + $0 } ?? "a text in quotes"
        }
    }
}
