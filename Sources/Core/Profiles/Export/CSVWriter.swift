import FoundationEssentials
import ShakeText

/// Our own table for a spreadsheet, with a column for each key of a contact's JSON.
enum CSVWriter {
    /// These hold bare texts, with a comma between the entries of a list.
    private static let plainFields = [ProfileField.name, .id, .emails, .phones, .links, .organisation, .title, .note]
        .map(\.definition)
    /// These hold each entry on a line of its own, as it is typed.
    private static let typedFields = FieldDefinition.all.filter { row in
        row.field != .image && !plainFields.contains { $0 === row }
    }

    static let columns =
        ["id", "receivedAt", "firstMetAt", "timesMet", "device"] + plainFields.map(\.key)
        + ["ownNote", "tags", "events"] + typedFields.map(\.key) + ["labels", "meetings"]

    static func row(for contact: Contact) -> [UInt8] {
        let profile = contact.profile
        var row = CSVRow(formulaGuard: CSVRow.apostrophe)
        row.add(bare: String(contact.id))
        let latest = contact.receivedAt.timestamp
        row.add(bare: latest)
        row.add(bare: contact.firstMetAt == contact.receivedAt ? latest : contact.firstMetAt.timestamp)
        row.add(bare: String(contact.timesMet))
        row.add(contact.device)
        for field in plainFields { row.add(profile[row: field], partedBy: ", ") { $0.text } }
        row.add(contact.ownNote ?? "")
        row.add(contact.tags, partedBy: ", ")
        row.add(contact.meetings.events, partedBy: ", ")
        for field in typedFields { row.add(profile[row: field], partedBy: "\n", as: field.typed) }
        row.add(profile.labels.sorted { $0.key < $1.key }.map { $0.value + ": " + $0.key }, partedBy: "\n")
        // The first and the latest have their columns already.
        let meetings =
            contact.meetings.count > 2 || contact.meetings.contains { $0.event != nil } ? contact.meetings : []
        row.add(meetings.map { $0.at.timestamp + " " + ($0.event ?? "") }, partedBy: "\n")
        return row.finished()
    }

    /// Reads a row back, from its cells that aren't empty.
    static func card(from cells: [String: String], line: Int) throws -> ImportedCard {
        let list = { (column: String, joint: String) in cells[column]?.split(separator: joint).map(String.init) ?? [] }
        func time(_ text: String) throws -> Date {
            guard let time = Date(timestamp: text) else {
                throw ProfileError("Line \(line) has \(text.quoted) where a time such as 2026-01-31T09:30:00Z belongs.")
            }
            return time
        }
        var profile = Profile()
        for row in plainFields {
            profile[row.field] = (row.isList ? list(row.key, ", ") : [cells[row.key] ?? ""]).map { Entry($0) }
        }
        for row in typedFields {
            profile.set(row.field, typed: row.isList ? list(row.key, "\n") : [cells[row.key] ?? ""])
        }
        for labelled in list("labels", "\n").map({ $0.split(separator: ": ", maxSplits: 1) }) where labelled.count == 2
        {
            profile.labels[String(labelled[1])] = String(labelled[0])
        }
        profile.labels = profile.labelsInUse
        profile.birthday = profile.birthday.map { Birthday.standardForm(ofCell: $0) ?? $0 }

        var record = ContactRecord()
        record.device = cells["device"]
        record.receivedAt = try cells["receivedAt"].map(time)
        record.firstMetAt = try cells["firstMetAt"].map(time)
        record.timesMet = cells["timesMet"].flatMap { Int($0) }
        record.ownNote = cells["ownNote"]
        record.tags = list("tags", ", ")
        record.meetings = try list("meetings", "\n").map { line in
            let stamp = line.prefix { $0 != " " }
            return Meeting(at: try time(String(stamp)), event: String(line[stamp.endIndex...]).trimmed.nonEmpty)
        }
        if record.meetings.isEmpty, let event = cells["events"], let latest = record.receivedAt {
            record.meetings = [Meeting(at: latest, event: event)]
        }
        try record.validate()
        var card = ImportedCard(profile: profile, record: record)
        // Columns that the user has added.
        for (heading, cell) in cells.filter({ !columns.contains($0.key) }).sorted(by: <) {
            card.profile.otherProperties.append(
                OtherProperty(name: "X-CUSTOM", value: cell.vCardEscaped, label: heading))
        }
        return card
    }
}
