import FoundationEssentials
import ShakeProfiles
import ShakeText

package struct ImportSummary: Encodable, Equatable, Sendable {
    package var added = 0
    package var updated = 0
    package var unchanged = 0
    /// Cards that are past a contact's limits, or hold nothing.
    package var skipped = 0
    /// Pairs of ids: an earlier contact, and a new one of the same name who may be the same person.
    package var mayBeOne: [[Int]] = []

    package init(added: Int = 0, updated: Int = 0, unchanged: Int = 0, skipped: Int = 0, mayBeOne: [[Int]] = []) {
        self.added = added
        self.updated = updated
        self.unchanged = unchanged
        self.skipped = skipped
        self.mayBeOne = mayBeOne
    }
}

/// One import of a file's cards. It only adds: no entry, note or tag that the store has is removed.
///
/// It commits a batch at a time, so that a running device can store a card in between. Running an import again
/// completes one that was cut short.
package struct ContactImport {
    private static let batchCards = 2000
    private static let batchBytes = 16 << 20

    private let store: ContactStore
    private let time: Date
    /// Contacts past this id come from this import.
    private let lastEarlierID: Int
    private let onSkip: (_ number: Int, ImportedCard, ProfileError) -> Void
    private var batch: [ImportedCard] = []
    private var bytes = 0
    private var count = 0
    private var summary = ImportSummary()

    /// - Parameter onSkip: Hears of each card that can't be taken, with its number from 1.
    package init(
        into store: ContactStore, at time: Date, onSkip: @escaping (_ number: Int, ImportedCard, ProfileError) -> Void
    ) throws {
        self.store = store
        self.time = time
        self.onSkip = onSkip
        lastEarlierID = try store.read { try $0.integer("SELECT max(id) FROM contacts") } ?? 0
    }

    package mutating func add(_ card: ImportedCard) throws {
        batch.append(card)
        bytes += card.profile.size
        if batch.count == Self.batchCards || bytes >= Self.batchBytes { try commit() }
    }

    package mutating func finish() throws -> ImportSummary {
        try commit()
        return summary
    }

    private mutating func commit() throws {
        try store.write { database in
            try database.execute(script: "PRAGMA cache_size = -16384")
            for card in batch {
                count += 1
                do {
                    try take(card, into: database)
                } catch let error as ProfileError {
                    summary.skipped += 1
                    onSkip(count, card, error)
                }
            }
        }
        batch = []
        bytes = 0
    }

    /// It throws a `ProfileError` only before it has written anything.
    private mutating func take(_ entry: ImportedCard, into database: Database) throws {
        let (card, record) = (entry.profile, entry.record)
        if let fault = entry.fault { throw ProfileError(fault) }
        guard !entry.isEmpty else { throw ProfileError("It holds nothing.") }
        try card.validate(within: .contact)
        let meetings = try record.meetings.map {
            Meeting(at: $0.at, event: try Remarks.event($0.event), gave: try Remarks.event($0.gave))
        }

        let digests = try Digests(of: entry)
        if try database.importedContact(digests.whole) != nil {
            summary.unchanged += 1
            return
        }
        let before = try knownID(of: entry, digests, in: database).map { try database.knownContact($0) }
        let ownNote = try Remarks.note(Remarks.joining(before?.ownNote, record.ownNote))
        let tags = try Remarks.tags((before?.tags ?? []) + record.tags)

        var contact = try before.map { try update($0, with: entry, in: database) } ?? add(entry, to: database)
        contact.ownNote = ownNote
        contact.tags = tags
        let hasNewMeetings = try database.add(meetings, of: record, to: &contact)
        for digest in [digests.whole, digests.card].compactMap({ $0 }) {
            try database.run("INSERT OR IGNORE INTO imports VALUES (?, ?)", [.text(digest), .integer(contact.id)])
        }
        let isChanged = contact != before || hasNewMeetings
        contact.revisedAt = [contact.revisedAt, record.revisedAt].compactMap { $0 }.max()
        if isChanged || contact != before { try database.save(contact) }
        if before == nil {
            summary.added += 1
        } else if isChanged {
            summary.updated += 1
        } else {
            summary.unchanged += 1
        }
    }

    private func knownID(of entry: ImportedCard, _ digests: Digests, in database: Database) throws -> Int? {
        if let device = entry.record.device, device != Contact.noDevice {
            return try database.contactID(for: entry.profile, from: device)
        }
        return try digests.card.flatMap(database.importedContact)
            ?? database.keylessContactID(for: entry.profile, changeableUpTo: lastEarlierID)
    }

    private mutating func add(_ entry: ImportedCard, to database: Database) throws -> Contact {
        let card = entry.profile
        let namesake = try database.integer(
            "SELECT id FROM contacts WHERE folded_name = ?1 AND ?1 <> '' LIMIT 1", [.text(card.foldedName)])
        var contact = try database.addContact(
            card, from: entry.record.device ?? Contact.noDevice, at: entry.record.receivedAt ?? time)
        // Under the UID that it came with, an export updates the card in the address book that it came from.
        let ownID = card.userID.flatMap { String($0.prefix(64)).isFingerprint ? nil : $0 }
        if !contact.hasDevice, let uid = entry.record.uid ?? ownID,
            try database.integer("SELECT 1 FROM details WHERE uid = ?", [.text(uid)]) == nil, uid != contact.usualUID
        {
            contact.fixedUID = uid
        }
        if let namesake { summary.mayBeOne.append([namesake, contact.id]) }
        return contact
    }

    private func update(_ known: Contact, with entry: ImportedCard, in database: Database) throws -> Contact {
        var contact = known
        let card = entry.profile
        // Anyone can write a key into a file, so what a device gave in person goes first.
        let wasMet = try database.wasMetInPerson(contact.id)
        let wins = !wasMet && isLater(entry.record, than: contact)
        var profile = wins ? card.joined(with: contact.profile) : contact.profile.joined(with: card)
        if wasMet { profile.note = contact.profile.note ?? card.note }
        try profile.validate(within: .contact)
        let hasOtherPicture = card.has(.image) && card.userImage != profile.userImage
        guard profile != contact.profile || !profile.includes(card) || hasOtherPicture else { return contact }
        if contact.hasDevice { try database.addAlias(for: contact) }
        let arrival = Arrival(card: card, device: contact.device, source: .import, time: time)
        try database.change(&contact, to: profile, by: arrival)
        contact.fixedUID = profile == known.profile ? known.fixedUID : contact.fixedUID
        return contact
    }

    /// A file that gives no time is taken to be the latest word.
    private func isLater(_ record: ContactRecord, than contact: Contact) -> Bool {
        guard let told = record.revisedAt ?? record.receivedAt else { return true }
        // When another program's card was imported says nothing of its age.
        let known = record.revisedAt != nil && !contact.hasDevice ? contact.revisedAt : contact.revision
        return known.map { told.wholeSeconds > $0.wholeSeconds } ?? true
    }
}

