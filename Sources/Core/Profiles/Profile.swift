import FoundationEssentials

/// The card that one person hands to another.
///
/// In JSON, `userName`, `userID` and `userImage` are always present, as `null` if they aren't shared. The other keys
/// are left out when empty, and unknown keys are skipped.
public struct Profile: Codable, Equatable, Sendable {
    /// The name to show.
    public var userName: String?
    /// A lasting handle. A later card from the same device, with the same id and name, updates the contact.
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
    /// The parts of `userName`, where its owner has given them.
    public var nameParts: NameParts?
    /// For some of `emails` and `phones`, a label of at most 64 bytes: `work`, `home`, `cell`, `work,fax` or free text.
    public var labels: [String: String] = [:]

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
        case userName, userID, userImage, emails, phones, links, organisation, title, note, nameParts, labels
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
        // The first release skipped these two keys, so no value of theirs may cost the card.
        let parts = try? keys.decode(NameParts.self, forKey: .nameParts)
        nameParts = parts?.isEmpty == false ? parts : nil
        labels = (try? keys.decode([String: String].self, forKey: .labels)) ?? [:]
        labels = labelsInUse.filter { $0.value.utf8.count <= ProfileLimits.labelBytes }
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
        if let nameParts, !nameParts.isEmpty { try keys.encode(nameParts, forKey: .nameParts) }
        let labels = labelsInUse
        if !labels.isEmpty { try keys.encode(labels, forKey: .labels) }
    }

    /// The labels that belong to one of the addresses or numbers.
    var labelsInUse: [String: String] {
        guard !labels.isEmpty else { return labels }
        let labelled = Set(emails + phones)
        return labels.filter { !$0.value.isEmpty && labelled.contains($0.key) }
    }
}

/// A name as address books sort it. The parts say nothing of their order, which `Profile.userName` shows.
public struct NameParts: Codable, Equatable, Sendable {
    /// The surname.
    public var family: String?
    /// The personal name.
    public var given: String?
    /// Any further names.
    public var middle: String?
    /// Such as "Dr.".
    public var prefix: String?
    /// Such as "Jr." or "PhD".
    public var suffix: String?

    /// Makes a name from whichever parts it has.
    public init(
        family: String? = nil, given: String? = nil, middle: String? = nil, prefix: String? = nil, suffix: String? = nil
    ) {
        self.family = family
        self.given = given
        self.middle = middle
        self.prefix = prefix
        self.suffix = suffix
    }

    /// From texts in the order of vCard's N. Nil if all are blank.
    package init?(_ texts: [String]) {
        let parts = (0..<5).map { $0 < texts.count && !texts[$0].trimmed.isEmpty ? texts[$0] : nil }
        self.init(family: parts[0], given: parts[1], middle: parts[2], prefix: parts[3], suffix: parts[4])
        if isEmpty { return nil }
    }

    /// All five, in the order of vCard's N.
    package var texts: [String] { [family ?? "", given ?? "", middle ?? "", prefix ?? "", suffix ?? ""] }

    var isEmpty: Bool { texts.allSatisfy(\.isEmpty) }
}
