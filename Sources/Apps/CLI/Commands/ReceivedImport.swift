import FoundationEssentials
import ShakePictures
import ShakeProfiles
import ShakeStore

/// `received import`.
enum ReceivedImport {
    private static let mostWarnings = 20

    static let command = Command(
        name: "received import", summary: "Add contacts from vCards, or from the JSON of `received export`",
        details: """
            FILE may be - for standard input. A card of someone whom you have adds to that contact, and removes \
            nothing from it. Importing a file again changes nothing, and neither does an import that fails.
            """,
        operands: Operands("FILE", kind: .file), options: [.json]
    ) { invocation in
        let path = invocation.operands[0]
        let context = "Cannot import \(path)."
        var cards = try asUsageError(context) {
            try ImportedCard.all(in: readInput(path, atMost: ImportLimits.contacts.bytes), within: .contacts)
        }
        for index in cards.indices { fitPicture(of: &cards[index]) }
        let usable = cards.filter { $0.record.device != nil || ProfileField.allCases.contains(where: $0.profile.has) }
        guard !usable.isEmpty else {
            throw UsageError(
                ([context, "No card in it has anything that a contact holds."] + cards[0].warnings).joined(
                    separator: " "))
        }
        let summary = try asUsageError(context + " Nothing was changed.") {
            try ContactStore(folder: invocation.dataFolder).import(usable, at: Date())
        }
        reportLosses(in: cards, empty: cards.count - usable.count)
        if invocation.wantsJSON {
            try Console.output.json(summary)
        } else {
            try Console.output.line(
                "\(summary.added) added, \(summary.updated) updated, \(summary.unchanged) unchanged.")
        }
        return .done
    }

    /// Like a peer's, a picture within the limit is kept as it came.
    private static func fitPicture(of card: inout ImportedCard) {
        guard let picture = card.profile.userImage else { return }
        let isUsable = card.record.device != nil || Picture.summary(of: picture) != nil
        if isUsable, picture.count <= ProfileLimits.pictureBytes { return }
        do {
            card.profile.userImage = try Picture.prepare(picture)
        } catch {
            card.profile.userImage = nil
            card.warnings.append("The picture was left out. \(error)")
        }
    }

    private static func reportLosses(in cards: [ImportedCard], empty: Int) {
        var warnings = empty == 0 ? [] : ["Skipped \(Doctor.counted(empty, "card")) with nothing that a contact holds."]
        for (index, card) in cards.enumerated() {
            warnings += card.warnings.map {
                "Card \(index + 1), \(card.profile.displayName.truncated(toWidth: 40)): \($0)"
            }
        }
        let more = warnings.count > mostWarnings ? ["There are \(warnings.count - mostWarnings) more like these."] : []
        Console.warn(warnings.prefix(mostWarnings) + more)

        let counts = Dictionary(cards.flatMap(\.leftOut).map { ($0, 1) }, uniquingKeysWith: +)
        guard !counts.isEmpty else { return }
        let commonest = counts.sorted { ($1.value, $0.key) < ($0.value, $1.key) }
        var kinds = commonest.prefix(mostWarnings).map { "\($0.key) (\(Doctor.counted($0.value, "card")))" }
        if counts.count > kinds.count { kinds.append("and \(counts.count - kinds.count) more kinds") }
        Console.note("Left out, since a contact has no place for them: \(kinds.joined(separator: ", ")).")
    }
}
