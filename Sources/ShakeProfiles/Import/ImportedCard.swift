import FoundationEssentials

/// A profile read from a file. Its picture is as the file had it, and its limits are not checked yet.
package struct ImportedCard: Equatable, Sendable {
    package var profile: Profile
    /// What was left out or guessed, in whole sentences.
    package var warnings: [String]

    package init(profile: Profile, warnings: [String] = []) {
        self.profile = profile
        self.warnings = warnings
    }

    package static let mostBytes = 32 << 20
    static let mostCards = 10_000
    static let tooMany = ProfileError("It holds over \(mostCards) cards. Export only your own.")

    /// Reads the cards of a JSON or vCard file, which is told by its content. There is at least one.
    package static func all(in file: [UInt8]) throws(ProfileError) -> [ImportedCard] {
        let bytes = Charset.narrowed(file)
        guard let first = bytes.first(where: { $0 > 0x20 }) else { throw ProfileError("It is empty.") }
        let isJSON = first == UInt8(ascii: "{") || first == UInt8(ascii: "[")
        let cards = isJSON ? try JSONReader.cards(in: bytes) : try VCardReader.cards(in: bytes)
        guard !cards.isEmpty else {
            throw ProfileError(
                "It holds no card. Give a vCard (.vcf), or JSON as `shakematch profile show --json` prints it.")
        }
        guard cards.count <= mostCards else { throw tooMany }
        return cards
    }

    /// Why a picture whose text begins like this, and isn't base64, was left out.
    static func warning(aboutPicture start: String) -> String {
        start.contains(":") && !start.lowercased().contains("data:")
            ? "The picture was left out: the card only links to it, and nothing is ever fetched."
            : "The picture was left out: its base64 is damaged."
    }
}
