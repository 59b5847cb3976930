import FoundationEssentials
import ShakePictures
import ShakeProfiles
import ShakeStore

/// `received import`.
enum ReceivedImport {
    private static let mostWarnings = 20
    private static let mostSuggestions = 10

    static let encoding = Option(
        "encoding", "NAME", help: "What the file is in, if it isn't Unicode and doesn't say, such as shift_jis")

    static let command = Command(
        name: "received import",
        summary: "Add contacts from vCards, CSV, MECARD or anything that `received export` writes",
        details: """
            It reads the CSV of Google, Outlook and LinkedIn. FILE may be a folder of .vcf files, or - for standard \
            input. Every property is kept, and is exported again.

            A card of someone whom you have adds to that contact, and removes nothing from it. When in doubt it \
            becomes a contact of its own. A file that can't be read changes nothing, and neither does importing a \
            file again.
            """,
        operands: Operands("FILE", kind: .file), options: [encoding, .json]
    ) { invocation in
        let book = try AddressBookFiles(invocation.operands[0], encoding: invocation.value(encoding))
        // The whole is read once before anything is written, which also finds the groups.
        var groups: [String: [String]] = [:]
        var hasContent = false
        try book.forEachCard { card in
            for member in card.members ?? [] { groups[groupKey(member), default: []].append(card.profile.displayName) }
            hasContent = hasContent || (card.members == nil && !card.isEmpty)
        }
        guard hasContent else { throw UsageError("Cannot import \(book.path). No card in it holds anything.") }

        let store = try ContactStore(folder: invocation.dataFolder)
        let summary = try take(book, groups: groups, into: store)
        try suggestMerges(summary.mayBeOne, in: store, invocation)
        if invocation.wantsJSON {
            try Console.output.json(summary)
        } else {
            let skipped = summary.skipped > 0 ? ", \(summary.skipped) skipped" : ""
            try Console.output.line(
                "\(summary.added) added, \(summary.updated) updated, \(summary.unchanged) unchanged\(skipped).")
        }
        return .done
    }

    private static func take(_ book: AddressBookFiles, groups: [String: [String]], into store: ContactStore) throws
        -> ImportSummary
    {
        var warnings = 0
        func warn(_ number: Int, _ card: ImportedCard, _ text: String) {
            Console.warn(["Card \(number), \(card.profile.displayName.truncated(toWidth: 40)): \(text)"])
        }
        var importing = try ContactImport(into: store, at: Date()) { warn($0, $1, "It was skipped. \($2)") }
        var number = 0
        do {
            try book.forEachCard { card in
                guard card.members == nil else { return }
                var card = card
                number += 1
                card.record.tags += card.profile.userID.flatMap { groups[groupKey($0)] } ?? []
                fitPicture(of: &card)
                for text in card.warnings {
                    warnings += 1
                    if warnings <= mostWarnings { warn(number, card, text) }
                }
                try importing.add(card)
            }
            if warnings > mostWarnings { Console.warn(["There are \(warnings - mostWarnings) more like these."]) }
            return try importing.finish()
        } catch let error as StoreError {
            Console.note("The import stopped before its end. Running it again takes in the rest.")
            throw error
        }
    }

    /// A group names its members by their UIDs, with or without this before them.
    private static func groupKey(_ id: String) -> String {
        String(id.lowercased().trimmingPrefix("urn:uuid:"))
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

    private static func suggestMerges(_ pairs: [[Int]], in store: ContactStore, _ invocation: Invocation) throws {
        guard !pairs.isEmpty else { return }
        Console.note("These have the same name and may be one person. They were kept apart; to join them:")
        for pair in pairs.prefix(mostSuggestions) {
            let name = try store.contact(pair[1], withPicture: false)?.profile.displayName.truncated(toWidth: 40) ?? ""
            Console.note("  \(invocation.commandLine("received merge \(pair[0]) \(pair[1])"))  # \(name)")
        }
        if pairs.count > mostSuggestions {
            Console.note("  and \(pairs.count - mostSuggestions) more; --json lists all.")
        }
    }
}
