import FoundationEssentials

/// One field of a contact that a card has changed.
package struct CardChange: Codable, Equatable, Sendable {
    /// A `ProfileField`.
    package let field: String
    package let was: [String]
    package let now: [String]

    package init(field: String, was: [String], now: [String]) {
        self.field = field
        self.was = was
        self.now = now
    }

    /// One short line, safe to show, such as "title: Engineer → Lead".
    package var sentence: String {
        let subject = ProfileField(rawValue: field)?.definition.heading.lowercased() ?? field
        let shown = { (texts: [String]) in texts.joined(separator: ", ").safeForTerminal.truncated(toWidth: 120) }
        if now.isEmpty { return "\(subject) removed: \(shown(was))" }
        if field == ProfileField.image.rawValue { return was.isEmpty ? "picture added" : "picture changed" }
        return was.isEmpty ? "\(subject) added: \(shown(now))" : "\(subject): \(shown(was)) → \(shown(now))"
    }
}

extension Profile {
    /// The name as it is compared. It is empty if there is none, or none that can be seen.
    package var foldedName: String { userName?.folded ?? "" }

    /// After a later card of the same person: what it gives wins, and what it leaves out stays.
    package func updated(with card: Profile) -> Profile {
        var result = self
        let name = card.foldedName
        // The parts of an earlier name would show in place of the new one in every address book.
        if !name.isEmpty, name != foldedName { result.nameParts = nil }
        for field in ProfileField.allCases where card.has(field) && (field != .name || !name.isEmpty) {
            result[field] = card[field]
        }
        // A card that gives no label leaves the known one.
        result.labels.merge(labels) { later, _ in later }
        result.labels = result.labelsInUse
        result.userImage = card.userImage ?? userImage
        return result
    }

    /// With its gaps filled from another card of the same person, and that card's entries and note after its own.
    package func joined(with other: Profile) -> Profile {
        var result = self
        var other = other
        // An entry is written once, so it keeps one original.
        let originals = Set(otherProperties.compactMap(\.originalOf))
        other.otherProperties.removeAll { $0.originalOf.map(originals.contains) ?? false }
        for row in FieldDefinition.all where other.has(row.field) {
            var seen = Set(self[row: row].map(row.identity))
            result[row: row] += other[row: row].filter { seen.insert(row.identity(of: $0)).inserted }
        }
        result.note = Remarks.joining(note, other.note)
        result.labels.merge(other.labels) { own, _ in own }
        result.labels = result.labelsInUse
        result.userImage = userImage ?? other.userImage
        return result
    }

    /// The entries of its lists, and the lines of its note, that another card lacks.
    package func additions(to other: Profile) -> Profile {
        var result = Profile()
        for row in FieldDefinition.all where row.isList {
            let known = Set(other[row: row].map(row.identity))
            result[row: row] = self[row: row].filter { !known.contains(row.identity(of: $0)) }
        }
        let known = Set((other.note ?? "").split(separator: "\n"))
        let lines = (note ?? "").split(separator: "\n", omittingEmptySubsequences: false)
        result.note = lines.filter { !known.contains($0) }.joined(separator: "\n").trimmed.nonEmpty
        return result
    }

    /// Whether another card's text tells nothing that this one's doesn't, but for labels and spelling.
    package func includes(_ other: Profile) -> Bool {
        FieldDefinition.all.allSatisfy { row in
            if row.field == .note { return Remarks.joining(note, other.note) == note }
            let told = other[row: row].filter { row.field != .other || OtherProperty($0).originalOf == nil }
            return told.isEmpty || Set(self[row: row].map(row.identity)).isSuperset(of: told.map(row.identity))
        }
    }

    /// Whether two cards of one name and no common id are surely one person.
    ///
    /// - Parameter allowingChanges: Whether `card` may be a later state of this one. Two cards of one file are not.
    package func isSurelySamePerson(as card: Profile, allowingChanges: Bool) -> Bool {
        if has(.id), card.has(.id) { return false }
        let emails = (own: Set(emails.map(\.folded)), other: Set(card.emails.map(\.folded)))
        let sharesEmail = !emails.own.isDisjoint(with: emails.other)
        let sharesAny = sharesEmail || !Set(phones.map(\.dialled)).isDisjoint(with: card.phones.map(\.dialled))
        if includes(card) { return sharesAny || !card.has(.image) }
        if card.includes(self) { return sharesAny }
        // Colleagues share a switchboard and a family a landline, so only a mailbox or a mobile number counts.
        let mobiles = (own: mobileNumbers, other: card.mobileNumbers)
        let differ = { (pair: (own: Set<String>, other: Set<String>)) in
            !pair.own.isEmpty && !pair.other.isEmpty && pair.own.isDisjoint(with: pair.other)
        }
        return allowingChanges && (sharesEmail || !mobiles.own.isDisjoint(with: mobiles.other))
            && !differ(emails) && !differ(mobiles) && [note, card.note].contains(Remarks.joining(note, card.note))
    }

    /// The picture comes last, as it may on a slow link.
    package func changes(since before: Profile) -> [CardChange] {
        var changes = ProfileField.allCases.compactMap { field -> CardChange? in
            guard before[field] != self[field] else { return nil }
            let was = before.labelledTexts(of: field)
            let now = labelledTexts(of: field)
            return was == now ? nil : CardChange(field: field.rawValue, was: was, now: now)
        }
        if userImage != before.userImage {
            let size = { (card: Profile) in card.userImage.map { ["\($0.count) bytes"] } ?? [] }
            changes.append(CardChange(field: ProfileField.image.rawValue, was: size(before), now: size(self)))
        }
        return changes
    }

    private var mobileNumbers: Set<String> {
        Set(phones.filter { Labels.label(labels[$0], has: "cell") }.map(\.dialled))
    }
}

extension FieldDefinition {
    /// What is the same in two entries that are one, however each is spelt.
    fileprivate func identity(of entry: Entry) -> Entry {
        switch field {
        case .phones: Entry(entry.text.dialled)
        case .links, .id: Entry(entry.text.safeForFiles.trimmed)
        case .handles: Entry(entry.text.folded, label: entry.label?.folded)
        case .other: entry
        default: Entry(parts: entry.parts.map(\.folded))
        }
    }
}

extension String {
    /// A phone number without the marks that only group its digits.
    var dialled: String {
        String(decoding: folded.utf8.filter { !" -.()/".utf8.contains($0) }, as: UTF8.self)
    }
}
