import FoundationEssentials

/// One field of a contact that a card has changed.
package struct CardChange: Codable, Equatable, Sendable {
    /// A `ProfileField`, or "nameParts".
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
        let subjects = ["emails": "e-mail", "phones": "phone", "links": "link", "nameParts": "parts of the name"]
        let subject = subjects[field] ?? field
        let shown = { (texts: [String]) in texts.joined(separator: ", ").safeForTerminal.truncated(toWidth: 120) }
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
        if !card.foldedName.isEmpty {
            result.userName = card.userName
            result.nameParts = card.nameParts ?? (card.foldedName == foldedName ? nameParts : nil)
        }
        if card.has(.id) { result.userID = card.userID }
        if card.has(.image) { result.userImage = card.userImage }
        if card.has(.emails) { result.emails = card.emails }
        if card.has(.phones) { result.phones = card.phones }
        if card.has(.links) { result.links = card.links }
        if card.has(.organisation) { result.organisation = card.organisation }
        if card.has(.title) { result.title = card.title }
        if card.has(.note) { result.note = card.note }
        result.labels.merge(card.labels) { _, later in later }
        result.labels = result.labelsInUse
        return result
    }

    /// With its gaps filled from another card of the same person, and that card's addresses after its own.
    package func joined(with other: Profile) -> Profile {
        func union(_ own: [String], _ others: [String], by key: (String) -> String) -> [String] {
            var seen = Set(own.map(key))
            return Array((own + others.filter { seen.insert(key($0)).inserted }).prefix(ProfileLimits.listEntries))
        }
        var result = other.updated(with: self)
        result.emails = union(emails, other.emails, by: \.folded)
        result.phones = union(phones, other.phones, by: \.dialled)
        result.links = union(links, other.links, by: \.safeForFiles.trimmed)
        result.labels = labels.merging(other.labels) { own, _ in own }
        result.labels = result.labelsInUse
        return result
    }

    /// Whether both cards have one e-mail address or phone number.
    package func sharesAnAddress(with other: Profile) -> Bool {
        let addresses = { (card: Profile) in card.emails.map(\.folded) + card.phones.map(\.dialled) }
        return !Set(addresses(self)).isDisjoint(with: addresses(other))
    }

    /// The picture comes last, as it may on a slow link.
    package func changes(since before: Profile) -> [CardChange] {
        var changes = ProfileField.allCases.compactMap { field -> CardChange? in
            let was = before.labelledTexts(of: field)
            let now = labelledTexts(of: field)
            return was == now ? nil : CardChange(field: field.rawValue, was: was, now: now)
        }
        if nameParts != before.nameParts {
            let parts = { (card: Profile) in card.nameParts?.texts.filter { !$0.isEmpty } ?? [] }
            changes.append(CardChange(field: "nameParts", was: parts(before), now: parts(self)))
        }
        if userImage != before.userImage {
            let size = { (card: Profile) in card.userImage.map { ["\($0.count) bytes"] } ?? [] }
            changes.append(CardChange(field: ProfileField.image.rawValue, was: size(before), now: size(self)))
        }
        return changes
    }
}

extension String {
    /// A phone number without the marks that only group its digits.
    fileprivate var dialled: String { folded.filter { !" -.()".contains($0) } }
}
