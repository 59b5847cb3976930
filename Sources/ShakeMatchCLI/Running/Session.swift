import Glibc
import PeerLinks
import ShakeMatch
import ShakeMatchWeb
import ShakeRecordings
import ShakeSensors
import ShakeSystem

/// Shows one running device, or the demo's two, until they end or are told to.
@EventLoop
final class Session {
    nonisolated static let web = Option(
        "web", "PORT", kind: .optionalPort, help: "Serve a live page on loopback, and print its address")

    private let invocation: Invocation
    private let timeLimit: Double?
    private let hook: EventHook?
    private let printer: EventPrinter
    private var engines: [(name: String?, engine: Engine)] = []
    private var page: WebServer?
    private var running = 0
    private var allEnded: CheckedContinuation<Void, Never>?
    private var wasInterrupted = false

    init(_ invocation: Invocation, timeLimit: Double?) {
        self.invocation = invocation
        self.timeLimit = timeLimit
        hook = invocation.value(EventHook.option).map(EventHook.init)
        printer = EventPrinter(invocation)
    }

    nonisolated static func engine(_ setup: Engine.Setup) async throws -> Engine {
        do {
            return try await Engine(setup)
        } catch let error as RecordingError {
            throw UsageError(error.description)
        }
    }

    /// `name` tells the demo's devices apart.
    func start(_ engine: Engine, as name: String? = nil) async throws {
        if engines.isEmpty {
            try Interruption.onSignal { [self] in interrupt() }
            printer.onFailure = { [weak self] in self?.interrupt() }
            page = try startPage()
        }
        page?.show(engine)
        engines.append((name, engine))
        running += 1
        engine.observe { [self] timed in
            printer.show(timed, from: name)
            if let record = EventRecord(timed, device: name) { hook?.send(record) }
            // By now the demo's cards have pushed the address off the screen.
            if case .shakeEnded = timed.event, name != nil, engine === engines.last?.engine { announcePage() }
        } onEnd: { [self] in
            running -= 1
            if running == 0 { allEnded?.resume() }
            // The demo's other device has nobody left to meet.
            for (_, other) in engines where other !== engine { other.giveUpReplay() }
        }
        do {
            try await engine.start()
        } catch let error as NetworkError where error.isBadInput {
            throw UsageError(error.description)
        } catch let error as SensorError {
            throw UsageError(error.description)
        }
        if engine.motionSourceName == nil {
            printer.note(
                "Until there is a sensor, `\(invocation.commandLine("shake"))` stands in for a shake.", from: name)
        }
        if wasInterrupted { engine.end() }
    }

    func finish() async throws -> ExitStatus {
        let timer = timeLimit.map { LoopTimer(after: $0) { [self] in endAll() } }
        let prompt = engines.first { $0.engine.options.confirm }.flatMap { TerminalPrompt(for: $0.engine) }
        announcePage()
        if running > 0 { await withCheckedContinuation { allEnded = $0 } }
        await page?.stop()
        timer?.cancel()
        prompt?.stop()
        await hook?.finish()
        try await printer.finish()
        if wasInterrupted || engines.contains(where: { $0.engine.hasExchanged }) { return .done }
        Console.note("Ended with no exchange.")
        return .noExchange
    }

    private func startPage() throws -> WebServer? {
        guard let port = invocation.value(Self.web) else { return nil }
        do {
            return try WebServer(port: UInt16(port) ?? 0)
        } catch {
            guard error.code != ELIBACC else { throw error }
            throw UsageError("\(error) Give --web another port, or none to take a free one.")
        }
    }

    private func announcePage() {
        if let page { printer.note("Watch it live at \(page.url) (Ctrl-C stops)", from: nil) }
    }

    private func interrupt() {
        wasInterrupted = true
        endAll()
    }

    private func endAll() {
        for (_, engine) in engines { engine.end() }
    }
}
