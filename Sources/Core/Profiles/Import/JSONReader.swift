import FoundationEssentials

/// Reads a profile, a received contact, or an array of either.
enum JSONReader {
    private static let list = "a list of texts, such as [\"a\", \"b\"]"
    private static let shapes = [
        "emails": list, "phones": list, "links": list, "tags": list, "timesMet": "a whole number",
        "nameParts": "an object such as {\"family\": \"Tanaka\"}", "labels": "an object such as {\"112\": \"work\"}",
        "meetings": "a list such as [{\"at\": \"2026-01-31T09:30:00Z\"}]",
    ]

    private struct Key: CodingKey {
        let stringValue: String
        var intValue: Int? { nil }

        init(stringValue: String) { self.stringValue = stringValue }
        init?(intValue: Int) { nil }
    }

    private struct Card: Decodable {
        private static let known: Set = [
            "userName", "userID", "userImage", "emails", "phones", "links", "organisation", "title", "note",
            "nameParts", "labels",
        ]

        var imported: ImportedCard

        init(from outer: any Decoder) throws {
            let wrapper = try outer.container(keyedBy: Key.self)
            let profileKey = Key(stringValue: "profile")
            let decoder = wrapper.contains(profileKey) ? try wrapper.superDecoder(forKey: profileKey) : outer
            let keys = try decoder.container(keyedBy: Key.self)
            imported = ImportedCard(profile: try Profile(from: decoder), warnings: [])
            if wrapper.contains(profileKey) { imported.record = try Self.record(in: wrapper) }
            // A peer's slip in these costs only them, but the author of a file wants to hear of it.
            _ = try keys.decodeIfPresent(NameParts.self, forKey: Key(stringValue: "nameParts"))
            _ = try keys.decodeIfPresent([String: String].self, forKey: Key(stringValue: "labels"))
            if imported.profile.userImage?.isEmpty == true {
                imported.profile.userImage = nil
                let text = try keys.decode(String.self, forKey: Key(stringValue: "userImage"))
                if !text.isEmpty {
                    imported.warnings.append(ImportedCard.warning(aboutPicture: String(text.prefix(16))))
                }
            }
            let unknown = keys.allKeys.map(\.stringValue).filter { !Self.known.contains($0) }.sorted()
            guard !unknown.isEmpty else { return }
            let names = unknown.joined(separator: ", ").safeForTerminal.truncated(toWidth: 100)
            imported.warnings.append(
                "Skipped \(names). A profile's keys are \(Self.known.sorted().joined(separator: ", ")).")
        }

        private static func record(in keys: KeyedDecodingContainer<Key>) throws -> ContactRecord {
            func value<Value: Decodable>(_ name: String) throws -> Value? {
                try keys.decodeIfPresent(Value.self, forKey: Key(stringValue: name))
            }
            var record = ContactRecord()
            record.device = try value("device")
            record.receivedAt = try value("receivedAt")
            record.firstMetAt = try value("firstMetAt")
            record.timesMet = try value("timesMet")
            record.ownNote = try value("ownNote")
            record.tags = try value("tags") ?? []
            record.meetings = try value("meetings") ?? []
            return record
        }
    }

    static func cards(in bytes: [UInt8], within limits: ImportLimits) throws(ProfileError) -> [ImportedCard] {
        guard String(validating: bytes, as: UTF8.self) != nil else {
            throw ProfileError("It is not UTF-8 text. Save it as that.")
        }
        guard bytes.count(where: { $0 == UInt8(ascii: ",") }) < limits.values else {
            throw limits.refusal("\(limits.values) values")
        }
        let decoder = JSONDecoder()
        decoder.dataDecodingStrategy = .custom { Data(looseBase64: Array(try String(from: $0).utf8)) ?? Data() }
        decoder.dateDecodingStrategy = .custom { decoder in
            let text = try String(from: decoder)
            guard let date = Date(timestamp: text) else {
                let shown = text.safeForTerminal.truncated(toWidth: 40)
                throw ProfileError("\"\(shown)\" is not a time such as 2026-01-31T09:30:00Z.")
            }
            return date
        }
        do {
            let isList = bytes.first { $0 > 0x20 } == UInt8(ascii: "[")
            let cards =
                isList
                ? try decoder.decode([Card].self, from: Data(bytes))
                : [try decoder.decode(Card.self, from: Data(bytes))]
            return cards.map(\.imported)
        } catch DecodingError.typeMismatch(_, let context), DecodingError.valueNotFound(_, let context) {
            let key = context.codingPath.last { $0.intValue == nil }?.stringValue
            guard let key, key != "profile" else {
                throw ProfileError("A profile in JSON must be an object, such as {\"userName\": \"Aiko\"}.")
            }
            throw ProfileError("The value of \"\(key.safeForTerminal)\" must be \(shapes[key] ?? "a text in quotes").")
        } catch DecodingError.keyNotFound(let key, _) {
            throw ProfileError("A meeting in it has no \"\(key.stringValue)\".")
        } catch let error as ProfileError {
            throw error
        } catch {
            throw ProfileError("It is not valid JSON. Check its quotes, commas and brackets.")
        }
    }
}
