import ShakeMatch
import ShakeSystem

/// Prints events as they happen: as JSON, or as a story for a person.
@EventLoop
final class EventPrinter {
    /// Called when the output can't be written any more.
    var onFailure: () -> Void = {}

    private let wantsJSON: Bool
    private let backlog = Backlog("shakematch.output", limit: 4096)
    private var narrator: Narrator
    private var failure: (any Error)?
    private var dropped = 0

    init(_ invocation: Invocation) {
        wantsJSON = invocation.wantsJSON
        narrator = Narrator(style: Console.output.style, acceptCommand: invocation.commandLine("accept"))
    }

    func show(_ timed: TimedEvent, from device: String?) {
        if case .notice(let text) = timed.event {
            note(text, from: device)
        } else if wantsJSON {
            let record = EventRecord(timed, device: device)
            write { try Console.output.json(record) }
        } else if case let lines = narrator.lines(for: timed.event, device: device), !lines.isEmpty {
            let shown = narrator.labelled(lines, device: device)
            write { try Console.output.line(shown) }
        }
    }

    func note(_ text: String, from device: String?) {
        let narrator = Narrator(style: Console.errors.style, acceptCommand: "")
        let shown = narrator.labelled(text.split(separator: "\n").map { String($0).safeForTerminal }, device: device)
        write { Console.note(shown) }
    }

    func finish() async throws {
        await backlog.drain()
        if dropped > 0 { Console.note("Nothing read the output, so \(dropped) events were left out of it.") }
        if let failure { throw failure }
    }

    private func write(_ work: @escaping @Sendable () throws -> Void) {
        let added = backlog.add {
            do { try work() } catch { EventLoop.post { self.fail(error) } }
        }
        if !added { dropped += 1 }
    }

    private func fail(_ error: any Error) {
        failure = failure ?? error
        onFailure()
    }
}