/// By these, a card that was imported before is known again.
private struct Digests {
    let whole: String
    /// Of the card alone, if it has neither key nor id to be known by.
    let card: String?

    init(of entry: ImportedCard) throws {
        let text = try entry.profile.storedText() + (entry.profile.userImage.map(digest(of:)) ?? "")
        whole = digest(of: try Data(text.utf8) + JSONEncoder.profiles.encode(entry.record))
        let isAnonymous = !entry.profile.has(.id) && (entry.record.device ?? Contact.noDevice) == Contact.noDevice
        card = isAnonymous ? digest(of: Data(text.utf8)) : nil
    }
}

extension Profile {
    /// Roughly the memory that it takes.
    fileprivate var size: Int {
        ProfileField.allCases.flatMap { self[$0] }.flatMap(\.parts).reduce(userImage?.count ?? 0) {
            $0 + 16 + $1.utf8.count
        }
    }
}

extension Database {
    /// How many contacts of one name are compared with a card that has no key, so that a file of namesakes is quick.
    private static let mostCompared = 20

    fileprivate func importedContact(_ digest: String) throws -> Int? {
        try integer("SELECT contact FROM imports WHERE digest = ?", [.text(digest)])
    }

    fileprivate func wasMetInPerson(_ id: Int) throws -> Bool {
        try integer(
            "SELECT 1 FROM meetings INDEXED BY meetings_in_person WHERE contact = ? AND exchange NOT GLOB 'import-*' LIMIT 1",
            [.integer(id)]) != nil
    }

    /// The imported contact of this name who has the same id, or else is surely the same person.
    fileprivate func keylessContactID(for card: Profile, changeableUpTo lastID: Int) throws -> Int? {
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
            SELECT * FROM (SELECT json, NULL, contact FROM aliases WHERE \(named) LIMIT ?4)
            UNION ALL SELECT * FROM (
                SELECT json, NULL, id FROM contacts INDEXED BY contacts_by_name WHERE \(named) ORDER BY id DESC LIMIT ?4)
            """, identity + [.integer(Self.mostCompared)]
        ) { (profile: try profile(in: $0), id: $0.integer(2)) }
        let fitting = namesakes.filter { $0.profile.isSurelySamePerson(as: card, allowingChanges: $0.id <= lastID) }
        return fitting.first { $0.profile.includes(card) }?.id
            ?? (fitting.map(\.id).distinct.count == 1 ? fitting[0].id : nil)
    }

    /// Adds the meetings that the contact lacks, and names those that have no event. Files hold whole seconds.
    ///
    /// - Returns: Whether any has changed.
    fileprivate func add(_ listed: [Meeting], of record: ContactRecord, to contact: inout Contact) throws -> Bool {
        var bySecond = Dictionary(grouping: listed, by: \.at.wholeSeconds)
        // Some files tell only of the first meeting and the latest.
        for time in [record.firstMetAt, contact.timesMet == 0 ? contact.receivedAt : record.receivedAt] {
            if let time, bySecond[time.wholeSeconds] == nil { bySecond[time.wholeSeconds] = [Meeting(at: time)] }
        }
        let within = "contact = ?1 AND at >= ?2 AND at < ?2 + 1"
        var hasChanged = false
        for (second, meetings) in bySecond {
            let key: [Value] = [.integer(contact.id), .integer(second)]
            var events = try all("SELECT event FROM meetings WHERE \(within)", key) { $0.optionalText(0) }
            for meeting in meetings {
                let values = key + [.text(meeting.event)]
                if events.isEmpty {
                    let exchange = "import-" + String(UInt64.random(in: 0...UInt64.max))
                    try run(
                        "INSERT INTO meetings (contact, at, event, gave, device, exchange) VALUES (?, ?, ?, ?, ?, ?)",
                        values + [.text(meeting.gave), .text(contact.device), .text(exchange)])
                    contact.timesMet += 1
                    contact.firstMetAt = min(contact.firstMetAt, meeting.at)
                    contact.receivedAt = max(contact.receivedAt, meeting.at)
                } else {
                    let known = events.remove(at: events.firstIndex(of: meeting.event) ?? 0)
                    guard known == nil, meeting.event != nil else { continue }
                    try run("UPDATE meetings SET event = ?3 WHERE \(within) AND event IS NULL", values)
                }
                hasChanged = true
            }
        }
        contact.timesMet = max(contact.timesMet, record.timesMet ?? 1)
        return hasChanged
    }
}
