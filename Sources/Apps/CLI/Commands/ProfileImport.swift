import Glibc
import ShakePictures
import ShakeProfiles
import ShakeStore

/// `profile import` and `profile undo`.
enum ProfileImport {
    private static let card = Option("card", "N|NAME", help: "Which card to take from a file that has several")
    private static let mostListed = 30

    static let command = Command(
        name: "profile import", summary: "Replace your card with one from a file",
        details: """
            It reads the formats of `received import`, and the JSON of `profile show --json`. FILE may be - for \
            standard input. If the import fails, nothing changes, and `profile undo` takes back one that succeeded.

            The birthday, addresses that aren't for work, relatives and all other properties are withheld until you \
            choose to give them. A card with no id gets one. A picture that is only linked to is never fetched.
            """,
        operands: Operands("FILE", kind: .file), options: [card, OwnProfile.give, ReceivedImport.encoding, .json],
        run: run)

    static let undo = Command(
        name: "profile undo", summary: "Bring back the card that `profile import` replaced",
        details: "The last ten are kept. Running it again goes further back, and in the end round to where you began.",
        options: [.json]
    ) { invocation in
        guard let store = try ContactStore.existing(folder: invocation.dataFolder) else {
            throw UsageError("You have no card yet.")
        }
        try asUsageError("There is nothing to undo.") { try store.undoReplacement() }
        invocation.notifyRunningDevice()
        try OwnProfile.print(store.ownCard().contents ?? CardContents(), invocation)
        return .done
    }

    private static func run(_ invocation: Invocation) throws -> ExitStatus {
        let path = invocation.operands[0]
        let bytes = try readInput(path, atMost: ImportedCard.mostFileBytes)
        let cards = try asUsageError("Cannot import \(path).") {
            try ImportedCard.all(in: bytes, encoding: invocation.value(ReceivedImport.encoding))
        }
        var chosen = try choose(from: cards, in: path, answer: invocation.value(card))
        preparePicture(of: &chosen)
        let before = try OwnProfile.stored(invocation)
        var contents = CardContents(importing: chosen.profile, over: before?.given ?? Profile())
        contents.give(try CardOptions.fieldList(OwnProfile.give, invocation))
        guard !contents.given.fields.isEmpty else {
            throw UsageError(
                (["Cannot import \(path). The card has nothing to give."] + chosen.warnings).joined(separator: " "))
        }
        // A newer export of the same card keeps the id, so that it updates the contact that others hold.
        if contents.given.userID == nil, before?.given.userName == contents.given.userName {
            contents.given.userID = before?.given.userID
        }
        Console.warn(chosen.warnings)
        let status = try OwnProfile.save(contents, replacing: true, invocation, check: Cards.imported)
        if let before, try before != OwnProfile.stored(invocation) {
            Console.note("`\(invocation.commandLine("profile undo"))` brings back the card that this replaced.")
        }
        return status
    }

    private static func preparePicture(of card: inout ImportedCard) {
        do {
            card.profile.userImage = try card.profile.userImage.map(Picture.prepare)
        } catch {
            card.profile.userImage = nil
            card.warnings.append("The picture was left out. \(error)")
        }
        if !card.profile.has(.image), card.profile.otherProperties.contains(where: { $0.name == "PHOTO" }) {
            card.warnings.append("The picture was left out: it is no JPEG or PNG, and no link is ever fetched.")
        }
    }

    private static func choose(from cards: [ImportedCard], in path: String, answer given: String?) throws
        -> ImportedCard
    {
        if cards.count == 1, given == nil { return cards[0] }
        var answer = given
        if answer == nil {
            let question = "\(path) holds \(cards.count) cards:\n" + listing(cards.indices, of: cards)
            guard path != "-", isatty(STDIN_FILENO) == 1, Console.errors.isTerminal else {
                throw UsageError(question + "\nSay which is yours with --card NUMBER or --card NAME.")
            }
            try Console.errors.write(Array((question + "\nWhich is yours? Type its number or name: ").utf8))
            answer = readLine()
        }
        guard let wanted = answer?.folded, !wanted.isEmpty else {
            throw UsageError("No card was chosen, so nothing changed.")
        }
        if let number = Int(wanted) {
            guard (1...cards.count).contains(number) else {
                throw UsageError("\(path) has no card \(number). Choose from 1 to \(cards.count).")
            }
            return cards[number - 1]
        }
        let names = cards.map(\.profile.displayName.folded)
        let exact = cards.indices.filter { names[$0] == wanted }
        let matches = exact.isEmpty ? cards.indices.filter { names[$0].contains(wanted) } : exact
        guard matches.count == 1 else {
            let choices = listing(matches.isEmpty ? Array(cards.indices) : matches, of: cards)
            throw UsageError(
                "\(matches.count) cards in \(path) have that name. Choose by number with --card:\n" + choices)
        }
        return cards[matches[0]]
    }

    private static func listing(_ indices: some Collection<Int>, of cards: [ImportedCard]) -> String {
        let lines = indices.prefix(mostListed).map {
            "  \($0 + 1)  " + cards[$0].profile.displayName.truncated(toWidth: 60)
        }
        return (lines + (indices.count > mostListed ? ["  and \(indices.count - mostListed) more"] : [])).joined(
            separator: "\n")
    }
}
