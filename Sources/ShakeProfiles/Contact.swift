import FoundationEssentials

/// A profile that was received, with where it came from and when.
public struct Contact: Encodable, Equatable, Identifiable, Sendable {
    /// Its number in this device's store, which is never used again for another contact.
    public let id: Int
    /// The latest meeting.
    public let receivedAt: Date
    /// The fingerprint of the sender's key.
    public let device: String
    /// The card as it was at the latest meeting. Its text is the sender's, so escape it wherever it is shown.
    public let profile: Profile
    /// The first meeting.
    public let firstMetAt: Date
    /// How many exchanges there have been with this person.
    public let timesMet: Int
    /// Whether another device has given the same name: a namesake, a new device, or someone pretending.
    public let hasNamesake: Bool

    package init(
        id: Int, receivedAt: Date, device: String, profile: Profile, firstMetAt: Date, timesMet: Int, hasNamesake: Bool
    ) {
        self.id = id
        self.receivedAt = receivedAt
        self.device = device
        self.profile = profile
        self.firstMetAt = firstMetAt
        self.timesMet = timesMet
        self.hasNamesake = hasNamesake
    }

    private enum CodingKeys: CodingKey {
        case id, receivedAt, device, profile, firstMetAt, timesMet, hasNamesake
    }

    /// Writes times as ISO 8601 in UTC, whatever the encoder's date strategy.
    public func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: CodingKeys.self)
        try keys.encode(id, forKey: .id)
        try keys.encode(receivedAt.formatted(.iso8601), forKey: .receivedAt)
        try keys.encode(device, forKey: .device)
        try keys.encode(profile, forKey: .profile)
        try keys.encode(firstMetAt.formatted(.iso8601), forKey: .firstMetAt)
        try keys.encode(timesMet, forKey: .timesMet)
        try keys.encode(hasNamesake, forKey: .hasNamesake)
    }
}
