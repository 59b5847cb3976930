/// Writes contacts in the columns that Outlook maps by itself. What has no column goes into the notes.
enum OutlookWriter {
    private static let emailColumns = ["E-mail Address", "E-mail 2 Address", "E-mail 3 Address"]
    private static let phoneColumns = [
        "Mobile Phone", "Business Phone", "Business Phone 2", "Home Phone", "Home Phone 2", "Business Fax", "Home Fax",
        "Primary Phone", "Other Phone",
    ]
    /// A version that takes the byte order mark for part of the first heading loses only "Dr.".
    static let columns =
        ["Title", "First Name", "Middle Name", "Last Name", "Suffix", "Company", "Job Title"] + emailColumns
        + phoneColumns + ["Web Page", "Categories", "Notes"]

    static func row(for contact: Contact) -> [UInt8] {
        let profile = contact.profile
        let name = profile.partsForAddressBooks
        var row = CSVRow()
        for text in [name.prefix, name.given, name.middle, name.family, name.suffix] { row.add(text ?? "") }
        row.add(profile.organisation ?? "")
        row.add(profile.title ?? "")

        let emails = profile.texts(of: .emails)
        for index in emailColumns.indices { row.add(index < emails.count ? emails[index] : "") }
        var unplaced = Array(emails.dropFirst(emailColumns.count))

        var phones = [String](repeating: "", count: phoneColumns.count)
        for phone in profile.texts(of: .phones) {
            let label = profile.labels[phone]
            let places = places(for: label).compactMap(phoneColumns.firstIndex(of:))
            if let free = places.first(where: { phones[$0].isEmpty }) {
                phones[free] = phone
            } else {
                unplaced.append("Phone" + (label.map { " (\($0))" } ?? "") + ": " + phone)
            }
        }
        for phone in phones {
            // Outlook would dial an apostrophe, and these characters can't make a formula that does anything.
            if phone.utf8.allSatisfy(isOfNumber) { row.add(bare: phone) } else { row.add(phone) }
        }

        let links = profile.texts(of: .links)
        row.add(links.first ?? "")
        row.add(contact.tags.joined(separator: ";"))
        let remarks = VCardWriter.remarks(ownNote: contact.ownNote, events: contact.meetings.events)
        var notes = profile.texts(of: .note) + unplaced
        notes += links.dropFirst()
        if !remarks.isEmpty { notes.append(remarks) }
        row.add(notes.joined(separator: "\n"))
        return row.finished()
    }

    private static func places(for label: String?) -> [String] {
        guard let label = label?.lowercased() else { return ["Primary Phone", "Other Phone"] }
        if label.contains("fax") { return [label.contains("home") ? "Home Fax" : "Business Fax"] }
        if ["cell", "mobile", "iphone"].contains(where: { label.contains($0) }) {
            return ["Mobile Phone", "Other Phone"]
        }
        if label.contains("work") { return ["Business Phone", "Business Phone 2"] }
        return label.contains("home") ? ["Home Phone", "Home Phone 2"] : ["Other Phone"]
    }

    private static func isOfNumber(_ byte: UInt8) -> Bool {
        (0x30...0x39).contains(byte) || "+-() ./".utf8.contains(byte)
    }
}
