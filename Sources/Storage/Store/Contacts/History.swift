import FoundationEssentials
import ShakeProfiles

/// A card as it came, and what it changed.
package struct PastCard: Encodable, Equatable, Sendable {
    package enum Source: String, Encodable, Sendable {
        case meeting, `import`, merge, edit
    }

    /// Of a contact's cards from meetings: the first, and the latest others. So a peer can't fill the disk.
    package static let mostKept = 20
    /// The same for those from imports, merges and edits, which no peer can push out.
    static let mostKeptOfOwnDoing = 200

    package let at: Date
    package let source: Source
    package let profile: Profile
    package let changes: [CardChange]

    /// What it changed, or else what it held, in lines that are safe to show.
    package var sentences: [String] {
        let fields = profile.fields.filter { $0 != .image }.map(\.rawValue)
        let holding = "a card of \(profile.displayName.truncated(toWidth: 60)) (\(fields.joined(separator: ", ")))"
        let cause = source == .meeting ? "" : ", by \(source.rawValue)"
        return (changes.isEmpty ? [holding] : changes.map(\.sentence)).map { $0 + cause }
    }
}

extension ContactStore {
    /// A contact's distinct cards, oldest first, or none if it has had only one.
    package func history(of id: Int, withPictures: Bool = true) throws -> [PastCard] {
        // A card's picture is among the old ones, unless it is the contact's present one.
        let picture = """
            CASE WHEN picture_digest IS NOT NULL THEN coalesce(
                (SELECT bytes FROM old_pictures WHERE contact = ?1 AND digest = picture_digest),
                (SELECT bytes FROM pictures WHERE contact = ?1)) END
            """
        let sql = """
            SELECT json, \(withPictures ? picture : "NULL"), at, source, changes
            FROM cards WHERE contact = ?1 ORDER BY at, id
            """
        let cards = try read { database in
            try database.all(sql, [.integer(id)]) { row in
                PastCard(
                    at: row.date(2), source: PastCard.Source(rawValue: row.text(3)) ?? .meeting,
                    profile: try database.profile(in: row), changes: row.changes(4))
            }
        }
        return cards.count > 1 ? cards : []
    }
}

extension Database {
    func hasHistory(_ id: Int) throws -> Bool {
        try integer("SELECT 1 FROM cards WHERE contact = ? LIMIT 1", [.integer(id)]) != nil
    }

    /// Gives a contact its new profile, and keeps the card that brought it about. The caller then saves the contact.
    func change(_ contact: inout Contact, to profile: Profile, by arrival: Arrival) throws {
        let id = Value.integer(contact.id)
        let before = contact.profile
        if before == arrival.card, before == profile, try !hasHistory(contact.id) { return }
        try beginHistory(of: contact)
        contact.fixedUID = contact.uid
        contact.profile = profile

        // A card that comes in two steps is one entry.
        let firstStep = try all(
            "DELETE FROM cards WHERE contact = ? AND exchange = ? RETURNING changes", [id, .text(arrival.meeting)]
        ) { $0.changes(0) }
        let changes = Array(firstStep.joined()) + profile.changes(since: before)
        let isKnown = try integer(
            "SELECT 1 FROM cards WHERE contact = ? AND json = ? AND picture_digest IS ?",
            [id, .text(try arrival.card.storedText()), .text(arrival.card.userImage.map(digest(of:)))])
        if isKnown == nil || !changes.isEmpty { try addCard(arrival, to: contact.id, changes: changes) }

        if profile.userImage != before.userImage { try savePicture(of: contact) }
        for picture in [before.userImage, arrival.card.userImage] where picture != profile.userImage {
            try keepOldPicture(picture, of: contact.id)
        }
        try trimHistory(of: contact)
    }

    /// Until now the contact itself was its only card.
    func beginHistory(of contact: Contact) throws {
        guard try !hasHistory(contact.id) else { return }
        let source: PastCard.Source = contact.hasDevice ? .meeting : .import
        let first = Arrival(card: contact.profile, device: contact.device, source: source, time: contact.firstMetAt)
        try addCard(first, to: contact.id, changes: [])
    }

    private func addCard(_ arrival: Arrival, to id: Int, changes: [CardChange]) throws {
        try run(
            """
            INSERT INTO cards (contact, at, source, exchange, json, picture_digest, changes)
            VALUES (?, ?, ?, ?, ?, ?, ?)
            """,
            [
                .integer(id), .time(arrival.time), .text(arrival.source.rawValue), .text(arrival.meeting),
                .text(try arrival.card.storedText()), .text(arrival.card.userImage.map(digest(of:))),
                .text(String(decoding: try JSONEncoder.profiles.encode(changes), as: UTF8.self)),
            ])
    }

    private func keepOldPicture(_ picture: Data?, of id: Int) throws {
        guard let picture else { return }
        try run(
            "INSERT OR IGNORE INTO old_pictures (contact, digest, bytes) VALUES (?, ?, ?)",
            [.integer(id), .text(digest(of: picture)), .blob(picture)])
    }

    private func trimHistory(of contact: Contact) throws {
        let id = Value.integer(contact.id)
        for (isFromMeeting, most) in [(1, PastCard.mostKept), (0, PastCard.mostKeptOfOwnDoing)] {
            try run(
                """
                DELETE FROM cards WHERE id > (SELECT min(id) FROM cards WHERE contact = ?1) AND id IN (
                    SELECT id FROM cards WHERE contact = ?1 AND (source = 'meeting') = ?2
                    ORDER BY id DESC LIMIT -1 OFFSET ?3)
                """, [id, .integer(isFromMeeting), .integer(most - 1)])
        }
        try run(
            """
            DELETE FROM old_pictures WHERE contact = ?1
                AND (digest = ?2 OR NOT EXISTS (SELECT 1 FROM cards WHERE contact = ?1 AND picture_digest = digest))
            """, [id, .text(contact.profile.userImage.map(digest(of:)))])
    }
}

extension Database.Row {
    fileprivate func changes(_ column: Int32) -> [CardChange] {
        (try? JSONDecoder().decode([CardChange].self, from: Data(bytes(column)))) ?? []
    }
}
