/// Writes contacts in the columns that Outlook maps by itself. What has no column goes into the notes.
struct OutlookWriter {
    /// The fields of one text for which Outlook has a column.
    private static let textFields = FieldDefinition.all.filter { row in
        !row.isList && !row.columns.isEmpty && ![.name, .birthday, .note].contains(row.field)
    }
    private static let emailColumns = ["E-mail Address", "E-mail 2 Address", "E-mail 3 Address"]
    private static let phoneColumns = [
        "Mobile Phone", "Business Phone", "Business Phone 2", "Home Phone", "Home Phone 2", "Business Fax", "Home Fax",
        "Other Phone",
    ]
    private static let addressPlaces = ["Business", "Home", "Other"]
    private static let addressParts = ["Street", "City", "State", "Postal Code", "Country/Region"]

    /// A version that takes the byte order mark for part of the first heading loses only "Dr.".
    static let columns = [
        ["Title", "First Name", "Middle Name", "Last Name", "Suffix", "Given Yomi", "Surname Yomi"],
        textFields.map { $0.columns[0] }, emailColumns, phoneColumns,
        addressPlaces.flatMap { place in addressParts.map { place + " " + $0 } },
        ["Web Page", "Birthday", "Categories", "Notes"],
    ].flatMap { $0 }

    private let profile: Profile
    private var row = CSVRow(formulaGuard: CSVRow.wordJoiner)
    private var notes: [String]

    static func row(for contact: Contact) -> [UInt8] {
        var writer = OutlookWriter(profile: contact.profile, notes: contact.profile.note.map { [$0] } ?? [])
        writer.writeCard()
        writer.row.add(contact.tags, partedBy: ";")
        let remarks = VCard.remarks(ownNote: contact.ownNote, events: contact.meetings.events)
        writer.row.add(writer.notes + (remarks.isEmpty ? [] : [remarks]), partedBy: "\n")
        return writer.row.finished()
    }

    private init(profile: Profile, notes: [String]) {
        self.profile = profile
        self.notes = notes
    }

    private mutating func writeCard() {
        let name = profile.partsForAddressBooks
        let reading = profile.reading
        for text in [name.prefix, name.given, name.middle, name.family, name.suffix, reading?.given, reading?.family] {
            row.add(text ?? "")
        }
        for field in Self.textFields { row.add(profile[row: field].first?.text ?? "") }
        for email in place(.emails, in: Self.emailColumns, by: { _ in Self.emailColumns }) {
            row.add(email?.text ?? "")
        }
        for phone in place(.phones, in: Self.phoneColumns, by: Self.phonePlaces).map({ $0?.text ?? "" }) {
            // Outlook would dial a guard, and these characters can't make a formula that does anything.
            if phone.utf8.allSatisfy("0123456789+-() ./".utf8.contains) { row.add(bare: phone) } else { row.add(phone) }
        }
        for address in place(.addresses, in: Self.addressPlaces, by: Self.addressPlaces(for:)) {
            row.add(address.map { address in [6, 5, 0].compactMap { address[$0] } } ?? [], partedBy: "\n")
            for part in 1..<Self.addressParts.count { row.add(address?[part] ?? "") }
        }
        row.add(place(.links, in: ["Web Page"], by: { _ in ["Web Page"] })[0]?.text ?? "")
        // Outlook's birthday needs a year.
        let birthday = profile.birthday.flatMap { $0.first?.isNumber == true ? $0 : nil }
        row.add(birthday ?? "")
        for field in birthday == nil
            ? [ProfileField.birthday, .pronouns, .handles, .other] : [.pronouns, .handles, .other]
        {
            for entry in profile.shown(field) { note(entry, of: field) }
        }
    }

    /// Gives each entry the first free column of those that suit its label. Labelled ones choose first.
    private mutating func place(_ field: ProfileField, in columns: [String], by suited: (String?) -> [String])
        -> [Entry?]
    {
        var placed = [Entry?](repeating: nil, count: columns.count)
        let entries = profile[field]
        let waits = { (entry: Entry) in field != .emails && field != .links && entry.label == nil }
        for entry in entries.count > 1 ? entries.filter({ !waits($0) }) + entries.filter(waits) : entries {
            let places = suited(entry.label?.lowercased()).lazy.compactMap(columns.firstIndex(of:))
            if let free = places.first(where: { placed[$0] == nil }) {
                placed[free] = entry
            } else {
                note(Profile.shown(entry, of: field), of: field)
            }
        }
        return placed
    }

    private mutating func note(_ entry: ShownEntry?, of field: ProfileField) {
        guard let entry else { return }
        let isNamedByLabel = field == .handles || field == .other
        let heading = field.definition.heading
        notes.append((entry.label.map { isNamedByLabel ? $0 : "\(heading) (\($0))" } ?? heading) + ": " + entry.text)
    }

    /// Outlook hardly shows its "Primary Phone", so a number without a label counts as the mobile one.
    private static func phonePlaces(for label: String?) -> [String] {
        guard let label else { return ["Mobile Phone", "Other Phone"] }
        if label.contains("fax"), !label.contains("voice") {
            return [label.contains("home") ? "Home Fax" : "Business Fax"]
        }
        if ["cell", "mobile", "iphone"].contains(where: { label.contains($0) }) {
            return ["Mobile Phone", "Other Phone"]
        }
        if label.contains("work") { return ["Business Phone", "Business Phone 2"] }
        return label.contains("home") ? ["Home Phone", "Home Phone 2"] : ["Other Phone"]
    }

    private static func addressPlaces(for label: String?) -> [String] {
        Labels.label(label, has: "work") ? ["Business"] : Labels.label(label, has: "home") ? ["Home"] : ["Other"]
    }
}
