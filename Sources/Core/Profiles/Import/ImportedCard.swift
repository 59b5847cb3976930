import FoundationEssentials

/// A card read from a file. Its picture is as the file had it, and its limits are not checked yet.
package struct ImportedCard: Equatable, Sendable {
    /// The most that is read of a file from which one card is to be chosen.
    package static let mostFileBytes = 32 << 20
    private static let mostChoices = 10_000

    package var profile: Profile
    /// What was left out or is doubtful, in whole sentences.
    package var warnings: [String]
    package var record: ContactRecord
    /// If this is a group and not a person, the ids of its members.
    package var members: [String]?
    /// Why the card could not be read, though the rest of the file can.
    package var fault: String?

    package init(profile: Profile, warnings: [String] = [], record: ContactRecord = ContactRecord()) {
        self.profile = profile
        self.warnings = warnings
        self.record = record
    }

    package var isEmpty: Bool { fault == nil && record.device == nil && profile == Profile() }

    /// The people in a file from which one is to be chosen. There is at least one.
    package static func all(in file: [UInt8], encoding: String? = nil) throws -> [ImportedCard] {
        var cards: [ImportedCard] = []
        try CardFile(file, encoding: encoding).forEachCard { card in
            if let fault = card.fault { throw ProfileError(fault) }
            guard cards.count < mostChoices else {
                throw ProfileError("It holds over \(mostChoices) cards. Export only your own card.")
            }
            if card.members == nil { cards.append(card) }
        }
        guard !cards.isEmpty else { throw ProfileError("It holds only groups, and no person's card.") }
        return cards
    }
}

/// What a file tells of a contact besides the card. Most vCards tell little of it.
package struct ContactRecord: Encodable, Equatable, Sendable {
    package var device: String?
    /// The UID of an earlier export of ours.
    package var uid: String?
    package var revisedAt: Date?
    package var receivedAt: Date?
    package var firstMetAt: Date?
    package var timesMet: Int?
    package var ownNote: String?
    package var tags: [String] = []
    package var meetings: [Meeting] = []

    package init() {}

    func validate() throws(ProfileError) {
        guard device?.isFingerprint != false else { throw ProfileError("A device in it is not 64 hexadecimal digits.") }
        guard (1...1_000_000_000).contains(timesMet ?? 1) else {
            throw ProfileError("A timesMet in it can't be right.")
        }
    }
}
