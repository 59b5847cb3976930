import FoundationEssentials
import ShakeProfiles

/// Which contacts to read, and how much of each.
package struct ContactQuery: Sendable {
    /// Words that must all occur somewhere in the card's text, whatever their case and accents.
    package var search: String
    /// Only people who were last met at this time or later.
    package var since: Date?
    package var withPictures: Bool
    /// Only this many of the latest, newest first. Otherwise all come, oldest first.
    package var latest: Int?

    package init(search: String = "", since: Date? = nil, withPictures: Bool = true, latest: Int? = nil) {
        self.search = search
        self.since = since
        self.withPictures = withPictures
        self.latest = latest
    }

    /// SQLite bounds the depth of an expression, so the words past this many are looked for as one phrase.
    private static let mostWords = 16

    fileprivate var filter: (sql: String, values: [Database.Value]) {
        let words = search.folded.split(separator: " ", maxSplits: Self.mostWords - 1)
        return (
            "WHERE received_at >= ?" + String(repeating: " AND instr(folded_text, ?)", count: words.count),
            [.real(since?.timeIntervalSince1970 ?? -.infinity)] + words.map { .text(String($0)) }
        )
    }
}

extension ContactStore {
    /// Hands over one contact at a time, from one snapshot. `body` must not call this store.
    package func forEachContact(_ query: ContactQuery = ContactQuery(), _ body: (Contact) throws -> Void) throws {
        let (filter, values) = query.filter
        let order = query.latest == nil ? "received_at, id" : "received_at DESC, id DESC"
        try database.withLock { database in
            try database.contacts(
                "\(filter) ORDER BY \(order) LIMIT ?", values + [.integer(query.latest ?? -1)],
                withPictures: query.withPictures, each: body)
        }
    }

    package func contacts(_ query: ContactQuery = ContactQuery()) throws -> [Contact] {
        var contacts: [Contact] = []
        try forEachContact(query) { contacts.append($0) }
        return contacts
    }

    /// How many contacts the query's search and time match.
    package func count(_ query: ContactQuery = ContactQuery()) throws -> Int {
        let (filter, values) = query.filter
        return try database.withLock { try $0.integer("SELECT count(*) FROM contacts \(filter)", values) ?? 0 }
    }

    package func contact(_ id: Int, withPicture: Bool = true) throws -> Contact? {
        try database.withLock { try $0.contact(id, withPicture: withPicture) }
    }

    /// When a contact was met, newest first.
    package func meetings(with id: Int, latest: Int) throws -> [Date] {
        try database.withLock { database in
            let sql = "SELECT at FROM meetings WHERE contact = ? ORDER BY at DESC LIMIT ?"
            return try database.all(sql, [.integer(id), .integer(latest)]) { $0.date(0) }
        }
    }
}

extension Database {
    func contact(_ id: Int, withPicture: Bool = true) throws -> Contact? {
        var found: Contact?
        try contacts("WHERE id = ?", [.integer(id)], withPictures: withPicture) { found = $0 }
        return found
    }

    fileprivate func contacts(
        _ clauses: String, _ values: [Value], withPictures: Bool, each: (Contact) throws -> Void
    ) throws {
        // Two ranges rather than "<>", so that one device's many cards of one name aren't walked through.
        let namesake = "SELECT 1 FROM contacts WHERE folded_name = this.folded_name AND device"
        let sql = """
            SELECT json, \(withPictures ? "(SELECT bytes FROM pictures WHERE contact = this.id)" : "NULL"),
                id, received_at, device, first_met_at, times_met,
                folded_name <> '' AND (EXISTS (\(namesake) < this.device) OR EXISTS (\(namesake) > this.device))
            FROM contacts AS this \(clauses)
            """
        try run(sql, values) { row in
            try each(
                Contact(
                    id: row.integer(2), receivedAt: row.date(3), device: row.text(4), profile: try profile(in: row),
                    firstMetAt: row.date(5), timesMet: row.integer(6), hasNamesake: row.integer(7) != 0))
        }
    }
}

extension Database.Row {
    /// Kept between the years 1970 and 9999, which every format that we write can hold.
    fileprivate func date(_ column: Int32) -> Date {
        Date(timeIntervalSince1970: min(max(real(column), 0), 253_402_214_400))
    }
}
