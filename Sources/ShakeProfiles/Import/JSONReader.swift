import FoundationEssentials

/// Reads a profile, a received contact, or an array of either.
enum JSONReader {
    /// The decoder indexes every value before the first card is seen, at many times the file's size.
    private static let mostValues = 20 * ImportedCard.mostCards

    private struct Key: CodingKey {
        let stringValue: String
        var intValue: Int? { nil }

        init(stringValue: String) { self.stringValue = stringValue }
        init?(intValue: Int) { nil }
    }

    private struct Card: Decodable {
        private static let known: Set = [
            "userName", "userID", "userImage", "emails", "phones", "links", "organisation", "title", "note",
        ]

        var imported: ImportedCard

        init(from outer: any Decoder) throws {
            let wrapper = try outer.container(keyedBy: Key.self)
            let profileKey = Key(stringValue: "profile")
            let decoder = wrapper.contains(profileKey) ? try wrapper.superDecoder(forKey: profileKey) : outer
            let keys = try decoder.container(keyedBy: Key.self)
            imported = ImportedCard(profile: try Profile(from: decoder), warnings: [])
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
    }

    static func cards(in bytes: [UInt8]) throws(ProfileError) -> [ImportedCard] {
        guard String(validating: bytes, as: UTF8.self) != nil else {
            throw ProfileError("It is not UTF-8 text. Save it as that.")
        }
        guard bytes.count(where: { $0 == UInt8(ascii: ",") }) < mostValues else {
            throw ProfileError("It holds over \(mostValues) values. Export only your own card.")
        }
        let decoder = JSONDecoder()
        decoder.dataDecodingStrategy = .custom { Data(looseBase64: Array(try String(from: $0).utf8)) ?? Data() }
        do {
            let isList = bytes.first { $0 > 0x20 } == UInt8(ascii: "[")
            let cards =
                isList
                ? try decoder.decode([Card].self, from: Data(bytes))
                : [try decoder.decode(Card.self, from: Data(bytes))]
            return cards.map(\.imported)
        } catch DecodingError.typeMismatch(_, let context), DecodingError.valueNotFound(_, let context) {
            let key = context.codingPath.last { $0.intValue == nil }?.stringValue
            let wanted =
                ["emails", "phones", "links"].contains(key)
                ? "a list of texts, such as [\"a\", \"b\"]" : "a text in quotes"
            guard let key, key != "profile" else {
                throw ProfileError("A profile in JSON must be an object, such as {\"userName\": \"Aiko\"}.")
            }
            throw ProfileError("The value of \"\(key)\" must be \(wanted).")
        } catch {
            throw ProfileError("It is not valid JSON. Check its quotes, commas and brackets.")
        }
    }
}
