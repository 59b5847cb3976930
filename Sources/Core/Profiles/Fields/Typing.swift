import ShakeText

// An entry as one line of text, "label: part; part", as people type it and as our CSV holds it.
extension FieldDefinition {
    private static let schemes = ["tel", "sip", "mailto"]

    /// Reads what a person has typed. The label is optional.
    package func entry(typed: String) -> Entry {
        var text = typed.trimmed
        var label: String?
        if isList, let colon = text.firstIndex(where: { $0 == ":" || $0 == "：" }) {
            let start = String(text[..<colon]).trimmed
            let rest = text[colon...].dropFirst()
            if isLabel(start, before: rest) {
                label = field == .handles ? start : Labels.label(for: start)
                text = String(rest).trimmed
            }
        }
        guard partKeys.count > 1 else { return Entry(text, label: label) }
        let parts = text.replacing("；", with: ";").vCardParts(partedAt: ";")
        // As in an export, a name that isn't parted counts as the given name.
        if !isList, parts.count == 1 { return NameParts(given: parts[0]).entry }
        guard parts.count > partKeys.count else { return Entry(parts: parts, label: label) }
        return Entry(parts.joined(separator: ", "), label: label)
    }

    /// The line from which `entry(typed:)` makes this entry.
    package func typed(_ entry: Entry) -> String {
        guard partKeys.count > 1 else { return entry.label.map { $0 + ": " + entry.text } ?? entry.text }
        var parts = entry.parts.map { $0.replacing("\\", with: "\\\\").replacing(";", with: "\\;") }
        while parts.count > (isList ? 1 : 2), parts.last == "" { parts.removeLast() }
        let text = parts.joined(separator: "; ").replacing("\n", with: "\\n")
        return entry.label.map { $0 + ": " + text } ?? (text.contains(":") && isList ? ": " + text : text)
    }

    /// A colon also comes after a scheme, before a port or an extension, and inside a Matrix address.
    private func isLabel(_ start: String, before rest: Substring) -> Bool {
        if rest.hasPrefix("//") || start.contains("@") || Self.schemes.contains(start.lowercased()) { return false }
        if field == .phones, start.count(where: \.isNumber) >= 5 { return false }
        return field != .links || rest.first == " " || Labels.isType(start) || String(rest).isWebAddress
    }
}

extension Profile {
    /// Sets a field from what a person has typed, a line for each entry.
    package mutating func set(_ field: ProfileField, typed lines: [String]) {
        self[field] = lines.map(field.definition.entry(typed:))
    }

    /// With the slips of typing mended: full-width characters, a link without its scheme, a birthday in another form.
    ///
    /// - Parameter before: The card before it was edited, whose entries stay as they are.
    func tidiedAfterTyping(from before: Profile) throws(CardError) -> Profile {
        var card = self
        for field in [ProfileField.emails, .phones, .links] {
            let known = Set(before[field].map(\.text))
            card[field] = self[field].map { entry in
                guard !known.contains(entry.text) else { return entry }
                // A link's path may hold any character, and must keep it.
                let end = field == .links ? entry.text.startOfPath : entry.text.endIndex
                let text = (String(entry.text[..<end]).inPlainKeys(isNumber: field == .phones) + entry.text[end...])
                    .trimmed
                let lacksScheme = field == .links && !text.contains(":") && text.dropLast().contains(".")
                return Entry(lacksScheme && !text.hasPrefix("@") ? "https://" + text : text, label: entry.label)
            }
        }
        let isHandle = { (link: Entry) in link.label != nil && link.text.hasPrefix("@") }
        card[.handles] += card[.links].filter(isHandle)
        card[.links].removeAll(where: isHandle)
        if let typed = birthday?.trimmed.nonEmpty, birthday != before.birthday {
            guard let date = Birthday.standardForm(of: typed.inPlainKeys(isNumber: true)) else {
                throw .badBirthday(typed)
            }
            card.birthday = date
        }
        return card
    }
}

extension String {
    fileprivate var startOfPath: Index {
        self[(firstRange(of: "://")?.upperBound ?? startIndex)...].firstIndex(of: "/") ?? endIndex
    }

    /// What the same keys would have typed on an English keyboard: no full-width forms, and no other script's digits.
    fileprivate func inPlainKeys(isNumber: Bool) -> String {
        compatibilityForm.map { character in
            if character == "。" { return "." }
            guard isNumber else { return String(character) }
            if "ー−‐".contains(character) { return "-" }
            let isDigit = character.unicodeScalars.first?.properties.numericType == .decimal
            return character.wholeNumberValue.flatMap { isDigit ? String($0) : nil } ?? String(character)
        }.joined()
    }
}
