import FoundationEssentials
import ShakeProfiles

extension ContactStore {
    /// Stores a card in one durable commit.
    ///
    /// It updates the contact from the same device whose name and id it doesn't contradict, and else is a new one.
    ///
    /// - Parameters:
    ///   - exchange: Names this meeting. If the device repeats it, nothing changes; but the same card with a picture
    ///     that it lacked completes the meeting, as if it had come whole.
    ///   - gave: The name of the own card that was given in return.
    @discardableResult
    package func receive(
        _ profile: Profile, from device: String, exchange: String, at time: Date, gave: String? = nil
    ) throws -> (contact: Contact, isNew: Bool) {
        try profile.validate()
        let arrival = Arrival(
            card: profile, device: device, source: .meeting, time: time, exchange: exchange, gave: gave)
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
    var gave: String?

    var meeting: String? { exchange.map { device + " " + $0 } }
}

extension Database {
    fileprivate func meet(_ arrival: Arrival) throws -> (id: Int, isNew: Bool) {
        let known = try contactID(for: arrival.card, from: arrival.device)
        var contact =
            try known.map { try knownContact($0) } ?? addContact(arrival.card, from: arrival.device, at: arrival.time)
        if known != nil { try update(&contact, with: arrival) }
        try run(
            """
            INSERT INTO meetings (device, exchange, contact, at, event, was_new, awaited, gave)
            VALUES (?, ?, ?, ?, (SELECT value FROM settings WHERE name = 'event'), ?, ?, ?)
            """,
            [
                .text(arrival.device), .text(arrival.exchange), .integer(contact.id), .time(arrival.time),
                .integer(known == nil ? 1 : 0), .text(arrival.card.has(.image) ? nil : try arrival.textDigest()),
                .text(arrival.gave),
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
        // What came from an edit, a file or a merged contact is not this device's to take away.
        if let own = try updateAlias(of: contact.id, with: arrival) {
            profile = profile.joined(with: contact.profile.additions(to: own))
        }
        try change(&contact, to: profile, by: arrival)
        contact.device = arrival.device
    }
}

extension Arrival {
    fileprivate func textDigest() throws -> String {
        digest(of: Array(try card.storedText().utf8))
    }
}
