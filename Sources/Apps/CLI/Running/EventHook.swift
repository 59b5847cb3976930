import Glibc
import ShakeSystem

/// Runs the user's shell command once for each event. The event goes to its standard input, so no peer's text reaches the shell.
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
        // The hook's queue may be blocked on a warning that it writes to a full pipe.
        let timer = LoopTimer(after: 2 * Self.timeLimit + 1) { [backlog] in backlog.giveUp() }
        await backlog.drain()
        timer.cancel()
    }

    private nonisolated static func spawn(_ command: String, with record: EventRecord) throws -> ChildProcess {
        let action = "run the --on-event command"
        var ends: [Int32] = [-1, -1]
        try systemCall(action) { pipe(&ends) }
        defer { close(ends[0]) }
        do {
            // An event is far smaller than a pipe, so this doesn't wait for the reader.
            defer { close(ends[1]) }
            try Console(descriptor: ends[1]).json(record)
        }
        // Whatever it prints must stay out of the stream of events.
        return try ChildProcess(
            ["/bin/sh", "-c", command], in: .ownGroup, input: ends[0], output: STDERR_FILENO, errors: STDERR_FILENO,
            environment: ["SHAKEMATCH_EVENT": record.event], action: action)
    }

    /// Returns what went wrong, if anything did.
    private nonisolated static func wait(for child: ChildProcess, until deadline: Double) -> String? {
        guard let status = child.wait(until: deadline) else {
            kill(-child.id, SIGKILL)
            _ = child.wait(until: .infinity)
            return "was stopped at its time limit of \(Int(timeLimit)) s"
        }
        if status == 0 { return nil }
        return status & 0x7F == 0 ? "ended with status \(status >> 8)" : "was ended by signal \(status & 0x7F)"
    }
}
