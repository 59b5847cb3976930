import FoundationEssentials

/// Why one's own card can't be kept or given.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum CardError: Error, CustomStringConvertible, Equatable {
    /// No profile was passed, and none is stored.
    case noCard
    /// A card that is to be stored has no name.
    case noName
    /// Every one of the fields to share is empty.
    case nothingToShare
    /// The card is past a limit, which the text names.
    case tooLarge(String)

    /// The cause, for a person.
    public var description: String {
        switch self {
        case .noCard: "There is no profile to give. Pass one, or store one with `shakematch profile set --name NAME`."
        case .noName: "A profile needs a name."
        case .nothingToShare: "The profile has none of the fields that are to be shared."
        case .tooLarge(let text): text
        }
    }
}

/// The rules for one's own card. The command, the page and the library all go through here.
package enum Cards {
    package struct Offer: Equatable, Sendable {
        /// Nil if the device only receives.
        package let profile: Profile?
        /// Whole sentences, to show once.
        package let warnings: [String]
    }

    /// What a device gives.
    ///
    /// - Parameters:
    ///   - explicit: An app's own profile, which goes before the stored one and needs no name.
    ///   - fields: Nil for all, and empty to give nothing.
    /// - Throws: A `CardError`, or whatever `stored` throws.
    package static func offer(
        _ explicit: Profile?, sharing fields: Set<ProfileField>?, stored: () throws -> Profile? = { nil }
    ) throws -> Offer {
        guard fields != [] else { return Offer(profile: nil, warnings: []) }
        guard let whole = try explicit ?? stored() else { throw CardError.noCard }
        try checkLimits(of: whole)
        let shared = fields.map(whole.sharing) ?? whole
        guard shared != Profile() else { throw CardError.nothingToShare }
        let empty = ProfileField.allCases.filter { fields?.contains($0) == true && !shared.has($0) }
        guard !empty.isEmpty else { return Offer(profile: shared, warnings: []) }
        let names = empty.map(\.rawValue).joined(separator: " or ")
        return Offer(profile: shared, warnings: ["Your profile has no \(names) to share, so it goes without."])
    }

    /// A card that someone has typed or changed, as it is stored. It needs a name, unless it was imported without.
    package static func edited(_ draft: Profile, from before: Profile?) throws(CardError) -> ImportedCard {
        var draft = draft
        // The parts of an earlier name would show in place of the new one in every address book.
        if draft.userName != before?.userName, let parts = draft.nameParts, parts == before?.nameParts {
            let name = draft.foldedName
            if !parts.texts.allSatisfy({ $0.isEmpty || name.contains($0.folded) }) { draft.nameParts = nil }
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

    /// What is probably a slip. It is kept all the same, since only its owner can know.
    package static func doubts(about profile: Profile) -> [String] {
        let quoted = { (text: String) in "\"\(text.safeForTerminal.truncated(toWidth: 60))\"" }
        var doubts = profile.has(.name) ? [] : ["The card has no name. Add one with `profile set --name`."]
        for email in profile.emails where !email.couldBeEmailAddress {
            doubts.append("\(quoted(email)) can't be an e-mail address.")
        }
        for phone in profile.phones where !phone.couldBePhoneNumber {
            doubts.append("\(quoted(phone)) can't be a phone number.")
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
    /// Sets the e-mail addresses or phone numbers as they are typed, where "work: 112" has a label.
    package mutating func setList(_ list: WritableKeyPath<Profile, [String]>, typed: [String]) {
        let values = typed.map { text -> String in
            let start = text.prefix { $0 != ":" }
            let word = String(start).trimmed.lowercased()
            let label = word == "mobile" ? "cell" : word
            guard start.endIndex < text.endIndex, VCardWriter.isType(label) else { return text }
            let value = String(text[start.endIndex...].dropFirst()).trimmed
            labels[value] = label
            return value
        }
        self[keyPath: list] = values
    }

    /// Without the texts that are empty or only white space.
    fileprivate var tidied: Profile {
        let all = { (field: ProfileField) in self.texts(of: field).filter { !$0.trimmed.isEmpty } }
        var tidy = Profile(
            userName: all(.name).first, userID: all(.id).first, userImage: userImage, emails: all(.emails),
            phones: all(.phones), links: all(.links), organisation: all(.organisation).first,
            title: all(.title).first, note: all(.note).first)
        tidy.nameParts = tidy.userName == nil ? nil : NameParts(nameParts?.texts ?? [])
        tidy.labels = labels
        tidy.labels = tidy.labelsInUse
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
