import FoundationEssentials
import ShakeProfiles

extension ContactStore {
    /// Stores a card in one durable commit.
    ///
    /// It updates the contact from the same device whose name and id it doesn't contradict, and else is a new one.
    ///
    /// - Parameter exchange: Names this meeting. If the device repeats it, nothing changes; but the same card with a
    ///   picture that it lacked completes the meeting, as if it had come whole.
    @discardableResult
    package func receive(
        _ profile: Profile, from device: String, exchange: String, at time: Date
    ) throws -> (contact: Contact, isNew: Bool) {
        try profile.validate()
        let arrival = Arrival(card: profile, device: device, source: .meeting, time: time, exchange: exchange)
        return try write(closingLater: true) { database in
            let (id, isNew) = try database.meetAgain(arrival) ?? database.meet(arrival)
            return (try database.knownContact(id), isNew)
        }
    }
}

/// A card, and how it came.
struct Arrival {
    let card: Profile
    let device: String
    let source: PastCard.Source
    let time: Date
    var exchange: String?

    var meeting: String? { exchange.map { device + " " + $0 } }
}

extension Database {
    /// Of the rows for a device (?1), those that an id (?2) and a name (?3) don't contradict, and how well they agree.
    private static let agrees =
        "device = ?1 AND (?2 = '' OR user_id IN ('', ?2)) AND (?3 = '' OR folded_name IN ('', ?3))"
    private static let agreement = "(user_id = ?2) + (folded_name = ?3)"

    /// The contact whom a card from this device updates: the one that agrees best, and of those the latest.
    func contactID(for card: Profile, from device: String) throws -> Int? {
        try integer(
            """
            SELECT id, \(Self.agreement) AS agreement, received_at
            FROM contacts INDEXED BY contacts_by_device WHERE \(Self.agrees)
            UNION ALL
            SELECT contact, \(Self.agreement), (SELECT received_at FROM contacts WHERE contacts.id = contact)
            FROM aliases WHERE \(Self.agrees)
            ORDER BY agreement DESC, received_at DESC LIMIT 1
            """, identity(of: card, from: device))
    }

    func identity(of card: Profile, from device: String) -> [Value] {
        [.text(device), .text(card.userID ?? ""), .text(card.foldedName)]
    }

    fileprivate func meet(_ arrival: Arrival) throws -> (id: Int, isNew: Bool) {
        let known = try contactID(for: arrival.card, from: arrival.device)
        var contact =
            try known.map { try knownContact($0) } ?? addContact(arrival.card, from: arrival.device, at: arrival.time)
        if known != nil { try update(&contact, with: arrival) }
        try run(
            """
            INSERT INTO meetings (device, exchange, contact, at, event, was_new, awaited)
            VALUES (?, ?, ?, ?, (SELECT value FROM settings WHERE name = 'event'), ?, ?)
            """,
            [
                .text(arrival.device), .text(arrival.exchange), .integer(contact.id), .time(arrival.time),
                .integer(known == nil ? 1 : 0), .text(arrival.card.has(.image) ? nil : try arrival.textDigest()),
            ])
        contact.receivedAt = arrival.time
        contact.timesMet += 1
        try save(contact)
        return (contact.id, known == nil)
    }

    /// Nil unless this exchange has been stored before.
    fileprivate func meetAgain(_ arrival: Arrival) throws -> (id: Int, isNew: Bool)? {
        let key: [Value] = [.text(arrival.device), .text(arrival.exchange)]
        let meetings = try all("SELECT contact, was_new, awaited FROM meetings WHERE device = ? AND exchange = ?", key)
        {
            (id: $0.integer(0), wasNew: $0.integer(1) != 0, awaited: $0.optionalText(2))
        }
        guard let meeting = meetings.first else { return nil }
        guard arrival.card.has(.image), meeting.awaited == (try arrival.textDigest()) else {
            return (meeting.id, false)
        }
        try run("UPDATE meetings SET awaited = NULL WHERE device = ? AND exchange = ?", key)
        var contact = try knownContact(meeting.id)
        if meeting.wasNew, try !hasHistory(contact.id) {
            contact.profile.userImage = arrival.card.userImage
            try savePicture(of: contact)
        } else {
            try update(&contact, with: arrival)
            try save(contact)
        }
        return (meeting.id, meeting.wasNew)
    }

    private func update(_ contact: inout Contact, with arrival: Arrival) throws {
        var profile = contact.profile.updated(with: arrival.card)
        // A merged contact keeps the addresses that its other selves gave.
        for other in try updateAliases(of: contact.id, with: arrival) { profile = profile.joined(with: other) }
        try change(&contact, to: profile, by: arrival)
        contact.device = arrival.device
    }

    /// Brings the alias that a card came from up to date, and returns the others.
    private func updateAliases(of id: Int, with arrival: Arrival) throws -> [Profile] {
        var aliases = try all(
            """
            SELECT json, NULL, id, \(Self.agrees) AS agrees FROM aliases WHERE contact = ?4
            ORDER BY agrees DESC, \(Self.agreement) DESC
            """, identity(of: arrival.card, from: arrival.device) + [.integer(id)]
        ) { (profile: try profile(in: $0), id: $0.integer(2), agrees: $0.integer(3) != 0) }
        if aliases.first?.agrees == true {
            let own = aliases.removeFirst()
            let profile = own.profile.updated(with: arrival.card)
            try run(
                "UPDATE aliases SET device = ?, user_id = ?, folded_name = ?, json = ? WHERE id = ?",
                identity(of: profile, from: arrival.device) + [.text(try profile.storedText()), .integer(own.id)])
        }
        return aliases.map(\.profile)
    }
}

extension Arrival {
    fileprivate func textDigest() throws -> String {
        digest(of: Array(try card.storedText().utf8))
    }
}
