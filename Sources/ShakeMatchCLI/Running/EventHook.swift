import FoundationEssentials
import Glibc
import ShakeSystem

/// Runs the user's shell command once for each event. The event goes to its standard input, never into its words.
@EventLoop
final class EventHook {
    nonisolated static let option = Option(
        "on-event", "COMMAND", help: "Run this shell command for each event, with its JSON on standard input")
    nonisolated static let timeLimit = 5.0
    nonisolated static let backlogLimit = 256

    private let command: String
    private let backlog = Backlog("shakematch.hook", limit: backlogLimit)
    /// Set when the run ends, so that a slow command can't keep the program for long.
    private let giveUpAt = Locked(Double.infinity)
    private var isBehind = false

    init(command: String) {
        self.command = command
    }

    func send(_ record: EventRecord) {
        let added = backlog.add { [command, giveUpAt] in
            let deadline = min(Clocks.monotonic + Self.timeLimit, giveUpAt.withLock { $0 })
            guard deadline > Clocks.monotonic else { return }
            do {
                if let problem = try Self.wait(for: Self.spawn(command, with: record), until: deadline) {
                    Console.note("The --on-event command \(problem), at the event \(record.event).")
                }
            } catch {
                Console.note("\(error)")
            }
        }
        if !added, !isBehind { Console.note("The --on-event command is too slow, so it is missing some events.") }
        isBehind = !added
    }

    func finish() async {
        giveUpAt.withLock { $0 = Clocks.monotonic + 2 * Self.timeLimit }
        await backlog.drain()
    }

    private nonisolated static func spawn(_ command: String, with record: EventRecord) throws -> pid_t {
        let action = "run the --on-event command"
        var ends: [Int32] = [-1, -1]
        try systemCall(action) { pipe(&ends) }
        defer { close(ends[0]) }
        do {
            // An event is far smaller than a pipe, so this doesn't wait for the reader.
            defer { close(ends[1]) }
            try Console(descriptor: ends[1]).json(record)
        }
        var files = posix_spawn_file_actions_t()
        posix_spawn_file_actions_init(&files)
        defer { posix_spawn_file_actions_destroy(&files) }
        posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO)
        // Whatever it prints must stay out of the stream of events.
        posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO)
        var attributes = posix_spawnattr_t()
        posix_spawnattr_init(&attributes)
        defer { posix_spawnattr_destroy(&attributes) }
        var (none, all) = (sigset_t(), sigset_t())
        sigfillset(&all)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setsigdefault(&attributes, &all)
        posix_spawnattr_setflags(
            &attributes, Int16(POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))

        let variables = ProcessInfo.processInfo.environment.merging(["SHAKEMATCH_EVENT": record.event]) { $1 }
        let arguments = ["sh", "-c", command].map { (word: String) in strdup(word) } + [nil]
        let environment = variables.map { strdup("\($0)=\($1)") } + [nil]
        defer { for text in arguments + environment { free(text) } }
        var child: pid_t = 0
        let code = posix_spawn(&child, "/bin/sh", &files, &attributes, arguments, environment)
        guard code == 0 else { throw SystemError(action, code: code) }
        return child
    }

    /// Returns what went wrong, if anything did.
    private nonisolated static func wait(for child: pid_t, until deadline: Double) -> String? {
        var status: Int32 = 0
        while waitpid(child, &status, WNOHANG) == 0 {
            guard Clocks.monotonic < deadline else {
                kill(-child, SIGKILL)
                waitpid(child, &status, 0)
                return "was stopped at its time limit of \(Int(timeLimit)) s"
            }
            usleep(5000)
        }
        if status == 0 { return nil }
        return status & 0x7F == 0 ? "ended with status \(status >> 8)" : "was ended by signal \(status & 0x7F)"
    }
}
