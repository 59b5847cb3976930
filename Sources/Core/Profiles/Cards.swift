import FoundationEssentials

/// Why one's own card can't be kept or given.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum CardError: Error, CustomStringConvertible, Equatable {
    /// No card was passed, and none is stored.
    case noCard
    /// A card that is to be stored has no name.
    case noName
    /// Every one of the fields to share is empty.
    case nothingToShare
    /// The card is past a limit, which the text names.
    case tooLarge(String)
    /// What was typed as the birthday is no date, or could be two.
    case badBirthday(String)

    /// The cause, for a person.
    public var description: String {
        switch self {
        case .noCard: "There is no card to give. Pass one, or store one with `shakematch profile set --name NAME`."
        case .noName: "A card needs a name."
        case .nothingToShare: "The card has none of the fields that are to be shared."
        case .tooLarge(let text): text
        case .badBirthday(let text):
            "The birthday \(text.quoted) must be year, month and day, as in 1990-05-09, or 05-09 without the year."
        }
    }
}

/// The rules for one's own card. The command, the page and the library all go through here.
package enum Cards {
    /// What a device gives of a card, with whole sentences to show once.
    ///
    /// - Parameter fields: Nil for all, and empty to give nothing.
    package static func toGive(
        _ card: Profile?, sharing fields: Set<ProfileField>?
    ) throws(CardError) -> (profile: Profile?, warnings: [String]) {
        guard fields != [] else { return (nil, []) }
        guard let whole = card else { throw .noCard }
        try checkLimits(of: whole)
        var shared = fields.map(whole.sharing) ?? whole
        guard shared != Profile() else { throw .nothingToShare }
        let empty = ProfileField.allCases.filter { fields?.contains($0) == true && !shared.has($0) }
        let names = empty.map(\.rawValue).joined(separator: " or ")
        var warnings = empty.isEmpty ? [] : ["Your card has no \(names) to share, so it goes without."]
        do {
            shared.userImage = try shared.userImage.map(PictureFile.withoutMetadata)
        } catch {
            shared.userImage = nil
            warnings.append("Your card goes without its picture, whose metadata could not be removed. \(error)")
        }
        return (shared, warnings)
    }

    /// A card that someone has typed or changed, as it is stored. It needs a name, unless it was imported without.
    package static func edited(_ draft: Profile, from before: Profile?) throws(CardError) -> ImportedCard {
        var draft = try draft.tidiedAfterTyping(from: before ?? Profile())
        // The parts of an earlier name would show in place of the new one in every address book.
        if draft.userName != before?.userName, let parts = draft.nameParts, parts == before?.nameParts {
            let name = draft.foldedName
            if !parts.entry.parts.allSatisfy({ $0.isEmpty || name.contains($0.folded) }) { draft.nameParts = nil }
        }
        let card = try imported(draft)
        let wasNameless = before.map { !$0.has(.name) } ?? false
        guard card.profile.has(.name) || wasNameless else { throw .noName }
        return card
    }

    /// A card from a file, as it is stored: with no empty fields, with an id, and within the limits.
    package static func imported(_ draft: Profile) throws(CardError) -> ImportedCard {
        var profile = draft.tidied
        profile.userID = profile.userID ?? UUID().uuidString.lowercased()
        try checkLimits(of: profile)
        return ImportedCard(profile: profile, warnings: doubts(about: profile))
    }

    /// A contact's card after the user has changed it.
    package static func editedContact(_ draft: Profile, from before: Profile) throws -> Profile {
        let card = try draft.tidiedAfterTyping(from: before).tidied
        try card.validate(within: .contact)
        return card
    }

    /// What is probably a slip. It is kept all the same, since only its owner can know.
    package static func doubts(about profile: Profile) -> [String] {
        var doubts = profile.has(.name) ? [] : ["The card has no name. Add one with `profile set --name`."]
        for email in profile.doubtfulTexts(of: .emails) {
            doubts.append("\(email.quoted) can't be an e-mail address.")
        }
        for phone in profile.doubtfulTexts(of: .phones) {
            doubts.append("\(phone.quoted) can't be a phone number.")
        }
        return doubts
    }

    private static func checkLimits(of profile: Profile) throws(CardError) {
        do {
            try profile.validate()
        } catch {
            throw .tooLarge(error.description)
        }
    }
}

extension Profile {
    /// The addresses, numbers or links that can't be what their field says.
    package func doubtfulTexts(of field: ProfileField) -> [String] {
        switch field {
        case .emails: emails.filter { !$0.couldBeEmailAddress }
        case .phones: phones.filter { !$0.couldBePhoneNumber }
        case .links: links.filter { !$0.contains(":") || $0.contains(where: \.isWhitespace) }
        default: []
        }
    }

    /// Without the entries that are only white space.
    fileprivate var tidied: Profile {
        var tidy = Profile(userImage: userImage)
        for field in ProfileField.allCases {
            tidy[field] = self[field].filter { !$0.parts.allSatisfy(\.trimmed.isEmpty) }
        }
        if tidy.userName == nil { tidy.nameParts = nil }
        return tidy
    }
}

extension String {
    fileprivate var couldBeEmailAddress: Bool {
        let halves = split(separator: "@", omittingEmptySubsequences: false)
        guard halves.count == 2, !contains(where: { $0.isWhitespace || ",;:<>()".contains($0) }) else { return false }
        let domain = halves[1].split(separator: ".", omittingEmptySubsequences: false)
        return !halves[0].isEmpty && domain.count > 1 && !domain.contains("")
    }

    /// Allows an extension, and letters at the end as in 1-800-EXAMPLE.
    fileprivate var couldBePhoneNumber: Bool {
        let number = prefix { !$0.isLetter && $0 != ";" && $0 != "," && $0 != "#" }
        let rest = self[number.endIndex...].lowercased()
        let isExtension = ["x", "ext", ";", ",", "#", "p", "w"].contains { rest.hasPrefix($0) }
        let hasLatePlus = number.drop { !$0.isNumber }.contains("+")
        // E.164 allows 15 digits, and dialling out of a country takes up to four more.
        return (3...19).contains(number.count(where: \.isNumber)) && !hasLatePlus && !contains("@")
            && (isExtension || !rest.contains(where: \.isNumber))
    }
}
