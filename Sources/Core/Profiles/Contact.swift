import FoundationEssentials
import ShakeText

/// A person whose card was received, with where it came from and when.
public struct Contact: Encodable, Equatable, Identifiable, Sendable {
    /// Stands in for the key of a contact that came from another program's file.
    package static let noDevice = String(repeating: "0", count: 64)

    /// Its number in this device's store, which is never used again for another contact.
    public let id: Int
    /// The latest meeting.
    public package(set) var receivedAt: Date
    /// The fingerprint of the sender's key. It is all zeros for a contact from another program's file.
    public package(set) var device: String
    /// Each field as the latest card that had it gave it. The text is the sender's, so escape it wherever it is shown.
    public package(set) var profile: Profile
    /// The first meeting.
    public package(set) var firstMetAt: Date
    /// How many exchanges there have been with this person.
    public package(set) var timesMet: Int
    /// Whether another device has given the same name: a namesake, a new device, or someone pretending.
    public let hasNamesake: Bool
    /// The user's own words on this person, which no peer is ever sent.
    public package(set) var ownNote: String?
    /// The user's own tags, which no peer is ever sent.
    public package(set) var tags: [String] = []
    /// When a file or the user last changed the card.
    package var revisedAt: Date?
    /// Oldest first, and only where a query has asked for them.
    package var meetings: [Meeting] = []
    /// What address books know it by, if that isn't `usualUID`.
    package var fixedUID: String?

    /// Makes a contact for an app's own tests and previews. `firstMetAt` is `receivedAt` unless it is given.
    public init(
        id: Int = 1, receivedAt: Date = Date(), device: String = "", profile: Profile, firstMetAt: Date? = nil,
        timesMet: Int = 1, hasNamesake: Bool = false
    ) {
        self.id = id
        self.receivedAt = receivedAt
        self.device = device
        self.profile = profile
        self.firstMetAt = firstMetAt ?? receivedAt
        self.timesMet = timesMet
        self.hasNamesake = hasNamesake
    }

    /// It holds the sender's key, so that nobody can replace another's entry in an address book by taking their id.
    package var usualUID: String { profile.has(.id) ? device + "-" + (profile.userID ?? "") : device }
    package var uid: String { fixedUID ?? usualUID }
    package var hasDevice: Bool { device != Self.noDevice }

    /// How recent the card is, as vCard's REV gives it. For an imported contact, `receivedAt` is only when it was imported.
    package var revision: Date { revisedAt.map { hasDevice ? max($0, receivedAt) : $0 } ?? receivedAt }

    private enum CodingKeys: CodingKey {
        case id, receivedAt, device, profile, firstMetAt, timesMet, hasNamesake, ownNote, tags, meetings, revisedAt
    }

    /// Writes times as ISO 8601 in UTC, whatever the encoder's date strategy.
    public func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: CodingKeys.self)
        try keys.encode(id, forKey: .id)
        try keys.encode(receivedAt.timestamp, forKey: .receivedAt)
        try keys.encode(device, forKey: .device)
        try keys.encode(profile, forKey: .profile)
        try keys.encode(firstMetAt.timestamp, forKey: .firstMetAt)
        try keys.encode(timesMet, forKey: .timesMet)
        try keys.encode(hasNamesake, forKey: .hasNamesake)
        try keys.encodeIfPresent(ownNote, forKey: .ownNote)
        try keys.encodeIfPresent(revisedAt?.timestamp, forKey: .revisedAt)
        if !tags.isEmpty { try keys.encode(tags, forKey: .tags) }
        if !meetings.isEmpty { try keys.encode(meetings, forKey: .meetings) }
    }
}

package struct Meeting: Codable, Equatable, Sendable {
    package let at: Date
    /// The user's name for the occasion.
    package let event: String?
    /// The name of the user's own card that the other person got.
    package let gave: String?

    package init(at: Date, event: String? = nil, gave: String? = nil) {
        self.at = at
        self.event = event
        self.gave = gave
    }

    package func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: CodingKeys.self)
        try keys.encode(at.timestamp, forKey: .at)
        try keys.encodeIfPresent(event, forKey: .event)
        try keys.encodeIfPresent(gave, forKey: .gave)
    }
}

extension [Meeting] {
    /// Each event's name once, in order.
    package var events: [String] { compactMap(\.event).distinct }
}

extension String {
    /// Whether this is how a device's key is written: 64 lower-case hexadecimal digits.
    package var isFingerprint: Bool {
        utf8.count == 64 && utf8.allSatisfy { (0x30...0x39).contains($0) || (0x61...0x66).contains($0) }
    }
}
