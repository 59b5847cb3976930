import FoundationEssentials

/// The card that one person hands to another.
///
/// In JSON, `userName`, `userID` and `userImage` are always present, as `null` if they aren't shared. The other keys
/// are left out when empty, and unknown keys are skipped.
public struct Profile: Codable, Equatable, Sendable {
    /// The name to show.
    public var userName: String?
    /// A lasting handle. A second card from the same device with the same id replaces the first.
    public var userID: String?
    /// A JPEG or PNG file of at most 256 KiB.
    public var userImage: Data?
    /// E-mail addresses, the preferred one first.
    public var emails: [String]
    /// Telephone numbers, the preferred one first.
    public var phones: [String]
    /// Web addresses.
    public var links: [String]
    /// The company, school or club.
    public var organisation: String?
    /// The role there.
    public var title: String?
    /// Free text, which may have several lines.
    public var note: String?

    /// Makes a profile from whichever fields are to be given.
    public init(
        userName: String? = nil, userID: String? = nil, userImage: Data? = nil, emails: [String] = [],
        phones: [String] = [], links: [String] = [], organisation: String? = nil, title: String? = nil,
        note: String? = nil
    ) {
        self.userName = userName
        self.userID = userID
        self.userImage = userImage
        self.emails = emails
        self.phones = phones
        self.links = links
        self.organisation = organisation
        self.title = title
        self.note = note
    }

    private enum CodingKeys: CodingKey {
        case userName, userID, userImage, emails, phones, links, organisation, title, note
    }

    /// Reads a profile in which any key may be missing.
    public init(from decoder: any Decoder) throws {
        let keys = try decoder.container(keyedBy: CodingKeys.self)
        self.init(
            userName: try keys.decodeIfPresent(String.self, forKey: .userName),
            userID: try keys.decodeIfPresent(String.self, forKey: .userID),
            userImage: try keys.decodeIfPresent(Data.self, forKey: .userImage),
            emails: try keys.decodeIfPresent([String].self, forKey: .emails) ?? [],
            phones: try keys.decodeIfPresent([String].self, forKey: .phones) ?? [],
            links: try keys.decodeIfPresent([String].self, forKey: .links) ?? [],
            organisation: try keys.decodeIfPresent(String.self, forKey: .organisation),
            title: try keys.decodeIfPresent(String.self, forKey: .title),
            note: try keys.decodeIfPresent(String.self, forKey: .note))
    }

    /// Writes the first three keys always, and the others when they hold something.
    public func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: CodingKeys.self)
        try keys.encode(userName, forKey: .userName)
        try keys.encode(userID, forKey: .userID)
        try keys.encode(userImage, forKey: .userImage)
        for (key, list) in [(CodingKeys.emails, emails), (.phones, phones), (.links, links)] where !list.isEmpty {
            try keys.encode(list, forKey: key)
        }
        for (key, text) in [(CodingKeys.organisation, organisation), (.title, title), (.note, note)] {
            if let text, !text.isEmpty { try keys.encode(text, forKey: key) }
        }
    }
}
