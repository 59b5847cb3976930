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
            .name, key: "userName", .one(\.userName), heading: "Name", option: "name", example: "Aiko Tanaka",
            vCard: "FN", columns: ["Name", "Full Name", "Display Name"]),
        .init(.nameParts, .one(\.nameParts), heading: "Parts of the name", vCard: "N"),
        .init(.reading, .one(\.reading), heading: "Reading", option: "reading", example: "たなか; あいこ"),
        .init(
            .nickname, .one(\.nickname), heading: "Nickname", option: "nickname", example: "Ai", vCard: "NICKNAME",
            columns: ["Nickname"]),
        .init(
            .pronouns, .one(\.pronouns), heading: "Pronouns", option: "pronouns", example: "she/her",
            vCard: "PRONOUNS"),
        .init(.id, key: "userID", .one(\.userID), heading: "Id", option: "id", example: "aiko"),
        .init(.image, key: "userImage", .none, heading: "Picture", synonyms: ["picture", "photo"]),
        .init(
            .title, .one(\.title), heading: "Title", option: "title", example: "Cartographer", vCard: "TITLE",
            columns: ["Job Title", "Organization Title", "Position"]),
        .init(
            .organisation, .one(\.organisation), heading: "Organisation", option: "organisation",
            example: "Birch Works", vCard: "ORG", columns: ["Company", "Organization Name", "Organization"],
            synonyms: ["organization", "org"]),
        .init(
            .department, .one(\.department), heading: "Department", option: "department", example: "Sales",
            columns: ["Department", "Organization Department"]),
        .init(
            .emails, .labelled(\.emails), heading: "E-mail", option: "email", example: "work: aiko@example.org",
            vCard: "EMAIL", columns: ["E-mail", "E-mail Address"]),
        .init(
            .phones, .labelled(\.phones), heading: "Phone", option: "phone", example: "cell: +1 202 555 0142",
            vCard: "TEL", columns: ["Phone", "Phone Number", "Telephone", "Primary Phone"]),
        .init(
            .links, .labelled(\.links), heading: "Link", option: "link", example: "Portfolio: https://example.org",
            vCard: "URL", columns: ["Web Page", "Website", "URL", "Personal Web Page"], synonyms: ["url", "urls"]),
        .init(
            .handles, .many(\.handles), heading: "Handle", option: "handle", example: "GitHub: aiko", columns: ["IM"]),
        .init(
            .addresses, .many(\.addresses), heading: "Address", option: "address",
            example: "work: 1 Birch Lane; Oslo; ; 0150; Norway", vCard: "ADR", columns: ["Address"]),
        .init(
            .birthday, .one(\.birthday), heading: "Birthday", option: "birthday", example: "1990-05-09", vCard: "BDAY",
            columns: ["Birthday"]),
        .init(
            .note, .one(\.note), heading: "Note", option: "note", example: "Ask me about maps", vCard: "NOTE",
            columns: ["Notes"], synonyms: ["notes"]),
        .init(.other, key: "otherProperties", .many(\.otherProperties), heading: "Other"),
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
    package var definition: FieldDefinition {
        for row in FieldDefinition.all where row.field == self { return row }
        preconditionFailure("Every field has a row in FieldDefinition.all")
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
