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
    private static let profile = Option(
        "profile", "FILE", kind: .file, repeats: true, help: "A vCard or JSON card for the next device; repeatable")

    static let command = Command(
        name: "demo", summary: "Watch two devices on this machine exchange profiles",
        details: """
            Both replay a recording (built-in, synthetic ones by default) and meet over real sockets on loopback. It \
            needs no sensor, daemon or network. Their stores go in a new folder under $TMPDIR, or under --data-dir if \
            that is given, and yours is left alone.

            With --couples there are four devices, and each couple holds its two together. Timing can't tell them \
            apart, so each finds its partner by motion.
            """,
        operands: Operands("[A B]", count: 0...2, kind: .file),
        options: ReadingOptions.all + [
            .sensitivity, RunCommand.match, RunCommand.confirm, profile, couples, Session.web, .json,
        ], run: run)

    /// One device of the demo.
    private struct Part {
        let name: String
        var card: Profile
        var recording: Replay.Recording
    }

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        let cast = try cast(for: invocation)
        let root = try makeFolder(under: invocation.value(.dataFolder))
        let session = await Session(invocation, timeLimit: nil)
        let conductor = await Conductor(of: session, cast: cast.map(\.name), invocation: invocation)
        do {
            var peers: [String] = []
            for part in cast {
                let host = try await Session.host(setup(for: part, under: root, meeting: peers, invocation))
                try await conductor.start(host, as: part.name)
                peers.append(await host.owner?.address ?? "")
            }
        } catch {
            try? FileManager.default.removeItem(atPath: root)
            throw error
        }
        let status = try await session.finish()
        let commands = cast.map { "  \(programPath) received --json --data-dir \((root + "/" + $0.name).shellQuoted)" }
        let console = invocation.wantsJSON ? Console.errors : Console.output
        let heading = "To see what \(cast.count > 2 ? "the first couple" : "each device") received:"
        try console.line((["", heading] + commands.prefix(2)).joined(separator: "\n"))
        return status
    }

    private static func cast(for invocation: Invocation) throws -> [Part] {
        let files = invocation.operands
        guard files.isEmpty || (files.count == 2 && !invocation.has(couples)) else {
            throw UsageError("`demo` takes two recordings, one for each device, or none. With --couples it takes none.")
        }
        guard !invocation.has(couples) || invocation.choice(RunCommand.match) != MatchMode.group else {
            throw UsageError("In `group` mode everyone gets everyone, so it can't show --couples.")
        }
        let names = ["aiko", "ben"] + (invocation.has(couples) ? ["chloe", "dev"] : [])
        let areHeldTogether = invocation.has(couples) || invocation.choice(RunCommand.match) == MatchMode.together
        let recordings = areHeldTogether ? ["a", "b", "c", "d"].map { "together-" + $0 } : names.map { "shake-" + $0 }
        var cast = try zip(names, recordings).map { name, recording in
            let card = Data(builtInFile("Samples/Profiles/\(name).json") ?? [])
            let motion = builtInFile("Samples/Recordings/\(recording).csv") ?? []
            return Part(
                name: name, card: try JSONDecoder().decode(Profile.self, from: card),
                recording: .bytes(motion, name: "a synthetic shake"))
        }
        for (index, path) in files.enumerated() { cast[index].recording = .file(path) }
        let cards = invocation.values(profile)
        guard cards.count <= cast.count else {
            throw UsageError("The demo has \(cast.count) devices, so give --profile at most that many times.")
        }
        for (index, path) in cards.enumerated() {
            let card = try firstCard(in: path)
            let others = cast.filter { $0.name != cast[index].name }
            cast[index] = Part(name: label(for: card, unlike: others), card: card, recording: cast[index].recording)
        }
        return cast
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
    private static func label(for card: Profile, unlike cast: [Part]) -> String {
        let word = card.displayName.lowercased().drop { !$0.isLetter }.prefix(while: \.isLetter).prefix(10)
        let base = word.isEmpty ? "guest" : String(word)
        return (1...).lazy.map { $0 == 1 ? base : "\(base)\($0)" }.first { !cast.map(\.name).contains($0) } ?? base
    }

    private static func setup(for part: Part, under root: String, meeting peers: [String], _ invocation: Invocation)
        throws -> Host.Setup
    {
        var replay = Replay(recording: part.recording)
        replay.start = .onCue
        replay.reading = try invocation.recordingOptions()
        var options = ShakeDevice.Options()
        options.dataFolder = root + "/" + part.name
        options.motion = .replay(replay)
        options.sensitivity = invocation.choice(.sensitivity) ?? .normal
        options.match = invocation.choice(RunCommand.match) ?? .pair
        options.confirm = invocation.has(RunCommand.confirm)
        options.listen = "127.0.0.1:0"
        options.peers = peers
        options.discovery = false
        try ContactStore(folder: options.dataFolder).setOwnProfile(part.card)
        var setup = Host.Setup(options: options)
        setup.endsWithReplay = !invocation.has(Session.web)
        return setup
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
