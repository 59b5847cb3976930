import FoundationEssentials
import ShakeProfiles

/// A guest's own card. The host holds hundreds, so its picture has a lower limit than other cards'.
package enum GuestCard {
    /// A card as it will be given. Its JSON is the card's, with one more key.
    package struct Checked: Encodable, Equatable, Sendable {
        private enum CodingKeys: CodingKey { case doubts }

        package let profile: Profile
        /// By JSON key, the texts that are probably slips.
        package let doubts: [String: [String]]

        package func encode(to encoder: any Encoder) throws {
            try profile.encode(to: encoder)
            var keys = encoder.container(keyedBy: CodingKeys.self)
            if !doubts.isEmpty { try keys.encode(doubts, forKey: .doubts) }
        }
    }

    /// A file's card, parted as the form shows it.
    package struct Imported: Encodable, Equatable, Sendable {
        /// Its picture is as the file had it, and the page scales it down.
        package let profile: Profile
        /// What is given only if the guest chooses so.
        package let withheld: Profile
        /// The vCard properties that no card may carry.
        package let leftOut: [String]
        package let warnings: [String]
    }

    static let pictureBytes = 64 << 10
    static let mostBytes = 128 << 10

    /// Reads what the form sends, and mends the slips of typing.
    package static func checked(json: [UInt8]) throws(RequestError) -> Checked {
        var draft: Profile = try decodeRequest(json)
        for field in [ProfileField.emails, .phones, .links] {
            draft[field] = draft[field].map { $0.label == nil ? field.definition.entry(typed: $0.text) : $0 }
        }
        let card = try checked(draft)
        let doubts = [ProfileField.emails, .phones, .links].map { ($0.definition.key, card.doubtfulTexts(of: $0)) }
        return Checked(profile: card, doubts: Dictionary(uniqueKeysWithValues: doubts.filter { !$0.1.isEmpty }))
    }

    package static func imported(_ file: [UInt8]) throws(RequestError) -> Imported {
        guard let cards = try? ImportedCard.all(in: file), let card = cards.first else {
            throw RequestError("That file holds no card that can be read. Share your own contact as a .vcf file.")
        }
        guard cards.count == 1 else { throw RequestError("That file holds several cards. Export only your own.") }
        let parted = CardContents(importing: card.profile)
        var offered = CardContents(withheld: parted.withheld)
        offered.give(Set(ProfileField.allCases))
        return Imported(
            profile: parted.given, withheld: offered.given,
            leftOut: offered.withheld.otherProperties.map(\.name.safeForTerminal), warnings: card.warnings)
    }

    static func checked(_ draft: Profile) throws(RequestError) -> Profile {
        if let picture = draft.userImage, picture.count > pictureBytes || PictureFormat(of: picture) == nil {
            throw RequestError("The photo must be a JPEG or PNG of at most 64 KiB.")
        }
        do {
            return try Cards.edited(draft, from: nil).profile
        } catch {
            switch error {
            case .badBirthday:
                throw RequestError("Write the birthday as 1990-05-09, or as 05-09 without the year.")
            case .tooLarge:
                throw RequestError(
                    "The card is too long. A label may have 64 bytes, a field 1 KiB, and the note 16 KiB.")
            default:
                throw RequestError("Your card needs a name.")
            }
        }
    }
}
