import ShakeProfiles

// Whose a card is. A contact is known by its device, id and name. Once it has been merged, edited or added to from a
// file, it is also known by its aliases: each is one device's card as that device alone gave it.
extension Database {
    /// Of the rows for a device (?1), those that an id (?2) and a name (?3) don't contradict, and how well they agree.
    private static let agrees =
        "device = ?1 AND (?2 = '' OR user_id IN ('', ?2)) AND (?3 = '' OR folded_name IN ('', ?3))"
    private static let agreement = "(user_id = ?2) + (folded_name = ?3)"
    /// Keeps a file of nameless cards under one key from taking quadratic time.
    private static let mostWeighed = 100

    /// The contact whom a card from this device updates: the one that agrees best, and of those the latest.
    func contactID(for card: Profile, from device: String) throws -> Int? {
        // `agrees`, spelt so that SQLite can look it up in an index.
        let hasName = !card.foldedName.isEmpty
        let filter =
            "device = ?1" + (card.has(.id) ? " AND user_id IN ('', ?2)" : "")
            + (hasName ? " AND folded_name IN ('', ?3)" : "")
        let index = hasName && !card.has(.id) ? "contacts_by_name" : "contacts_by_device"
        return try integer(
            """
            SELECT * FROM (
                SELECT id, \(Self.agreement) AS agreement, received_at
                FROM contacts INDEXED BY \(index) WHERE \(filter) LIMIT \(Self.mostWeighed))
            UNION ALL SELECT * FROM (
                SELECT contact, \(Self.agreement), (SELECT received_at FROM contacts WHERE contacts.id = contact)
                FROM aliases WHERE \(filter) LIMIT \(Self.mostWeighed))
            ORDER BY agreement DESC, received_at DESC LIMIT 1
            """, identity(of: card, from: device))
    }

    func identity(of card: Profile, from device: String) -> [Value] {
        [.text(device), .text(card.userID ?? ""), .text(card.foldedName)]
    }

    /// Call it before anything but its own device changes a contact. It does nothing if the contact has aliases.
    func addAlias(for contact: Contact) throws {
        try run(
            """
            INSERT INTO aliases (device, user_id, folded_name, json, contact)
            SELECT ?1, ?2, ?3, ?4, ?5 WHERE NOT EXISTS (SELECT 1 FROM aliases WHERE contact = ?5)
            """,
            identity(of: contact.profile, from: contact.device)
                + [.text(try contact.profile.storedText()), .integer(contact.id)])
    }

    /// Brings the alias that a card came from up to date.
    ///
    /// - Returns: The entries that this alias alone had given before, or nil if the contact has no aliases.
    func updateAlias(of id: Int, with arrival: Arrival) throws -> Profile? {
        let aliases = try all(
            """
            SELECT json, NULL, id, \(Self.agrees) AS agrees FROM aliases WHERE contact = ?4
            ORDER BY agrees DESC, \(Self.agreement) DESC
            """, identity(of: arrival.card, from: arrival.device) + [.integer(id)]
        ) { (profile: try profile(in: $0), id: $0.integer(2), agrees: $0.integer(3) != 0) }
        guard let own = aliases.first else { return nil }
        guard own.agrees else { return Profile() }
        let card = own.profile.updated(with: arrival.card)
        try run(
            "UPDATE aliases SET device = ?, user_id = ?, folded_name = ?, json = ? WHERE id = ?",
            identity(of: card, from: arrival.device) + [.text(try card.storedText()), .integer(own.id)])
        return aliases.dropFirst().reduce(own.profile) { $0.additions(to: $1.profile) }
    }
}
