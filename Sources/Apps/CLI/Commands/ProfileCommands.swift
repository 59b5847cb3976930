import FoundationEssentials
import Glibc
import ShakeMatchWeb
import ShakePictures
import ShakeProfiles
import ShakeStore
import ShakeSystem

extension Command {
    static let profileCommands: [Command] =
        [OwnProfile.set, ProfileImport.command, OwnProfile.show] + OwnCardCommands.all
}

/// `profile set` and `profile show`.
enum OwnProfile {
    private static let name = Option("name", "NAME", help: "The name that others see")
    private static let givenName = Option("given-name", "NAME", help: "That part of your name, for address books")
    private static let familyName = Option("family-name", "NAME", help: "The part that address books sort by")
    private static let id = Option("id", "ID", help: "A lasting handle; a random one is made if you give none")
    private static let image = Option(
        "image", "FILE", kind: .file, help: "A JPEG or PNG, of any size that a phone makes")
    private static let email = Option(
        "email", "ADDRESS", repeats: true, help: "An e-mail address, perhaps after work: or home:")
    private static let phone = Option(
        "phone", "NUMBER", repeats: true, help: "A telephone number, perhaps after cell:, work:, home: or fax:")
    private static let link = Option("link", "URL", repeats: true, help: "A web address")
    private static let organisation = Option("organisation", "TEXT", help: "Your company, school or club")
    private static let title = Option("title", "TEXT", help: "Your role there")
    private static let note = Option("note", "TEXT", help: "Anything else")
    private static let clear = Option("clear", "FIELD,...", help: "Remove these fields, such as image,phones")
    private static let vCard = Option("vcard", help: "Print it as a vCard")
    private static let code = Option(
        "qr", help: "Print it as a QR code that a phone's camera reads, without the picture")
    private static let changes = [
        name, givenName, familyName, id, image, email, phone, link, organisation, title, note, clear,
    ]

    static let set = Command(
        name: "profile set", summary: "Set or change the profile that you give",
        details: """
            Fields that you don't name stay as they are; --email, --phone and --link each replace their whole list. \
            A new --name drops the parts of the old one. A running device takes up the change at once.

            The picture is turned upright, scaled down and stripped of its metadata, which may hold a location.
            """,
        options: changes + [.json], run: change)

    static let show = Command(
        name: "profile show", alias: "profile", summary: "Show the profile that you give",
        options: [.json, vCard, code],
        rivals: [[code, .json], [code, vCard]]
    ) { invocation in
        guard let profile = try stored(invocation) else {
            throw UsageError(
                "You have no profile yet. Set one with:\n  " + invocation.commandLine("profile set --name 'Your Name'"))
        }
        if invocation.has(vCard) {
            try Console.output.write(VCardWriter.card(forOwn: profile))
        } else if invocation.has(code) {
            let code = try asUsageError("Cannot make the code.") { try QRCode(card: profile) }
            try Console.output.line(code.lines(usingColour: Console.output.style.usesColour).joined(separator: "\n"))
        } else {
            try print(profile, invocation)
        }
        return .done
    }

    static func stored(_ invocation: Invocation) throws -> Profile? {
        try ContactStore.existing(folder: invocation.dataFolder)?.ownProfile()
    }

    /// Nothing is written, not even the data folder, unless the profile is within its limits.
    static func save(_ invocation: Invocation, _ check: () throws -> ImportedCard) throws -> ExitStatus {
        let card: ImportedCard
        do {
            card = try check()
        } catch CardError.noName {
            throw UsageError("\(CardError.noName) Add --name 'Your Name'.")
        } catch {
            throw UsageError("Cannot save the profile. \(error)")
        }
        let profile = card.profile
        Console.warn(card.warnings)
        try ContactStore(folder: invocation.dataFolder).setOwnProfile(profile)
        invocation.notifyRunningDevice()
        try print(profile, invocation)
        return .done
    }

    static func print(_ profile: Profile, _ invocation: Invocation) throws {
        guard !invocation.wantsJSON else {
            return try Console.output.json(profile)
        }
        try Console.output.line(cardLines(for: profile, style: Console.output.style).joined(separator: "\n"))
    }

    private static func change(_ invocation: Invocation) throws -> ExitStatus {
        guard changes.contains(where: invocation.has) else {
            throw UsageError("Say what to set, as in:\n  " + invocation.commandLine("profile set --name 'Your Name'"))
        }
        let cleared = try asUsageError("Cannot use --clear.") {
            try invocation.value(clear).map(ProfileField.parse(list:))
        }
        let before = try stored(invocation)
        var profile = (before ?? Profile()).sharing(Set(ProfileField.allCases).subtracting(cleared ?? []))
        let texts = [
            (name, \Profile.userName), (id, \.userID), (organisation, \.organisation), (title, \.title), (note, \.note),
        ]
        for (option, field) in texts where invocation.has(option) { profile[keyPath: field] = invocation.value(option) }
        if invocation.has(link) { profile.links = invocation.values(link) }
        if invocation.has(email) { profile.setList(\.emails, typed: invocation.values(email)) }
        if invocation.has(phone) { profile.setList(\.phones, typed: invocation.values(phone)) }
        if invocation.has(givenName) || invocation.has(familyName) {
            var parts = (profile.userName == before?.userName ? profile.nameParts : nil) ?? NameParts()
            parts.given = invocation.value(givenName) ?? parts.given
            parts.family = invocation.value(familyName) ?? parts.family
            profile.nameParts = parts
        } else if profile.userName != before?.userName {
            profile.nameParts = nil
        }
        if let path = invocation.value(image) {
            let bytes = try readInput(path, atMost: Picture.mostFileBytes)
            profile.userImage = try asUsageError("Cannot use the picture \(path).") { try Picture.prepare(Data(bytes)) }
        }
        return try save(invocation) { try Cards.edited(profile, from: before) }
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
func readInput(_ path: String, atMost limit: Int) throws(UsageError) -> [UInt8] {
    do throws(SystemError) {
        let descriptor = try systemCall("read \(path)") {
            path == "-" ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC)
        }
        defer { close(descriptor) }
        return try readToEnd(descriptor, limit: limit, action: "read \(path)")
    } catch {
        throw UsageError(error.description)
    }
}
