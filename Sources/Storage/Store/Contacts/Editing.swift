import FoundationEssentials
import ShakeProfiles

// What the user does to contacts. A `ProfileError` says why it can't be done, and then nothing has changed.
extension ContactStore {
    /// Sets the user's own note, or with nil removes it.
    package func setNote(_ text: String?, on id: Int) throws {
        try edit(id) { $0.ownNote = try Remarks.note(text) }
    }

    /// Changes a contact's card. What is added to its lists and note stays when its device is met again.
    package func editCard(of id: Int, from before: Profile, to draft: Profile, at time: Date) throws {
        let profile = try Cards.editedContact(draft, from: before)
        try write { database in
            var contact = try database.namedContact(id)
            guard contact.profile == before else { throw ProfileError("It has changed meanwhile. Try again.") }
            guard profile != contact.profile else { return }
            try database.addAlias(for: contact)
            let arrival = Arrival(card: profile, device: contact.device, source: .edit, time: time)
            try database.change(&contact, to: profile, by: arrival)
            contact.revisedAt = time
            try database.save(contact)
        }
    }

    /// Replaces a contact's tags with what `change` makes of them, and returns those.
    @discardableResult
    package func changeTags(on id: Int, _ change: ([String]) throws -> [String]) throws -> [String] {
        try edit(id) { $0.tags = try Remarks.tags(change($0.tags)) }.tags
    }

    /// The name that each meeting gets from now on.
    package func currentEvent() throws -> String? {
        try read { try $0.text("SELECT value FROM settings WHERE name = 'event'") }
    }

    package func setCurrentEvent(_ name: String?) throws {
        let event = try Remarks.event(name)
        try write { try $0.run("UPDATE settings SET value = ? WHERE name = 'event'", [.text(event)]) }
    }

    /// Names past meetings, and returns how many.
    ///
    /// - Parameters:
    ///   - ids: Only those with these contacts, unless it is empty.
    ///   - since: All from this time on. With nil, each contact's latest.
    @discardableResult
    package func nameMeetings(_ name: String?, with ids: [Int], since: Date?) throws -> Int {
        let event = try Remarks.event(name)
        let start = since.map(Database.Value.time) ?? .blob(nil)
        return try write { database in
            let everyone = {
                try database.all("SELECT id FROM contacts WHERE received_at >= ?", [start]) { $0.integer(0) }
            }
            var count = 0
            for id in ids.isEmpty ? try everyone() : ids {
                let contact = try database.namedContact(id)
                try database.run(
                    """
                    UPDATE meetings SET event = ?1
                    WHERE contact = ?2 AND at >= coalesce(?3, (SELECT max(at) FROM meetings WHERE contact = ?2))
                    """, [.text(event), .integer(id), start])
                count += database.changes
                try database.save(contact)
            }
            return count
        }
    }

    /// Joins two contacts that are one person, under the first one's number. Meeting either then updates it.
    ///
    /// Where they differ, the one met later wins. The lists, notes, tags, meetings and past cards of both are kept.
    @discardableResult
    package func merge(_ otherID: Int, into id: Int) throws -> Contact {
        guard id != otherID else { throw ProfileError("Name two different contacts.") }
        return try write { database in
            var kept = try database.namedContact(id)
            let other = try database.namedContact(otherID)
            for contact in [kept, other] {
                try database.beginHistory(of: contact)
                try database.addAlias(for: contact)
            }
            for table in ["meetings", "cards", "old_pictures", "aliases", "imports"] {
                try database.run(
                    "UPDATE OR IGNORE \(table) SET contact = ? WHERE contact = ?", [.integer(id), .integer(otherID)])
            }
            try database.run("DELETE FROM contacts WHERE id = ?", [.integer(otherID)])

            // What a device gave counts for more than what a file did.
            let rank = { (contact: Contact) in (contact.hasDevice ? 1 : 0, contact.receivedAt) }
            let later = rank(other) > rank(kept) ? other : kept
            let earlier = later.id == id ? other : kept
            let arrival = Arrival(card: other.profile, device: other.device, source: .merge, time: Date())
            let profile = later.profile.joined(with: earlier.profile)
            try profile.validate(within: .contact)
            try database.change(&kept, to: profile, by: arrival)
            kept.revisedAt = arrival.time
            kept.device = later.device
            kept.receivedAt = max(kept.receivedAt, other.receivedAt)
            kept.firstMetAt = min(kept.firstMetAt, other.firstMetAt)
            kept.timesMet += other.timesMet
            kept.ownNote = try Remarks.note(Remarks.joining(kept.ownNote, other.ownNote))
            kept.tags = try Remarks.tags(kept.tags + other.tags)
            try database.save(kept)
            return try database.knownContact(id)
        }
    }

    /// Removes a contact with all that belongs to it, and returns whether there was one.
    @discardableResult
    package func delete(_ id: Int) throws -> Bool {
        try read { database in
            try database.run("DELETE FROM contacts WHERE id = ?", [.integer(id)])
            let existed = database.changes > 0
            // Clears the old pages out of the log. A reader may prevent that, and isn't worth waiting for.
            try? database.execute(script: "PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)")
            database.waitForLocks()
            return existed
        }
    }

    @discardableResult
    private func edit(_ id: Int, _ change: (inout Contact) throws -> Void) throws -> Contact {
        try write { database in
            var contact = try database.namedContact(id)
            try change(&contact)
            try database.save(contact)
            return contact
        }
    }
}

extension Database {
    /// For an id that the user has given.
    fileprivate func namedContact(_ id: Int) throws -> Contact {
        guard let contact = try contact(id) else { throw ProfileError("There is no contact \(id).") }
        return contact
    }
}
