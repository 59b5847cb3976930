import FoundationEssentials
import ShakeText

/// Puts the properties of one vCard into a card's fields. What has no field goes into `otherProperties`, and so does the
/// original of a property that says more than its field can hold.
struct VCardFields {
    private static let handleNames = ["IMPP", "X-SOCIALPROFILE", "SOCIALPROFILE"]
    private static let groupKinds = ["KIND", "X-ADDRESSBOOKSERVER-KIND"]
    private static let memberNames = ["MEMBER", "X-ADDRESSBOOKSERVER-MEMBER"]

    private let items: [VCardItem]
    private var builder: CardBuilder
    /// The properties of each group that have no field, such as Apple's X-ABADR beside an address.
    private var companions: [String: [VCardItem]] = [:]
    private var reading = NameParts().entry
    private var notes: [String] = []

    static func card(from items: [VCardItem], in builder: CardBuilder) -> ImportedCard {
        VCardFields(items, builder: builder).card()
    }

    private init(_ all: [VCardItem], builder: CardBuilder) {
        self.builder = builder
        let isLabel = { (item: VCardItem) in item.name == "X-ABLABEL" && item.group != nil }
        let labels = Dictionary(all.filter(isLabel).map { ($0.group, $0.text) }) { first, _ in first }
        let labelled = all.filter { !isLabel($0) && !$0.isEmpty }.map { item in
            var item = item
            item.groupLabel = labels[item.group]?.nonEmpty
            return (item: item, rank: item.rank)
        }
        let sorted = labelled.sorted { $0.rank < $1.rank }.map(\.item)
        let groupsWithField = Set(sorted.filter(Self.isListEntry).compactMap(\.group))
        let isCompanion = { (item: VCardItem) in
            item.group.map(groupsWithField.contains) == true && item.name.hasPrefix("X-") && !Self.isListEntry(item)
        }
        items = sorted.filter { !isCompanion($0) }
        companions = Dictionary(grouping: sorted.filter(isCompanion)) { $0.group ?? "" }
    }

    private static func isListEntry(_ item: VCardItem) -> Bool {
        FieldDefinition.byVCardName[item.name]?.isList == true || handleNames.contains(item.name)
    }

    private func first(_ name: String) -> VCardItem? { items.first { $0.name == name } }

    private consuming func card() -> ImportedCard {
        for item in items { read(item) }
        for item in companions.sorted(by: { $0.key < $1.key }).flatMap(\.value) { builder.keep(item.other()) }
        builder.add(reading, to: .reading)
        readRecord()
        let isNameless = first(VCard.nameless) != nil
        let isGroup = Self.groupKinds.contains { first($0)?.text.lowercased() == "group" }
        let members = items.filter { Self.memberNames.contains($0.name) }.map(\.text)

        var card = builder.finished(naming: !isNameless)
        card.members = isGroup ? members : nil
        if card.profile.isOrganisation { card.profile.otherProperties.removeAll { $0.name == "X-ABSHOWAS" } }
        // What an export of ours has put under the sender's note is no part of it.
        var note = notes.distinct.joined(separator: "\n")
        let remarks = VCard.remarks(ownNote: card.record.ownNote, events: card.record.meetings.events)
        for added in [remarks, VCard.linesForNote(of: card.profile)].map(\.utf8) {
            guard !added.isEmpty, note.utf8.suffix(added.count).elementsEqual(added) else { continue }
            note = String(decoding: note.utf8.dropLast(added.count), as: UTF8.self).trimmed
        }
        card.profile.note = note.nonEmpty
        return card
    }

    private mutating func read(_ item: VCardItem) {
        switch item.name {
        case "VERSION", "PRODID", "UID", "REV", VCard.id, VCard.ownNote, VCard.meeting, VCard.timesMet: break
        case _ where item.name.hasPrefix("X-SHAKEMATCH"): break
        case "FN" where first(VCard.nameless) != nil: break
        case "NOTE": notes.append(item.text)
        case "PHOTO" where item.picture != nil && builder.card.profile.userImage == nil:
            builder.card.profile.userImage = item.picture
        case _ where item.isTooLargeToKeep && FieldDefinition.byVCardName[item.name] == nil:
            builder.warn("\(item.subject) was left out: it has over \(ProfileLimits.contact.fieldBytes >> 20) MiB.")
        case "CATEGORIES":
            let tags = item.value.vCardParts(partedAt: ",")
            builder.add(tags: tags)
            guard builder.card.record.tags.count < tags.count else { return }
            keepOriginal(item, of: Entry(parts: builder.card.record.tags), in: "CATEGORIES")
        case "N":
            add(NameParts(Entry(parts: item.parts)).entry, to: .nameParts, from: item, isWhole: item.parts.count <= 5)
        case "ORG": readOrganisation(item)
        case "ROLE" where first("TITLE") == nil: add(Entry(item.text), to: .title, from: item, isWhole: false)
        case "NICKNAME":
            add(Entry(item.text), to: .nickname, from: item, isWhole: item.value.escapedParts(partedAt: ",").count == 1)
        case "BDAY":
            let date = Birthday.standardForm(of: item.text)
            add(Entry(date ?? item.text), to: .birthday, from: item, isWhole: date == item.text)
        case "ADR":
            add(PostalAddress.entry(fromVCard: item.parts), to: .addresses, from: item, isWhole: item.parts.count <= 7)
        case "EMAIL": add(Entry(item.text.bareEmailAddress), to: .emails, from: item)
        case "TEL": add(Entry(item.text.dropping(scheme: "tel:")), to: .phones, from: item)
        case _ where Self.handleNames.contains(item.name) || (item.name == "URL" && item.parameter("X-USER") != nil):
            readHandle(item)
        case "SOUND" where item.typeLabel?.uppercased() == "IRMC-N" && reading.isEmpty:
            // Japanese phones keep the reading here.
            reading = NameParts(Entry(parts: item.parts)).entry
        default:
            if let part = VCard.reading.firstIndex(of: item.name), reading[part] == nil {
                reading.parts[part] = item.text
            } else if let row = FieldDefinition.byVCardName[item.name] {
                add(Entry(item.text), to: row.field, from: item)
            } else {
                builder.keep(item.other())
            }
        }
    }

