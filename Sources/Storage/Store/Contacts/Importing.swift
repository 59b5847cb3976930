import FoundationEssentials
import ShakeProfiles

package struct ImportSummary: Encodable, Equatable, Sendable {
    package var added = 0
    package var updated = 0
    package var unchanged = 0

    package init(added: Int = 0, updated: Int = 0, unchanged: Int = 0) {
        self.added = added
        self.updated = updated
        self.unchanged = unchanged
    }
}

extension ContactStore {
    /// Takes in all of a file's cards, or none. It only adds: no address, note or tag that the store has is removed.
    package func `import`(_ cards: [ImportedCard], at time: Date) throws -> ImportSummary {
        try write { database in
            var summary = ImportSummary()
            for (index, card) in cards.enumerated() {
                do {
                    summary[keyPath: try database.import(card, now: time)] += 1
                } catch let error as ProfileError {
                    let name = card.profile.displayName.truncated(toWidth: 40)
                    throw ProfileError("Card \(index + 1), \(name): \(error)")
                }
            }
            return summary
        }
    }
}

extension Database {
    /// How many contacts of one name are compared with a card that has no key, so that a file of namesakes is quick.
    private static let mostCompared = 20

    fileprivate func `import`(_ entry: ImportedCard, now: Date) throws -> WritableKeyPath<ImportSummary, Int> {
        let card = entry.profile
        let record = entry.record
        let device = record.device ?? Contact.noDevice
        try card.validateEachField()
        guard device.isFingerprint else { throw ProfileError("Its device is not 64 hexadecimal digits.") }
        guard (1...1_000_000_000).contains(record.timesMet ?? 1) else { throw ProfileError("Its timesMet can't be.") }

        let encoder = JSONEncoder.profiles
        let entryDigest = digest(of: try encoder.encode(card) + encoder.encode(record))
        if try integer("SELECT 1 FROM imports WHERE digest = ?", [.text(entryDigest)]) != nil { return \.unchanged }

        let known = try device == Contact.noDevice ? keylessContactID(for: card) : contactID(for: card, from: device)
        let before = try known.map { try knownContact($0, as: ContactQuery(withMeetings: true)) }
        var contact = try before ?? addContact(card, from: device, at: record.receivedAt ?? now)
        // A file that gives no time is taken to be the latest word.
        let isLater = record.receivedAt.map { $0.wholeSeconds > contact.receivedAt.wholeSeconds } ?? true
        let profile = isLater ? card.joined(with: contact.profile) : contact.profile.joined(with: card)
        if before != nil, !profile.changes(since: contact.profile).isEmpty {
            try change(&contact, to: profile, by: Arrival(card: card, device: device, source: .import, time: now))
        }
        contact.ownNote = try Remarks.note(joining: contact.ownNote, record.ownNote)
        contact.tags = try Remarks.tags(contact.tags + record.tags)
        let hasNewMeetings = try addMeetings(of: record, to: &contact)

        try run("INSERT INTO imports (digest, contact) VALUES (?, ?)", [.text(entryDigest), .integer(contact.id)])
        guard contact != before || hasNewMeetings else { return \.unchanged }
        try save(contact)
        return before == nil ? \.added : \.updated
    }

    /// Two people may have one name, so it takes the same id, a shared address, or nothing new to be the same person.
    private func keylessContactID(for card: Profile) throws -> Int? {
        let identity = identity(of: card, from: Contact.noDevice)
        let same = "device = ?1 AND user_id = ?2 AND folded_name = ?3"
        let sameID = """
            SELECT id FROM contacts INDEXED BY contacts_by_device WHERE \(same)
            UNION ALL SELECT contact FROM aliases WHERE \(same) LIMIT 1
            """
        if card.has(.id), let id = try integer(sameID, identity) { return id }
        let named = "device = ?1 AND folded_name = ?3"
        let namesakes = try all(
            """
            SELECT json, NULL, contact FROM aliases WHERE \(named)
            UNION ALL SELECT * FROM (
                SELECT json, NULL, id FROM contacts INDEXED BY contacts_by_name WHERE \(named) ORDER BY id DESC LIMIT ?4)
            """, identity + [.integer(Self.mostCompared)]
        ) { (profile: try profile(in: $0), id: $0.integer(2)) }
        var text = card
        text.userImage = nil
        return namesakes.first { namesake in
            let known = namesake.profile
            if known.has(.id), card.has(.id) { return false }
            // A parent and a child may share a name and a telephone, but not a mailbox.
            let mailboxes = Set(known.emails.map(\.folded))
            if !mailboxes.isEmpty, card.has(.emails), mailboxes.isDisjoint(with: card.emails.map(\.folded)) {
                return false
            }
            return known.sharesAnAddress(with: card) || text.joined(with: known).changes(since: known).isEmpty
        }?.id
    }

    /// Adds the meetings that the contact lacks, and names those that have no event. Files hold whole seconds.
    private func addMeetings(of record: ContactRecord, to contact: inout Contact) throws -> Bool {
        let isNew = contact.timesMet == 0
        var meetings = record.meetings
        // A vCard, or the first release's JSON, tells only of these.
        for time in [record.firstMetAt, isNew ? contact.receivedAt : record.receivedAt] {
            guard let time, !meetings.contains(where: { $0.at.wholeSeconds == time.wholeSeconds }) else { continue }
            meetings.append(Meeting(at: time))
        }
        var unmatched = Dictionary(grouping: contact.meetings, by: \.at.wholeSeconds)
        var hasChanged = false
        for meeting in meetings {
            let second = meeting.at.wholeSeconds
            let event = try Remarks.event(meeting.event)
            let values: [Value] = [.integer(contact.id), .integer(second), .text(event)]
            if let candidates = unmatched[second], !candidates.isEmpty {
                let index = candidates.firstIndex { $0.event == event } ?? 0
                unmatched[second]?.remove(at: index)
                guard event != nil, candidates[index].event == nil else { continue }
                try run(
                    "UPDATE meetings SET event = ?3 WHERE contact = ?1 AND at >= ?2 AND at < ?2 + 1 AND event IS NULL",
                    values)
            } else {
                try run(
                    "INSERT INTO meetings (contact, at, event, device, exchange) VALUES (?, ?, ?, ?, ?)",
                    values + [.text(contact.device), .text("import-" + String(UInt64.random(in: 0...UInt64.max)))])
                contact.timesMet += 1
                contact.firstMetAt = min(contact.firstMetAt, meeting.at)
                contact.receivedAt = max(contact.receivedAt, meeting.at)
            }
            hasChanged = true
        }
        contact.timesMet = max(contact.timesMet, record.timesMet ?? 1)
        return hasChanged
    }
}
