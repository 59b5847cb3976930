/// Gathers a card from the entries of any format, and drops none of them.
struct CardBuilder {
    /// Google and Android file every card under this.
    private static let defaultTags: Set = ["myContacts", "My Contacts"]

    var card = ImportedCard(profile: Profile())
    private var entries: [ProfileField: [Entry]] = [:]
    /// Where each e-mail address, number and link stands in its list.
    private var places: [Entry: Int] = [:]

    func has(_ field: ProfileField) -> Bool { entries[field] != nil }

    /// Returns false if the field has no room for it: a second title, or one number under a second label of free text.
    mutating func tryAdding(_ entry: Entry, to field: ProfileField) -> Bool {
        guard !entry.isEmpty else { return true }
        let row = field.definition
        if !row.isList, let first = entries[field]?.first { return first == entry }
        if row.isList, row.partKeys.isEmpty {
            let key = Entry(entry.text, label: field.rawValue)
            if let place = places[key] { return join(label: entry.label, at: place, in: field) }
            places[key] = entries[field]?.count ?? 0
        }
        entries[field, default: []].append(entry)
        return true
    }

    /// What the field has no room for becomes another property.
    mutating func add(_ entry: Entry, to field: ProfileField) {
        guard !tryAdding(entry, to: field) else { return }
        let text = entry.parts.compactMap(\.nonEmpty).joined(separator: " ")
        keep(text, labelled: entry.label ?? field.definition.heading)
    }

    mutating func keep(_ text: String, as name: String = "X-CUSTOM", labelled label: String?) {
        if !text.isEmpty { keep(OtherProperty(name: name, value: text.vCardEscaped, label: label)) }
    }

    mutating func keep(_ property: OtherProperty) {
        entries[.other, default: []].append(property.entry)
    }

    mutating func add(tags: [String]) {
        card.record.tags += tags.filter { !$0.isEmpty && !Self.defaultTags.contains($0) }
    }

    mutating func warn(_ text: String) {
        if card.warnings.count < 10, !card.warnings.contains(text) { card.warnings.append(text) }
    }

    /// - Parameter naming: Whether a card without a name takes one from its parts, its nickname or its organisation.
    consuming func finished(naming: Bool = true) -> ImportedCard {
        var profile = card.profile
        for (field, entries) in entries { profile[field] = entries.distinct }
        if naming {
            profile.userName = profile.userName ?? profile.nameParts?.joined ?? profile.nickname ?? profile.organisation
        }
        // A whole name in the place of the given name is how an export says that its parts aren't known.
        if profile.userName == nil || profile.nameParts == NameParts(given: profile.userName) {
            profile.nameParts = nil
        }
        card.profile = profile
        return card
    }

    /// A number that is listed twice has the types of both lines. If only one is a fax, it takes calls too.
    private mutating func join(label: String?, at place: Int, in field: ProfileField) -> Bool {
        let known = entries[field]?[place].label
        let labels = [known, label].compactMap { $0 }
        guard labels.distinct.count < 2 || labels.allSatisfy(Labels.isType) else { return false }
        var types = labels.flatMap { Labels.isType($0) ? $0.split(separator: ",") : [$0[...]] }
        if Labels.label(known, has: "fax") != Labels.label(label, has: "fax") { types.append("voice") }
        entries[field]?[place].label = types.distinct.joined(separator: ",").nonEmpty
        return true
    }
}
