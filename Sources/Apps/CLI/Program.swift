import CShakeLinux
import Glibc
import ShakeSystem

@main
enum Program {
    static let version = "0.2.0"
    static let summary = "Shake two devices, and each gets the other's card"

    static func main() async {
        signal(SIGPIPE, SIG_IGN)
        // Pooled threads come and go. With an arena each, the heap would creep up over thousands of exchanges.
        mallopt(M_ARENA_MAX, 1)
        exit(await status(of: Array(CommandLine.arguments.dropFirst())).rawValue)
    }

    private static func status(of words: [String]) async -> ExitStatus {
        do {
            return try await run(words)
        } catch let error as SystemError where error.code == EPIPE {
            // Whoever read the output, such as `head`, has had enough.
            return .done
        } catch {
            Console.note(Console.errors.style("\(error)", .red))
            return error is UsageError ? .unusable : .failed
        }
    }

    private static func run(_ words: [String]) async throws -> ExitStatus {
        let style = Console.output.style
        switch words.first {
        case nil:
            Console.note(Help.overview(of: Command.all, style: Console.errors.style))
            return .unusable
        case "help" where words.count > 1:
            return try await run(words.dropFirst() + ["--help"])
        case "--help", "-h", "help":
            try Console.output.line(Help.overview(of: Command.all, style: style))
        case "--version":
            try Console.output.line("shakematch \(version)")
        case let first?
        where words.count == 2 && ["--help", "-h"].contains(words[1]) && Command.family(first).count > 1:
            try Console.output.line(Help.overview(of: Command.family(first), style: style))
            if let usual = Command.all.first(where: { $0.alias == first }) {
                try Console.output.line("\n" + Help.text(for: usual, style: style))
            }
        default:
            let (command, rest) = try Parser.command(in: words)
            var invocation = try Parser.parse(rest, for: command)
            guard invocation.has(.help) else {
                try ConfigurationFile.apply(to: &invocation)
                try Parser.checkRivals(of: invocation)
                return try await command.run(invocation)
            }
            try Console.output.line(Help.text(for: command, style: style))
        }
        return .done
    }
}