    /// - Parameter isWhole: Whether the entry holds all of the property's name and value.
    private mutating func add(_ unlabelled: Entry, to field: ProfileField, from item: VCardItem, isWhole: Bool = true) {
        let row = field.definition
        var entry = unlabelled
        if row.isList { entry.label = item.groupLabel.map(Labels.label(for:)) ?? item.typeLabel }
        guard builder.tryAdding(entry, to: field) else { return keepSecond(item) }
        let hasMore =
            item.hasParameter(besides: row.isList ? ["TYPE", "PREF", "VALUE"] : ["PREF", "VALUE"])
            || (item.groupLabel != nil && (!row.isList || item.typeLabel != nil))
        if !isWhole || hasMore || companions[item.group ?? ""] != nil {
            keepOriginal(item, of: entry, in: row.vCard ?? "")
        }
    }

    /// Version 3.0 allows only one FN and one N.
    private mutating func keepSecond(_ item: VCardItem) {
        var property = item.other()
        if item.name == "FN" || item.name == "N" { property.name = "X-" + item.name }
        builder.keep(property)
    }

    private mutating func keepOriginal(_ item: VCardItem, of entry: Entry, in name: String) {
        let companions = Self.isListEntry(item) ? companions.removeValue(forKey: item.group ?? "") : nil
        for each in [item] + (companions ?? []) { builder.keep(each.other(originalOf: VCard.key(of: entry, in: name))) }
    }

    private mutating func readOrganisation(_ item: VCardItem) {
        guard !builder.has(.organisation), !builder.has(.department) else { return keepSecond(item) }
        let units = item.parts.dropFirst().filter { !$0.isEmpty }
        let entry = Entry(parts: [item.parts[0], units.joined(separator: ", ")])
        builder.add(Entry(entry.parts[0]), to: .organisation)
        builder.add(Entry(entry.parts[1]), to: .department)
        if units.count > 1 || item.groupLabel != nil || item.hasParameter(besides: ["PREF"]) {
            keepOriginal(item, of: entry, in: "ORG")
        }
    }

    private mutating func readHandle(_ item: VCardItem) {
        let text = item.text
        let scheme = text.isWebAddress ? nil : text.firstIndex(of: ":").map { String(text[...$0]) }
        let service =
            item.parameter("X-SERVICE-TYPE") ?? item.parameter("SERVICE-TYPE") ?? item.groupLabel
            ?? (item.name == "IMPP" ? nil : item.typeLabel)
            ?? (scheme == VCard.handleScheme ? nil : scheme.map { String($0.dropLast()) })
        var handle = Handle(service: service, name: item.parameter("X-USER") ?? text.dropping(scheme: scheme ?? ""))
        if text.isWebAddress, handle.link == nil { handle.name = text }
        builder.add(handle.entry, to: .handles)
        let isOurForm = item.name == "URL" ? handle.link == text : item.name == "IMPP" && scheme == VCard.handleScheme
        if !isOurForm || item.hasParameter(besides: ["X-USER", "X-SERVICE-TYPE"]) {
            keepOriginal(item, of: handle.entry, in: "IMPP")
        }
    }

    private mutating func readRecord() {
        var record = builder.card.record
        record.ownNote = first(VCard.ownNote)?.text
        record.timesMet = first(VCard.timesMet).flatMap { Int($0.text) }.map { min(max($0, 1), 1_000_000_000) }
        record.meetings = items.filter { $0.name == VCard.meeting }.compactMap { item in
            let parts = Entry(parts: item.parts)
            return Date(timestamp: parts.text).map { Meeting(at: $0, event: parts[1], gave: parts[2]) }
        }
        record.revisedAt = first("REV").flatMap { Date(timestamp: $0.text) }
        let uid = first("UID")?.text
        // In our own UID, the fingerprint stands alone or before "-" or ".".
        let key = String((uid ?? "").prefix { $0 != "-" && $0 != "." })
        if key.isFingerprint, record.revisedAt != nil {
            record.device = key
            record.uid = uid
            record.receivedAt = record.revisedAt
        }
        if record.timesMet != nil { record.receivedAt = record.meetings.map(\.at).max() }
        if record.revisedAt == record.receivedAt { record.revisedAt = nil }
        builder.card.record = record
        builder.add(Entry(first(VCard.id)?.text ?? (record.device == nil ? uid ?? "" : "")), to: .id)
    }
}

extension String {
    fileprivate func dropping(scheme: String) -> String {
        prefix(scheme.count).lowercased() == scheme.lowercased() ? String(dropFirst(scheme.count)) : self
    }

    /// The address in `"Mira" <mira@example.org>` or `mailto:mira@example.org`.
    var bareEmailAddress: String {
        guard utf8.last == UInt8(ascii: ">"), let open = lastIndex(of: "<"), self[open...].contains("@") else {
            return dropping(scheme: "mailto:")
        }
        return String(self[open...].dropFirst().dropLast()).trimmed.dropping(scheme: "mailto:")
    }
}
