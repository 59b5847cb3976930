import Glibc
import ShakePictures
import ShakeProfiles

/// `profile import`.
enum ProfileImport {
    private static let card = Option("card", "N|NAME", help: "Which card to take from a file that has several")
    private static let mostListed = 30

    static let command = Command(
        name: "profile import", summary: "Replace your profile with a vCard or a JSON file",
        details: """
            It reads vCard 2.1, 3.0 and 4.0 as phones and mail programs export them, and the JSON of `profile show \
            --json`. FILE may be - for standard input. If the import fails, nothing changes.

            A card with no id gets one. A picture that is damaged, or only linked to, is left out and never fetched.
            """,
        operands: Operands("FILE", kind: .file), options: [card, .json], run: run)

    private static func run(_ invocation: Invocation) throws -> ExitStatus {
        let path = invocation.operands[0]
        let bytes = try readInput(path, atMost: ImportLimits.ownCard.bytes)
        let cards = try asUsageError("Cannot import \(path).") { try ImportedCard.all(in: bytes) }
        var chosen = try choose(from: cards, in: path, answer: invocation.value(card))
        do {
            chosen.profile.userImage = try chosen.profile.userImage.map(Picture.prepare)
        } catch {
            chosen.profile.userImage = nil
            chosen.warnings.append("The picture was left out. \(error)")
        }
        var profile = chosen.profile
        guard ProfileField.allCases.contains(where: profile.has) else {
            throw UsageError(
                (["Cannot import \(path). The card has nothing that a profile holds."] + chosen.warnings).joined(
                    separator: " "))
        }
        // A newer export of the same card keeps the id, so that it updates the contact that others hold.
        if profile.userID == nil, let before = try OwnProfile.stored(invocation), before.userName == profile.userName {
            profile.userID = before.userID
        }
        Console.warn(chosen.warnings)
        let leftOut = chosen.leftOut + (chosen.record.tags.isEmpty ? [] : ["categories"])
        if !leftOut.isEmpty {
            Console.note("Left out, since a profile has no place for them: \(leftOut.joined(separator: ", ")).")
        }
        return try OwnProfile.save(invocation) { try Cards.imported(profile) }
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
