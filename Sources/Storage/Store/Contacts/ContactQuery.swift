import FoundationEssentials
import ShakeProfiles
import ShakeText

/// Which contacts to read, and how much of each.
package struct ContactQuery: Sendable {
    /// Words that must all occur somewhere in the card or the user's remarks, as `Search` compares them.
    package var search: String
    /// Only people who were last met at this time or later.
    package var since: Date?
    package var withPictures: Bool
    package var withMeetings: Bool
    /// Without, `hasNamesake` is always false.
    package var withNamesakes = true
    /// Only this many of the latest, newest first. Otherwise all come, oldest first.
    package var latest: Int?

    package init(
        search: String = "", since: Date? = nil, withPictures: Bool = true, withMeetings: Bool = false,
        latest: Int? = nil
    ) {
        self.search = search
        self.since = since
        self.withPictures = withPictures
        self.withMeetings = withMeetings
        self.latest = latest
    }

    fileprivate var filter: (sql: String, values: [Database.Value]) {
        let search = Search(search)
        let anyOf = { (forms: [String]) in forms.map { _ in "instr(folded_text, ?)" }.joined(separator: " OR ") }
        let words = search.words.map { " AND (\(anyOf($0)))" }.joined()
        return (
            "WHERE received_at >= ? AND (1\(words)\(search.numbers.isEmpty ? "" : " OR " + anyOf(search.numbers)))",
            [.real(since?.timeIntervalSince1970 ?? -.infinity)]
                + (search.words.joined() + search.numbers).map { .text($0) }
        )
    }
}

extension ContactStore {
    /// Hands over one contact at a time, from one snapshot. `body` must not call this store.
    package func forEachContact(_ query: ContactQuery = ContactQuery(), _ body: (Contact) throws -> Void) throws {
        let (filter, values) = query.filter
        let order = query.latest == nil ? "received_at, id" : "received_at DESC, id DESC"
        try read { database in
            try database.contacts(
                "\(filter) ORDER BY \(order) LIMIT ?", values + [.integer(query.latest ?? -1)], as: query, each: body)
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
        return try read { try $0.integer("SELECT count(*) FROM contacts \(filter)", values) ?? 0 }
    }

    package func contact(_ id: Int, withPicture: Bool = true, withMeetings: Bool = false) throws -> Contact? {
        try read { try $0.contact(id, as: ContactQuery(withPictures: withPicture, withMeetings: withMeetings)) }
    }

    /// The contacts with just this name, or else those whose name has all of its words.
    package func contacts(named typed: String) throws -> [Contact] {
        let words = typed.folded.split(separator: " ")
        guard !words.isEmpty else { return [] }
        var exact: [Contact] = []
        var partial: [Contact] = []
        try forEachContact(ContactQuery(search: typed, withPictures: false)) { contact in
            let name = contact.profile.displayName.folded.split(separator: " ")
            if name.joined().elementsEqual(words.joined()) { exact.append(contact) }
            if words.allSatisfy(name.contains) { partial.append(contact) }
        }
        return exact.isEmpty ? partial : exact
    }

    package func hasContact(_ id: Int) throws -> Bool {
        try read { try $0.integer("SELECT id FROM contacts WHERE id = ?", [.integer(id)]) != nil }
    }
}

extension Database {
    func contact(_ id: Int, as query: ContactQuery = ContactQuery()) throws -> Contact? {
        var found: Contact?
        try contacts("WHERE id = ?", [.integer(id)], as: query) { found = $0 }
        return found
    }

    /// For an id that the store itself has given.
    func knownContact(_ id: Int, as query: ContactQuery = ContactQuery()) throws -> Contact {
        guard let contact = try contact(id, as: query) else { throw refusal(.damaged("contact \(id) is missing")) }
        return contact
    }

    fileprivate func contacts(
        _ clauses: String, _ values: [Value], as query: ContactQuery, each: (Contact) throws -> Void
    ) throws {
        let picture = "(SELECT bytes FROM pictures WHERE contact = this.id)"
        // The name of an event or of a card holds no tab or line end.
        let meetings = """
            (SELECT group_concat(CAST(at AS INTEGER) || char(9) || ifnull(event, '') || char(9) || ifnull(gave, ''), char(10))
            FROM meetings WHERE contact = this.id)
            """
        // Two ranges rather than "<>", so that one device's many cards of one name aren't walked through.
        let namesake = "SELECT 1 FROM contacts WHERE folded_name = this.folded_name AND device"
        let hasNamesake =
            "folded_name <> '' AND (EXISTS (\(namesake) < this.device) OR EXISTS (\(namesake) > this.device))"
        let sql = """
            SELECT json, \(query.withPictures ? picture : "NULL"), id, received_at, device, first_met_at, times_met,
                \(query.withNamesakes ? hasNamesake : "0"),
                uid, own_note, tags, \(query.withMeetings ? meetings : "NULL"), revised_at
            FROM contacts AS this LEFT JOIN details ON details.contact = this.id \(clauses)
            """
        try run(sql, values) { row in
            var contact = Contact(
                id: row.integer(2), receivedAt: row.date(3), device: row.text(4), profile: try profile(in: row),
                firstMetAt: row.date(5), timesMet: row.integer(6), hasNamesake: row.integer(7) != 0)
            if !row.isNull(10) {
                contact.fixedUID = row.optionalText(8)
                contact.revisedAt = row.isNull(12) ? nil : row.date(12)
                contact.ownNote = row.optionalText(9)
                contact.tags = row.bytes(10).split(separator: 0x0A).map { String(decoding: $0, as: UTF8.self) }
            }
            if !row.isNull(11) {
                contact.meetings = row.bytes(11).split(separator: 0x0A).map { Meeting(line: .init(rebasing: $0)) }
                if contact.meetings.count > 1 { contact.meetings.sort { $0.at < $1.at } }
            }
            try each(contact)
        }
    }
}

extension Meeting {
    /// From Unix seconds, the event and the card that was given, with tabs between them.
    fileprivate init(line: UnsafeRawBufferPointer) {
        var rest = line[...]
        func next() -> String? {
            let part = rest.prefix { $0 != 0x09 }
            rest = rest.dropFirst(part.count + 1)
            return part.isEmpty ? nil : String(decoding: UnsafeRawBufferPointer(rebasing: part), as: UTF8.self)
        }
        self.init(at: Date(clamping: Double(next().flatMap { Int($0) } ?? 0)), event: next(), gave: next())
    }
}
