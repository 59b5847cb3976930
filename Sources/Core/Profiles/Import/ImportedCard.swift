import FoundationEssentials
import ShakeText

/// A profile read from a file. Its picture is as the file had it, and its limits are not checked yet.
package struct ImportedCard: Equatable, Sendable {
    package var profile: Profile
    /// What was left out or guessed, in whole sentences.
    package var warnings: [String]
    /// The kinds of field that a profile has no place for, such as "birthday".
    package var leftOut: [String]
    package var record: ContactRecord

    package init(
        profile: Profile, warnings: [String] = [], leftOut: [String] = [], record: ContactRecord = ContactRecord()
    ) {
        self.profile = profile
        self.warnings = warnings
        self.leftOut = leftOut
        self.record = record
    }

    /// Reads the cards of a JSON or vCard file, which is told by its content. There is at least one.
    package static func all(
        in file: [UInt8], within limits: ImportLimits = .ownCard
    ) throws(ProfileError) -> [ImportedCard] {
        let bytes = Charset.narrowed(file)
        guard let first = bytes.first(where: { $0 > 0x20 }) else { throw ProfileError("It is empty.") }
        let isJSON = first == UInt8(ascii: "{") || first == UInt8(ascii: "[")
        let cards =
            isJSON ? try JSONReader.cards(in: bytes, within: limits) : try VCardReader.cards(in: bytes, within: limits)
        guard !cards.isEmpty else {
            throw ProfileError("It holds no card. Give a vCard (.vcf), or JSON as shakematch writes it.")
        }
        guard cards.count <= limits.cards else { throw limits.refusal("\(limits.cards) cards") }
        return cards
    }

    /// Why a picture whose text begins like this, and isn't base64, was left out.
    static func warning(aboutPicture start: String) -> String {
        start.contains(":") && !start.lowercased().contains("data:")
            ? "The picture was left out: the card only links to it, and nothing is ever fetched."
            : "The picture was left out: its base64 is damaged."
    }
}

/// What a file tells of a contact besides the card. Most vCards tell none of it.
package struct ContactRecord: Encodable, Equatable, Sendable {
    package var device: String?
    package var receivedAt: Date?
    package var firstMetAt: Date?
    package var timesMet: Int?
    package var ownNote: String?
    package var tags: [String] = []
    package var meetings: [Meeting] = []

    package init() {}
}

/// The sizes past which a file is refused.
package struct ImportLimits: Sendable {
    package static let ownCard = ImportLimits(
        bytes: 32 << 20, cards: 10_000, lines: 1_000_000, values: 200_000, advice: "Export only your own card.")
    package static let contacts = ImportLimits(
        bytes: 256 << 20, cards: 100_000, lines: 5_000_000, values: 3_000_000, advice: "Export it in parts.")

    package let bytes: Int
    let cards: Int
    let lines: Int
    /// The JSON decoder indexes every value before the first card is seen, at many times the file's size.
    let values: Int
    let advice: String

    func refusal(_ amount: String) -> ProfileError {
        ProfileError("It holds over \(amount). \(advice)")
    }
}
