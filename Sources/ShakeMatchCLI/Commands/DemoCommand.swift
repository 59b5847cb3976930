import CShakeSamples
import FoundationEssentials
import Glibc
import ShakeMatch
import ShakeStore
import ShakeSystem

enum DemoCommand {
    static let command = Command(
        name: "demo", summary: "Watch two devices on this machine exchange profiles",
        details: """
            Both replay a recording (built-in, synthetic ones by default) and meet over real sockets on loopback. It \
            needs no sensor, daemon or network. Their stores go in a new folder under $TMPDIR, or under --data-dir if \
            that is given, and yours is left alone.
            """,
        operands: Operands("[A B]", count: 0...2, kind: .file),
        options: ReadingOptions.all + [.sensitivity, Session.web, .json], run: run)

    private static let cast = [
        (name: "aiko", profile: shake_sample_aiko_profile, recording: shake_sample_aiko_shake),
        (name: "ben", profile: shake_sample_ben_profile, recording: shake_sample_ben_shake),
    ].map { (name: $0.name, profile: $0.profile.contents, recording: $0.recording.contents) }

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        guard invocation.operands.count != 1 else {
            throw UsageError("`demo` takes two recordings, one for each device, or none.")
        }
        let root = try makeFolder(under: invocation.value(.dataFolder))
        let session = await Session(invocation, timeLimit: nil)
        var peers: [String] = []
        do {
            for (index, member) in cast.enumerated() {
                let profile = try JSONDecoder().decode(Profile.self, from: Data(member.profile))
                let builtIn = Replay.Recording.bytes(member.recording, name: "a synthetic shake")
                var replay = Replay(
                    recording: invocation.operands.isEmpty ? builtIn : .file(invocation.operands[index]))
                replay.reading = try invocation.recordingOptions()
                var options = ShakeDevice.Options()
                options.dataFolder = root + "/" + member.name
                options.motion = .replay(replay)
                options.sensitivity = invocation.choice(.sensitivity) ?? .normal
                (options.listen, options.peers, options.discovery) = ("127.0.0.1:0", peers, false)
                try ContactStore(folder: options.dataFolder).setOwnProfile(profile)
                var setup = Engine.Setup(options: options)
                setup.endsWithReplay = !invocation.has(Session.web)
                let engine = try await Session.engine(setup)
                try await session.start(engine, as: member.name)
                peers.append(await engine.address)
            }
        } catch {
            try? FileManager.default.removeItem(atPath: root)
            throw error
        }
        let status = try await session.finish()
        let commands = cast.map { "  \(programPath) received --json --data-dir \((root + "/" + $0.name).shellQuoted)" }
        let console = invocation.wantsJSON ? Console.errors : Console.output
        try console.line((["", "To see what each device received:"] + commands).joined(separator: "\n"))
        return status
    }

    /// The program as it was called, since after `make demo` it isn't on the PATH yet.
    private static var programPath: String { (CommandLine.arguments.first ?? "shakematch").shellQuoted }

    private static func makeFolder(under chosen: String?) throws -> String {
        let parent = chosen ?? environmentValue("TMPDIR") ?? "/tmp"
        try? FileManager.default.createDirectory(atPath: parent, withIntermediateDirectories: true)
        var template = Array((parent + "/shakematch-demo-XXXXXX").utf8CString)
        guard mkdtemp(&template) != nil else { throw SystemError("make a folder for the demo in \(parent)") }
        return String(decoding: template.dropLast().map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
    }
}

extension shake_sample {
    fileprivate var contents: [UInt8] { Array(UnsafeBufferPointer(start: bytes, count: count)) }
}
