import FoundationEssentials
import ShakePictures
import ShakeProfiles

/// The options that change a card, for `profile set` and `received edit`.
enum CardOptions {
    private static let givenName = Option("given-name", "NAME", help: "That part of the name, for address books")
    private static let familyName = Option("family-name", "NAME", help: "The part that address books sort by")
    private static let image = Option(
        "image", "FILE", kind: .file, help: "A JPEG or PNG, of any size that a phone makes")
    private static let clear = Option("clear", "FIELD,...", help: "Remove these fields, such as image,phones")
    private static let fields = FieldDefinition.all.compactMap { row in
        row.option.map { name in
            var option = Option(
                name, "TEXT", repeats: row.isList, help: "\(row.heading), such as \(row.example.shellQuoted)")
            // To a host, the title is the event's.
            option.needsSection = row.field == .title
            return (field: row.field, option: option)
        }
    }

    static let all = fields.map(\.option) + [givenName, familyName, image, clear]

    static let details = """
        Fields that you don't name stay as they are. An option that may be repeated replaces its whole list, and each \
        entry may begin with a label of your choice and a colon. A new --name drops the parts of the old one.

        --address is street; city; region; postcode; country. --reading is family name; given name. A --birthday \
        without its year is 05-09.
        """

    /// The fields that the command line clears, or sets to one value.
    static func replacedFields(_ invocation: Invocation) throws -> Set<ProfileField> {
        try fieldList(clear, invocation).union(
            fields.filter { invocation.has($0.option) && !$0.option.repeats }.map(\.field))
    }

    static func fieldList(_ option: Option, _ invocation: Invocation) throws -> Set<ProfileField> {
        try asUsageError("Cannot use --\(option.name).") { try invocation.value(option).map(ProfileField.parse(list:)) }
            ?? []
    }

    /// The card as the command line changes it.
    static func apply(_ invocation: Invocation, to before: Profile) throws -> Profile {
        var card = before.without(try fieldList(clear, invocation))
        for (field, option) in fields where invocation.has(option) {
            card.set(field, typed: invocation.values(option).suffix(option.repeats ? .max : 1))
        }
        if card.userName != before.userName { card.nameParts = nil }
        if invocation.has(givenName) || invocation.has(familyName) {
            var parts = card.nameParts ?? NameParts()
            parts.given = invocation.value(givenName) ?? parts.given
            parts.family = invocation.value(familyName) ?? parts.family
            card.nameParts = parts
        }
        if let path = invocation.value(image) {
            let bytes = try readInput(path, atMost: Picture.mostFileBytes)
            card.userImage = try asUsageError("Cannot use the picture \(path).") { try Picture.prepare(Data(bytes)) }
        }
        return card
    }
}

extension Option {
    static let receiveOnly = Option("receive-only", help: "Give nothing")
    static let share = Option("share", "FIELD,...", help: "Give only these fields, such as name,image,emails")
}

extension Invocation {
    /// What `--share` or `--receive-only` says. Nil for all fields.
    func sharedFields() throws -> Set<ProfileField>? {
        has(.receiveOnly) ? [] : has(.share) ? try CardOptions.fieldList(.share, self) : nil
    }
}
