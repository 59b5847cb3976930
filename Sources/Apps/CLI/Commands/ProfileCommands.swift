import Glibc
import ShakeMatchWeb
import ShakeProfiles
import ShakeStore
import ShakeSystem

extension Command {
    static let profileCommands: [Command] =
        [OwnProfile.set, ProfileImport.command, ProfileImport.undo, OwnProfile.show] + OwnCardCommands.all
}

/// `profile set` and `profile show`.
enum OwnProfile {
    static let give = Option(
        "give", "FIELD,...", help: "Give these though they were withheld, such as birthday,addresses")
    private static let withhold = Option(
        "withhold", "FIELD,...", help: "Keep these on the card, and give them to nobody")
    private static let vCard = Option("vcard", help: "Print it as a vCard")
    private static let code = Option(
        "qr", help: "Print it as a QR code that a phone's camera reads, without the picture")
    private static let changes = CardOptions.all + [give, withhold]

    static let set = Command(
        name: "profile set", summary: "Set or change the card that you give",
        details: CardOptions.details + """


            A running device takes up the change at once. The picture is turned upright, scaled down and stripped of \
            its metadata, which may hold a location. A card with no --id gets a random one.
            """,
        options: changes + [.json], run: change)

    static let show = Command(
        name: "profile show", alias: "profile", summary: "Show the card that you give, exactly as a partner gets it",
        options: [.json, vCard, code],
        rivals: [[code, .json], [code, vCard]]
    ) { invocation in
        guard let card = try stored(invocation) else {
            throw UsageError(
                "You have no card yet. Make one with:\n  " + invocation.commandLine("profile set --name 'Your Name'"))
        }
        if invocation.has(vCard) {
            try Console.output.write(VCardWriter.card(forOwn: card.given))
        } else if invocation.has(code) {
            let code = try asUsageError("Cannot make the code.") { try QRCode(card: card.given) }
            try Console.output.line(code.lines(usingColour: Console.output.style.usesColour).joined(separator: "\n"))
        } else {
            try print(card, invocation)
        }
        return .done
    }

    static func stored(_ invocation: Invocation) throws -> CardContents? {
        try ContactStore.existing(folder: invocation.dataFolder)?.ownCard().contents
    }

    /// Nothing is written, not even the data folder, unless the card is within its limits.
    ///
    /// - Parameter check: Makes what is given fit to store.
    static func save(
        _ draft: CardContents, replacing: Bool, _ invocation: Invocation, check: (Profile) throws -> ImportedCard
    ) throws -> ExitStatus {
        var card = draft
        do {
            let checked = try check(draft.given)
            try card.withheld.validate(within: .contact)
            card.given = checked.profile
            Console.warn(checked.warnings)
        } catch CardError.noName {
            throw UsageError("\(CardError.noName) Add --name 'Your Name'.")
        } catch {
            throw UsageError("Cannot save the card. \(error)")
        }
        let store = try ContactStore(folder: invocation.dataFolder)
        if replacing { try store.replaceOwnCard(with: card) } else { try store.setOwnCard(card) }
        invocation.notifyRunningDevice()
        try print(card, invocation)
        return .done
    }

    /// What is given is the result, and what is withheld a note beside it.
    static func print(_ card: CardContents, _ invocation: Invocation) throws {
        if invocation.wantsJSON {
            try Console.output.json(card.given)
        } else {
            try Console.output.line(cardLines(for: card.given, style: Console.output.style).joined(separator: "\n"))
        }
        let fields = card.withheld.fields
        guard !fields.isEmpty else { return }
        Console.note("That is all that a partner gets. These are withheld:")
        for line in fieldLines(of: card.withheld, fields, style: Console.errors.style) { Console.note("  " + line) }
        let names = fields.map(\.rawValue).joined(separator: ",")
        Console.note("To give some, name them as in `\(invocation.commandLine("profile set --give " + names))`.")
    }

    private static func change(_ invocation: Invocation) throws -> ExitStatus {
        guard changes.contains(where: invocation.has) else {
            throw UsageError("Say what to set, as in:\n  " + invocation.commandLine("profile set --name 'Your Name'"))
        }
        let before = try stored(invocation)
        var card = before ?? CardContents()
        card.given = try CardOptions.apply(invocation, to: card.given)
        card.withheld = card.withheld.without(try CardOptions.replacedFields(invocation))
        card.give(try CardOptions.fieldList(give, invocation))
        try asUsageError("Cannot use --withhold.") { try card.withhold(CardOptions.fieldList(withhold, invocation)) }
        return try save(card, replacing: false, invocation) { try Cards.edited($0, from: before?.given) }
    }
}

extension Console {
    static func warn(_ warnings: [String]) {
        for warning in warnings { note(errors.style("Warning: " + warning, .yellow)) }
    }
}

/// Makes a `ProfileError` end the command as unusable input, after a sentence that says what was being done.
func asUsageError<Result>(_ context: String, _ work: () throws -> Result) throws -> Result {
    do {
        return try work()
    } catch let error as ProfileError {
        throw UsageError("\(context) \(error)")
    }
}

/// A whole file, or standard input for "-".
func readInput(_ path: String, atMost limit: Int) throws -> [UInt8] {
    try withInput(path) { try readToEnd($0, limit: limit, action: "read \(path)") }
}

/// Opens a file, or standard input for "-". A failure to read it ends the command as unusable input.
func withInput<Result>(_ path: String, _ body: (Int32) throws -> Result) throws -> Result {
    do {
        let descriptor = try systemCall("read \(path)") {
            path == "-" ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC)
        }
        defer { close(descriptor) }
        return try body(descriptor)
    } catch let error as SystemError {
        throw UsageError(error.description)
    }
}
