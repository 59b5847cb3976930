import ShakeMatch
import ShakeSystem

/// Prints events as they happen: as JSON, or in words for a person.
@EventLoop
final class EventPrinter {
    /// How long a run that was told to end waits for a reader that has stopped reading.
    private static let drainLimitWhenInterrupted = 1.0

    /// Called when the output can't be written any more.
    var onFailure: () -> Void = {}
    var narrator: Narrator

    private let wantsJSON: Bool
    private let backlog = Backlog("shakematch.output", limit: 4096)
    private var failure: (any Error)?
    private var dropped = 0
    private var echoed = ""
    private var wasInterrupted = false
    /// Set while `finish` waits.
    private var giveUpTimer: LoopTimer?

    init(_ invocation: Invocation) {
        wantsJSON = invocation.wantsJSON
        // Beside JSON, only the questions are put into words, and they go to standard error.
        let console = wantsJSON ? Console.errors : Console.output
        let questions = QuestionText(
            style: console.style, answering: Keyboard.isAvailable ? .keys : .commands(invocation.commandLine),
            columns: console.isTerminal ? console.columns ?? 80 : nil)
        narrator = Narrator(questions: questions)
    }

    func show(_ timed: TimedEvent, with status: Status, from device: String?) {
        if case .notice(let text) = timed.event {
            note(text, from: device)
        } else if wantsJSON {
            if let record = EventRecord(timed, with: status, device: device) { show(record) }
        } else {
            tell(narrator.lines(for: timed.event, with: status, device: device), from: device)
        }
    }

    func show(_ status: Status, from device: String?) {
        let lines = narrator.lines(for: status, device: device)
        if !wantsJSON {
            tell(lines, from: device)
        } else if status.hasQuestion, !lines.isEmpty, Keyboard.isAvailable {
            let shown = narrator.labelled(lines, device: device, style: narrator.style)
            write { Console.note(shown) }
        }
    }

    /// Keeps what the person is typing on the terminal's last line, below whatever else is printed.
    func echo(_ text: String) {
        guard text != echoed, Console.errors.isTerminal else { return }
        echoed = text
        write { Self.replaceLastLine(with: "") }
    }

    /// One line of JSON.
    func show(_ record: EventRecord) {
        write { try Console.output.json(record) }
    }

    /// Lines for a person, on standard output.
    func tell(_ lines: [String], from device: String?) {
        guard !lines.isEmpty else { return }
        let shown = narrator.labelled(lines, device: device, style: narrator.style)
        write { try Console.output.line(shown) }
    }

    func note(_ text: String, from device: String?) {
        let lines = text.split(separator: "\n").map { String($0).safeForTerminal }
        let shown = narrator.labelled(lines, device: device, style: Console.errors.style)
        write { Console.note(shown) }
    }

    /// Keeps a full pipe from holding up the end.
    func limitWaiting() {
        wasInterrupted = true
        giveUpTimer?.fire(after: Self.drainLimitWhenInterrupted)
    }

    func finish() async throws {
        giveUpTimer = LoopTimer { [backlog] in backlog.giveUp() }
        if wasInterrupted { limitWaiting() }
        guard await backlog.drain() else { return }
        if dropped > 0 { Console.note("Nothing read the output, so \(dropped) events were left out of it.") }
        if let failure { throw failure }
    }

    private func write(_ work: @escaping @Sendable () throws -> Void) {
        let added = backlog.add { [echoed] in
            if !echoed.isEmpty { Self.replaceLastLine(with: "") }
            do { try work() } catch { EventLoop.post { self.fail(error) } }
            if !echoed.isEmpty { Self.replaceLastLine(with: echoed) }
        }
        if !added { dropped += 1 }
    }

    private nonisolated static func replaceLastLine(with text: String) {
        try? Console.errors.write(Array("\r\u{1B}[K\(text)".utf8))
    }

    private func fail(_ error: any Error) {
        failure = failure ?? error
        onFailure()
    }
}
