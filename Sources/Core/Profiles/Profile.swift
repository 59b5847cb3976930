import FoundationEssentials

/// The card that one person hands to another.
///
/// In JSON, `userName`, `userID` and `userImage` are always present, as `null` if they aren't shared. The other keys
/// are left out when empty, and unknown keys are skipped.
public struct Profile: Codable, Equatable, Sendable {
    /// The name to show.
    public var userName: String?
    /// A lasting id. A later card from the same device, with the same id and name, updates the contact.
    public var userID: String?
    /// A JPEG or PNG file of at most 256 KiB. Its metadata is taken out before it is given.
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
    /// How the name is pronounced, as Japanese and Chinese address books sort it.
    public var reading: NameParts?
    /// What friends call this person.
    public var nickname: String?
    /// Such as "she/her".
    public var pronouns: String?
    /// The part of `organisation`.
    public var department: String?
    /// Such as `1990-05-09`, or `--05-09` without the year.
    public var birthday: String?
    /// Postal addresses.
    public var addresses: [PostalAddress] = []
    /// Accounts on social and messaging services.
    public var handles: [Handle] = []
    /// What an imported vCard held beyond the fields above.
    public var otherProperties: [OtherProperty] = []
    /// For some of `emails`, `phones` and `links`, a label of at most 64 bytes: `work`, `cell`, `work,fax` or free text.
    public var labels: [String: String] = [:]

    /// Makes a card from whichever fields are to be given.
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

    /// Reads a card in which any key may be missing.
    public init(from decoder: any Decoder) throws {
        let keys = try decoder.container(keyedBy: JSONKey.self)
        self.init(userImage: try keys.decodeIfPresent(Data.self, forKey: JSONKey(ProfileField.image.definition.key)))
        for field in FieldDefinition.all where keys.contains(JSONKey(field.key)) {
            try field.storage.decode(&self, keys, JSONKey(field.key))
        }
        labels = try keys.decodeIfPresent([String: String].self, forKey: .labels) ?? [:]
        labels = labelsInUse
    }

    /// Writes `userName`, `userID` and `userImage` always, and the other keys when they hold something.
    public func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: JSONKey.self)
        for field in FieldDefinition.all {
            let entries = self[row: field]
            if field.field == .image {
                try keys.encode(userImage, forKey: JSONKey(field.key))
            } else if !entries.isEmpty {
                try field.storage.encode(entries, &keys, JSONKey(field.key))
            } else if field.isAlwaysInJSON {
                try keys.encodeNil(forKey: JSONKey(field.key))
            }
        }
        let labels = labelsInUse
        if !labels.isEmpty { try keys.encode(labels, forKey: .labels) }
    }

    /// The labels that belong to one of the addresses, numbers or links.
    var labelsInUse: [String: String] {
        guard !labels.isEmpty else { return labels }
        let labelled = Set(emails + phones + links)
        return labels.filter { !$0.key.isEmpty && !$0.value.isEmpty && labelled.contains($0.key) }
    }
}

struct JSONKey: CodingKey {
    static let labels = JSONKey("labels")

    let stringValue: String
    var intValue: Int? { nil }

    init(_ name: String) { stringValue = name }
    init(stringValue: String) { self.stringValue = stringValue }
    init?(intValue: Int) { nil }
}

extension JSONEncoder {
    /// Compact, and the same bytes for the same value.
    package static var profiles: JSONEncoder {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        encoder.dateEncodingStrategy = .iso8601
        return encoder
    }
}
