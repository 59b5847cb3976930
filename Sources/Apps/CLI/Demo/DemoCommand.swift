import FoundationEssentials
import Glibc
import ShakeMatch
import ShakeMatchWeb
import ShakePictures
import ShakeReplay
import ShakeStore
import ShakeSystem

enum DemoCommand {
    private static let couples = Option("couples", help: "Show a room in which two couples shake at the same instant")
    private static let confirm = Option("confirm", help: "Leave the answers to you, in a terminal or on the page")
    private static let profile = Option(
        "profile", "FILE", kind: .file, repeats: true, help: "A vCard or JSON card for the next device; repeatable")

    static let command = Command(
        name: "demo", summary: "Watch two devices on this machine exchange cards",
        details: """
            Both replay a recording (built-in, synthetic ones by default) and meet over real sockets on loopback. It \
            needs no sensor, daemon or network, and it answers the check code itself. The devices keep their cards in \
            a new folder under $TMPDIR, or under --data-dir if that is given, so yours are left alone.

            With --couples there are four devices, and each couple holds its two together. Timing can't tell them \
            apart, so each finds its partner by motion. Add --match pair to see them pick each other's numbers instead.
            """,
        operands: Operands("[A B]", count: 0...2, kind: .file),
        options: ReadingOptions.all + [
            .sensitivity, ConsentOptions.match, confirm, profile, couples, Session.web, .json,
        ], run: run)

    /// One device of the demo.
    private struct Person {
        let name: String
        var card: Profile
        var recording: Replay.Recording
    }

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        let people = try people(for: invocation)
        let root = try makeFolder(under: invocation.value(.dataFolder))
        let session = await Session(invocation, timeLimit: nil)
        let director = await DemoDirector(of: session, names: people.map(\.name), invocation: invocation)
        do {
            var peers: [String] = []
            for person in people {
                let host = try await Session.host(options(for: person, under: root, meeting: peers, invocation))
                try await director.start(host, as: person.name)
                peers.append(await host.owner?.address ?? "")
            }
        } catch {
            try? FileManager.default.removeItem(atPath: root)
            throw error
        }
        let status = try await session.finish()
        let commands = people.map {
            "  \(programPath) received --json --data-dir \((root + "/" + $0.name).shellQuoted)"
        }
        let console = invocation.wantsJSON ? Console.errors : Console.output
        let heading = "To see what \(people.count > 2 ? "the first couple" : "each device") received:"
        try console.line((["", heading] + commands.prefix(2)).joined(separator: "\n"))
        return status
    }

    private static func people(for invocation: Invocation) throws -> [Person] {
        let files = invocation.operands
        guard files.isEmpty || (files.count == 2 && !invocation.has(couples)) else {
            throw UsageError("`demo` takes two recordings, one for each device, or none. With --couples it takes none.")
        }
        guard !invocation.has(couples) || matchMode(for: invocation) != .group else {
            throw UsageError("In `group` mode everyone gets everyone, so it can't show --couples.")
        }
        let names = ["aiko", "ben"] + (invocation.has(couples) ? ["chloe", "dev"] : [])
        let areHeldTogether = invocation.has(couples) || matchMode(for: invocation) == .together
        let recordings = areHeldTogether ? ["a", "b", "c", "d"].map { "together-" + $0 } : names.map { "shake-" + $0 }
        var people = try zip(names, recordings).map { name, recording in
            let card = Data(builtInFile("Samples/Profiles/\(name).json") ?? [])
            let motion = builtInFile("Samples/Recordings/\(recording).csv") ?? []
            return Person(
                name: name, card: try JSONDecoder().decode(Profile.self, from: card),
                recording: .bytes(motion, name: "a synthetic shake"))
        }
        for (index, path) in files.enumerated() { people[index].recording = .file(path) }
        let cards = invocation.values(profile)
        guard cards.count <= people.count else {
            throw UsageError("The demo has \(people.count) devices, so give --profile at most that many times.")
        }
        for (index, path) in cards.enumerated() {
            let card = try firstCard(in: path)
            let others = people.filter { $0.name != people[index].name }
            people[index] = Person(
                name: label(for: card, unlike: others), card: card, recording: people[index].recording)
        }
        return people
    }

    private static func matchMode(for invocation: Invocation) -> MatchMode {
        invocation.choice(ConsentOptions.match) ?? (invocation.has(couples) ? .together : .pair)
    }

    private static func firstCard(in path: String) throws -> Profile {
        let bytes = try readInput(path, atMost: Picture.mostFileBytes)
        return try asUsageError("Cannot use \(path).") {
            var card = try ImportedCard.all(in: bytes).first?.profile ?? Profile()
            card.userImage = try card.userImage.map(Picture.prepare)
            return try Cards.imported(card).profile
        }
    }

    /// A short name for a device's lines and its folder.
    private static func label(for card: Profile, unlike people: [Person]) -> String {
        let word = card.displayName.lowercased().drop { !$0.isLetter }.prefix(while: \.isLetter).prefix(10)
        let base = word.isEmpty ? "guest" : String(word)
        return (1...).lazy.map { $0 == 1 ? base : "\(base)\($0)" }.first { !people.map(\.name).contains($0) } ?? base
    }

    private static func options(
        for person: Person, under root: String, meeting peers: [String], _ invocation: Invocation
    )
        throws -> DeviceOptions
    {
        var replay = Replay(recording: person.recording)
        replay.start = .onCue
        replay.reading = try invocation.recordingOptions()
        var options = DeviceOptions()
        options.dataFolder = root + "/" + person.name
        options.motion = .replay(replay)
        options.sensitivity = invocation.choice(.sensitivity) ?? .normal
        options.match = matchMode(for: invocation)
        options.confirm = true
        options.listen = "127.0.0.1:0"
        options.peers = peers
        options.discovery = false
        try ContactStore(folder: options.dataFolder).setOwnProfile(person.card)
        options.endsWithReplay = !invocation.has(Session.web)
        return options
    }

    /// The program as it was called, since after `make demo` it isn't on the PATH yet.
    private static var programPath: String { (CommandLine.arguments.first ?? "shakematch").shellQuoted }

    private static func makeFolder(under chosen: String?) throws -> String {
        let parent = chosen ?? environmentValue("TMPDIR") ?? "/tmp"
        let action = "make a folder for the demo in \(parent)"
        try makeFolders(parent, action: action)
        var template = Array((parent + "/shakematch-demo-XXXXXX").utf8CString)
        guard mkdtemp(&template) != nil else { throw SystemError(action) }
        return String(decoding: template.dropLast().map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
    }
}
