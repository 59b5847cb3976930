import ShakeProfiles

/// One field of a card as a page shows it, with no direction overrides.
struct CardRow: Encodable {
    private struct Line: Encodable {
        let text: String
        let label: String?
        let link: String?
    }

    private let field: String
    private let heading: String
    private let entries: [Line]

    /// For those of the fields that have something to show.
    static func rows(of profile: Profile, _ fields: [ProfileField]) -> [CardRow] {
        let rows = fields.map { field in
            let lines = profile.shown(field).map {
                // A page writes a date in its own language.
                let text = field == .birthday ? profile.birthday ?? "" : $0.text
                return Line(text: text.safeForFiles, label: $0.label?.safeForTerminal, link: $0.link)
            }
            return CardRow(field: field.rawValue, heading: field.definition.heading, entries: lines)
        }
        return rows.filter { !$0.entries.isEmpty }
    }
}

/// What the owner's page makes its editor from, so that it needs no list of fields of its own.
struct CardEditor: Encodable {
    private struct Field: Encodable {
        let field: String
        let key: String
        let heading: String
        let example: String
        let isList: Bool
        let parts: [String]
        let typed: [String]
    }

    /// What is given only by the owner's choice.
    private struct Choice: Encodable {
        let row: CardRow
        let isGiven: Bool
    }

    /// What the editor saves: a card's JSON, perhaps with three more keys.
    struct Changes: Decodable {
        private enum CodingKeys: CodingKey { case typed, give, withhold }

        let profile: Profile
        /// By field, lines that take the place of its entries in `profile`.
        let typed: [String: [String]]
        let give: [String]
        let withhold: [String]

        init(from decoder: any Decoder) throws {
            let keys = try decoder.container(keyedBy: CodingKeys.self)
            profile = try Profile(from: decoder)
            typed = try keys.decodeIfPresent([String: [String]].self, forKey: .typed) ?? [:]
            give = try keys.decodeIfPresent([String].self, forKey: .give) ?? []
            withhold = try keys.decodeIfPresent([String].self, forKey: .withhold) ?? []
        }

        func applied(to before: CardContents) throws(ProfileError) -> CardContents {
            var card = CardContents(given: profile, withheld: before.withheld)
            for field in ProfileField.allCases {
                if let lines = typed[field.rawValue] { card.given.set(field, typed: lines) }
            }
            card.give(Set(give.compactMap(ProfileField.init(rawValue:))))
            try card.withhold(Set(withhold.compactMap(ProfileField.init(rawValue:))))
            return card
        }
    }

    private let fields: [Field]
    private let choices: [Choice]

    init(_ card: CardContents) {
        fields = FieldDefinition.all.filter { $0.option != nil || $0.field == .nameParts }.map { row in
            Field(
                field: row.field.rawValue, key: row.key, heading: row.heading, example: row.example, isList: row.isList,
                parts: row.partKeys.count > 1 ? row.partKeys : [], typed: card.given[row.field].map(row.typed))
        }
        choices =
            CardRow.rows(of: card.withheld, card.withheld.fields).map { Choice(row: $0, isGiven: false) }
            + CardRow.rows(of: card.given, [.other]).map { Choice(row: $0, isGiven: true) }
    }
}
