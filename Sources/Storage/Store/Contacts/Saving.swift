import FoundationEssentials
import ShakeProfiles

// Every change to a contact's own rows goes through here.
extension Database {
    /// Adds a contact that is this card, and has not been met yet.
    func addContact(_ card: Profile, from device: String, at time: Date) throws -> Contact {
        let identity: [Value] = [.text(device), .text(card.userID ?? "")]
        let usualUID = Contact(device: device, profile: card).usualUID
        let isUIDTaken = try integer(
            "SELECT 1 FROM contacts WHERE device = ? AND user_id = ? UNION ALL SELECT 1 FROM details WHERE uid = ? LIMIT 1",
            identity + [.text(usualUID)])
        let id = try integer(
            """
            INSERT INTO contacts (device, user_id, received_at, first_met_at, times_met, folded_name, folded_text, json)
            VALUES (?1, ?2, ?3, ?3, 0, '', '', '{}') RETURNING id
            """, identity + [.time(time)])
        guard let id else { throw refusal(.damaged("a contact was not added")) }
        var contact = Contact(id: id, receivedAt: time, device: device, profile: card, timesMet: 0)
        // Else the new wearer of a badge would replace the last one in the user's address book.
        contact.fixedUID = isUIDTaken == nil ? usualUID : "\(device).\(id)"
        // With neither key nor id, nothing else tells it from the first import of any other store.
        if usualUID == Contact.noDevice { contact.fixedUID = "\(device).\(UInt64.random(in: 0...UInt64.max))" }
        if card.has(.image) { try savePicture(of: contact) }
        return contact
    }

    /// Writes all but the picture and the meetings, whose events it takes into the text that is searched.
    func save(_ contact: Contact) throws {
        let id = Value.integer(contact.id)
        let profile = contact.profile
        let events = try all("SELECT DISTINCT event FROM meetings WHERE contact = ? AND event IS NOT NULL", [id]) {
            $0.text(0)
        }
        try run(
            """
            UPDATE contacts SET device = ?, user_id = ?, received_at = ?, first_met_at = ?, times_met = ?,
                folded_name = ?, folded_text = ?, json = ?
            WHERE id = ?
            """,
            [
                .text(contact.device), .text(profile.userID ?? ""), .time(contact.receivedAt),
                .time(contact.firstMetAt), .integer(contact.timesMet), .text(profile.foldedName),
                .text(contact.searchText(events: events)), .text(try profile.storedText()), id,
            ])
        let uid = contact.uid == contact.usualUID ? nil : contact.uid
        try run("DELETE FROM details WHERE contact = ?", [id])
        guard uid != nil || contact.ownNote != nil || !contact.tags.isEmpty || contact.revisedAt != nil else { return }
        try run(
            "INSERT INTO details (contact, uid, own_note, tags, revised_at) VALUES (?, ?, ?, ?, ?)",
            [
                id, .text(uid), .text(contact.ownNote), .text(contact.tags.joined(separator: "\n")),
                contact.revisedAt.map(Value.time) ?? .blob(nil),
            ])
    }

    /// Makes the texts by which contacts are found, after a change in how texts are folded.
    func foldTextsAnew() throws {
        for id in try all("SELECT id FROM contacts", read: { $0.integer(0) }) {
            try save(knownContact(id, as: ContactQuery(withPictures: false)))
        }
        for alias in try all(
            "SELECT json, NULL, id FROM aliases", read: { (card: try profile(in: $0), id: $0.integer(2)) })
        {
            try run(
                "UPDATE aliases SET folded_name = ? WHERE id = ?", [.text(alias.card.foldedName), .integer(alias.id)])
        }
    }

    func savePicture(of contact: Contact) throws {
        guard let picture = contact.profile.userImage else {
            return try run("DELETE FROM pictures WHERE contact = ?", [.integer(contact.id)])
        }
        try run(
            "INSERT OR REPLACE INTO pictures (contact, bytes) VALUES (?, ?)", [.integer(contact.id), .blob(picture)])
    }
}
