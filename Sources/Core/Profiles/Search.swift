/// What the user looks for among the contacts, as pieces to find in each one's `searchText`.
package struct Search: Sendable {
    /// SQLite bounds the depth of an expression, so the words past this many are looked for as one phrase.
    private static let mostWords = 16
    /// Encloses a number that was stored without its country. No folded text holds it.
    fileprivate static let nationalMark = "\u{1}"

    /// A contact matches if it has one form of every word.
    package let words: [[String]]
    /// It also matches if it has one of these, which are there if the whole search could be one phone number.
    package let numbers: [String]

    package init(_ typed: String) {
        words = typed.folded.split(separator: " ", maxSplits: Self.mostWords - 1).map {
            ([String($0)] + Self.forms(ofNumber: String($0))).distinct
        }
        numbers = words.count > 1 ? Self.forms(ofNumber: typed) : []
    }

    /// The digits under which a number may be stored, with or without its country. None if it is no number.
    private static func forms(ofNumber typed: String) -> [String] {
        guard let number = PhoneNumber(typed), number.digits.count >= 5 else { return [] }
        guard number.hasCountry else { return [number.digits, number.withoutTrunkPrefix] }
        // A country's code has one to three digits.
        return [number.digits] + (1...3).map { nationalMark + number.digits.dropFirst($0) + nationalMark }
    }
}

private struct PhoneNumber {
    let digits: String
    let hasCountry: Bool

    /// Nil unless the text is all digits and the marks that group them.
    init?(_ text: String) {
        let dialled = text.replacing("(0)", with: "").dialled
        let prefix = ["+", "00"].first(where: dialled.hasPrefix)
        digits = String(dialled.dropFirst(prefix?.count ?? 0))
        hasCountry = prefix != nil
        guard digits.utf8.allSatisfy({ (0x30...0x39).contains($0) }) else { return nil }
    }

    /// Most countries dial 0 before a national number, and Russia and Kazakhstan dial 8.
    var withoutTrunkPrefix: String {
        digits.hasPrefix("0") || (digits.hasPrefix("8") && digits.count == 11) ? String(digits.dropFirst()) : digits
    }
}

extension Contact {
    /// Every text and label, each name once more without spaces, each number as bare digits, and each tag after a "#".
    package func searchText(events: [String]) -> String {
        var texts: [String] = []
        for field in ProfileField.allCases where profile.has(field) {
            texts += profile.texts(of: field)
            if field != .other { texts += profile[field].compactMap(\.label) }
        }
        texts += tags.map { "#" + $0 } + events + [ownNote ?? "", profile.birthday ?? ""]
        var pieces = [texts.joined(separator: " ").folded]

        let parted = [profile.nameParts, profile.reading].compactMap { $0 }
        let names = [profile.userName ?? ""] + parted.flatMap { [$0.joined, ($0.family ?? "") + ($0.given ?? "")] }
        pieces += names.map { $0.folded.filter { $0 != " " } }.distinct
        for phone in profile.phones {
            let number = PhoneNumber(phone)
            pieces.append(number?.digits ?? phone.folded.filter(\.isNumber))
            guard let number, !number.hasCountry else { continue }
            pieces.append(Search.nationalMark + number.withoutTrunkPrefix + Search.nationalMark)
        }
        return pieces.joined(separator: " ")
    }
}
