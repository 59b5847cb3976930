/// One part of a ``Profile``, for choosing what to share. `nameParts` is shared whenever `name` is.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum ProfileField: String, CaseIterable, Codable, Sendable {
    case name, nameParts, reading, nickname, pronouns, id, image, title, organisation, department
    case emails, phones, links, handles, addresses, birthday, note, other
}

/// All that the program knows about one field. JSON, limits, merging, searching, the commands' options, the editor and
/// the file formats all work from `all`, so a new field is a property of `Profile`, a case above and a row here.
package final class FieldDefinition: Sendable {
    /// In the order in which a card shows them.
    package static let all: [FieldDefinition] = [
        .init(
            .name, key: "userName", .one({ $0.userName }, { $0.userName = $1 }), heading: "Name", option: "name",
            example: "Aiko Tanaka",
            vCard: "FN", columns: ["Name", "Full Name", "Display Name"]),
        .init(.nameParts, .one({ $0.nameParts }, { $0.nameParts = $1 }), heading: "Parts of the name", vCard: "N"),
        .init(
            .reading, .one({ $0.reading }, { $0.reading = $1 }), heading: "Reading", option: "reading",
            example: "たなか; あいこ"),
        .init(
            .nickname, .one({ $0.nickname }, { $0.nickname = $1 }), heading: "Nickname", option: "nickname",
            example: "Ai", vCard: "NICKNAME",
            columns: ["Nickname"]),
        .init(
            .pronouns, .one({ $0.pronouns }, { $0.pronouns = $1 }), heading: "Pronouns", option: "pronouns",
            example: "she/her",
            vCard: "PRONOUNS"),
        .init(
            .id, key: "userID", .one({ $0.userID }, { $0.userID = $1 }), heading: "Id", option: "id", example: "aiko"),
        .init(.image, key: "userImage", .none, heading: "Picture", synonyms: ["picture", "photo"]),
        .init(
            .title, .one({ $0.title }, { $0.title = $1 }), heading: "Title", option: "title", example: "Cartographer",
            vCard: "TITLE",
            columns: ["Job Title", "Organization Title", "Position"]),
        .init(
            .organisation, .one({ $0.organisation }, { $0.organisation = $1 }), heading: "Organisation",
            option: "organisation",
            example: "Birch Works", vCard: "ORG", columns: ["Company", "Organization Name", "Organization"],
            synonyms: ["organization", "org"]),
        .init(
            .department, .one({ $0.department }, { $0.department = $1 }), heading: "Department", option: "department",
            example: "Sales",
            columns: ["Department", "Organization Department"]),
        .init(
            .emails, .labelled({ $0.emails }, { $0.emails = $1 }), heading: "E-mail", option: "email",
            example: "work: aiko@example.org",
            vCard: "EMAIL", columns: ["E-mail", "E-mail Address"]),
        .init(
            .phones, .labelled({ $0.phones }, { $0.phones = $1 }), heading: "Phone", option: "phone",
            example: "cell: +1 202 555 0142",
            vCard: "TEL", columns: ["Phone", "Phone Number", "Telephone", "Primary Phone"]),
        .init(
            .links, .labelled({ $0.links }, { $0.links = $1 }), heading: "Link", option: "link",
            example: "Portfolio: https://example.org",
            vCard: "URL", columns: ["Web Page", "Website", "URL", "Personal Web Page"], synonyms: ["url", "urls"]),
        .init(
            .handles, .many({ $0.handles }, { $0.handles = $1 }), heading: "Handle", option: "handle",
            example: "GitHub: aiko", columns: ["IM"]),
        .init(
            .addresses, .many({ $0.addresses }, { $0.addresses = $1 }), heading: "Address", option: "address",
            example: "work: 1 Birch Lane; Oslo; ; 0150; Norway", vCard: "ADR", columns: ["Address"]),
        .init(
            .birthday, .one({ $0.birthday }, { $0.birthday = $1 }), heading: "Birthday", option: "birthday",
            example: "1990-05-09", vCard: "BDAY",
            columns: ["Birthday"]),
        .init(
            .note, .one({ $0.note }, { $0.note = $1 }), heading: "Note", option: "note", example: "Ask me about maps",
            vCard: "NOTE",
            columns: ["Notes"], synonyms: ["notes"]),
        .init(
            .other, key: "otherProperties", .many({ $0.otherProperties }, { $0.otherProperties = $1 }), heading: "Other"
        ),
    ]

    package let field: ProfileField
    /// Its key in JSON, and its column in our own CSV.
    package let key: String
    /// What a card calls one of its entries.
    package let heading: String
    /// The option that sets it from typed text.
    package let option: String?
    /// An entry as it is typed.
    package let example: String
    /// Its vCard property, unless it is part of another or is spread over several.
    let vCard: String?
    /// Its headings in other programs' CSV. Outlook's comes first.
    let columns: [String]
    /// Further words that name it in a list of fields.
    let synonyms: [String]
    let storage: FieldStorage

    private init(
        _ field: ProfileField, key: String? = nil, _ storage: FieldStorage, heading: String, option: String? = nil,
        example: String = "", vCard: String? = nil, columns: [String] = [], synonyms: [String] = []
    ) {
        self.field = field
        self.key = key ?? field.rawValue
        self.storage = storage
        self.heading = heading
        self.option = option
        self.example = example
        self.vCard = vCard
        self.columns = columns
        self.synonyms = synonyms
    }

    package var isList: Bool { storage.isList }
    /// The JSON keys of an entry's parts, or none if an entry is plain text.
    package var partKeys: [String] { storage.partKeys }
    package var labelKey: String { storage.labelKey }
    var isAlwaysInJSON: Bool { field == .name || field == .id || field == .image }
}

extension ProfileField {
    private static let order = FieldDefinition.all.map(\.field)

    package var definition: FieldDefinition {
        guard let index = Self.order.firstIndex(of: self) else { preconditionFailure("Every field has a row") }
        return FieldDefinition.all[index]
    }

    /// Reads the word that a person would type, such as `email`, or a JSON key, such as `userName`.
    package init?(word: some StringProtocol) {
        let word = String(word).trimmed.lowercased()
        let found = FieldDefinition.all.first { row in
            ([row.field.rawValue, row.key, row.option] + row.synonyms).contains { $0?.lowercased() == word }
        }
        guard let found else { return nil }
        self = found.field
    }

    /// Reads a list such as `name,id,image`.
    package static func parse(list: String) throws(ProfileError) -> Set<ProfileField> {
        var fields: Set<ProfileField> = []
        for word in list.split(separator: ",", omittingEmptySubsequences: false) {
            guard let field = ProfileField(word: word) else {
                let known = allCases.filter { $0 != .nameParts }.map(\.rawValue).joined(separator: ", ")
                throw ProfileError("A card has no field \"\(String(word).safeForTerminal)\". Choose from \(known).")
            }
            fields.insert(field)
        }
        return fields
    }
}
