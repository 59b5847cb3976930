/// One entry as a card shows it. Its texts are still the sender's own, so make them safe wherever they are shown.
package struct ShownEntry: Equatable, Sendable {
    package let text: String
    package let label: String?
    /// Only `mailto:`, `tel:`, `http:` and `https:`, so that a peer can't plant a script or add headers to a mail.
    package let link: String?
}

extension ProfileField {
    /// What a card shows on the line under the name.
    package static let role: [ProfileField] = [.title, .organisation, .department]
}

extension Profile {
    /// A field's entries as a person reads them. The picture has none.
    package func shown(_ field: ProfileField) -> [ShownEntry] {
        self[field].compactMap { Self.shown($0, of: field) }
    }

    /// Nil for an entry that is kept only for export.
    static func shown(_ entry: Entry, of field: ProfileField) -> ShownEntry? {
        guard let text = text(of: entry, in: field) else { return nil }
        let label = field == .other ? entry.label ?? entry.text : entry.label
        return ShownEntry(text: text, label: label.map(Labels.shown), link: link(of: entry, in: field))
    }

    /// The texts of `shown`.
    package func texts(of field: ProfileField) -> [String] {
        self[field].compactMap { Self.text(of: $0, in: field) }
    }

    /// The same, with its label after each text that has one.
    package func labelledTexts(of field: ProfileField) -> [String] {
        shown(field).map { entry in entry.label.map { "\(entry.text) (\($0))" } ?? entry.text }
    }

    /// What to call this person, on one line and safe to show, even if they gave no name.
    package var displayName: String {
        if let name = userName?.safeForTerminal.trimmed, !name.isEmpty { return name }
        return [ProfileField.organisation, .emails, .phones, .id].flatMap(texts(of:))
            .map(\.safeForTerminal.trimmed).first { !$0.isEmpty } ?? "(no name)"
    }

    /// One or two letters that stand in for a picture.
    package var initials: String {
        // "Dr.", "Jr." and ", PhD" are no part of anyone's initials.
        let honours = "\(nameParts?.prefix ?? "") \(nameParts?.suffix ?? "")".split { $0 == " " || $0 == "," }
        let words = (userName ?? "").safeForTerminal.split(separator: " ").filter { !honours.contains($0) }
        let names = words.filter { $0.count < 3 || !$0.hasSuffix(".") }
        let letters = (names.isEmpty ? words : names).compactMap { $0.first { $0.isLetter || $0.isNumber } }
        guard let first = letters.first else { return "?" }
        return String([first] + letters.dropFirst().suffix(1)).uppercased()
    }

    private static func text(of entry: Entry, in field: ProfileField) -> String? {
        switch field {
        case .nameParts, .reading: return NameParts(entry).joined
        case .addresses: return PostalAddress.vCardOrder.compactMap { entry[$0] }.joined(separator: ", ")
        case .birthday: return Birthday.inWords(entry.text)
        case .other:
            let property = OtherProperty(entry)
            if property.originalOf != nil { return nil }
            if property.parameters?.contains("ENCODING=") == true { return "(data)" }
            return property.value.vCardParts(partedAt: ";").compactMap(\.nonEmpty).joined(separator: "; ")
        default: return entry.text
        }
    }

    private static func link(of entry: Entry, in field: ProfileField) -> String? {
        let text = entry.text
        switch field {
        case .emails:
            let isPlain = text.allSatisfy { $0.isLetter || $0.isNumber || "@.+-_'".contains($0) }
            return isPlain && text.split(separator: "@").count == 2 ? "mailto:" + text : nil
        case .phones:
            let isPlain = text.utf8.allSatisfy("0123456789+-(). ".utf8.contains)
            return isPlain ? "tel:" + text.filter { $0 == "+" || $0.isNumber } : nil
        case .links: return text.isWebAddress ? text : nil
        case .handles: return Handle(entry).link
        default: return nil
        }
    }
}
