import Glibc
import PeerLinks
import ShakeMatch
import ShakeMatchWeb
import ShakeRecordings
import ShakeSensors
import ShakeSystem

/// Connects a running host, or the demo's several, to the terminal, the page and the signals until the run ends.
@EventLoop
final class Session {
    nonisolated static let web = Option(
        "web", "PORT", kind: .optionalPort, help: "Serve a live page on loopback, and print its address")

    let printer: EventPrinter
    var guests: GuestServer? { didSet { if let guests { page?.show(guests) } } }
    private(set) var page: WebServer?
    /// False in a demo that answers its own questions.
    var takesKeys = true

    private let invocation: Invocation
    private let timeLimit: Double?
    private let hook: EventHook?
    private lazy var questions = TerminalQuestions(printer: printer)
    private var hosts: [Host] = []
    private var signals: [Signals] = []
    private var running = 0
    private var allEnded: CheckedContinuation<Void, Never>?
    private var wasInterrupted = false

    init(_ invocation: Invocation, timeLimit: Double?) {
        self.invocation = invocation
        self.timeLimit = timeLimit
        hook = invocation.value(EventHook.option).map(EventHook.init)
        printer = EventPrinter(invocation)
    }

    nonisolated static func host(_ options: DeviceOptions) async throws -> Host {
        do {
            return try await Host(options)
        } catch let error as RecordingError {
            throw UsageError(error.description)
        }
    }

    /// `name` tells the demo's devices apart.
    func start(_ host: Host, as name: String? = nil) async throws {
        if hosts.isEmpty {
            try Interruption.onSignal { [self] in interrupt() }
            printer.onFailure = { [weak self] in self?.interrupt() }
            page = try startPage()
        }
        page?.show(host)
        hosts.append(host)
        host.frontEnd = Host.FrontEnd(
            page: { [unowned self] in try pageAddress() }, stop: { [unowned self] in interrupt() })
        running += 1
        if let owner = host.owner { follow(owner, as: name) }
        if takesKeys { questions.follow(host) }
        host.onStop { [self] in
            running -= 1
            if running == 0 { allEnded?.resume() }
        }
        do {
            try await host.start()
        } catch let error as NetworkError where error.isBadInput {
            throw UsageError(error.description)
        } catch let error as SensorError {
            throw UsageError(error.description)
        }
        // This comes after the start, so that a start that fails leaves the light as it was.
        if let owner = host.owner { signals.append(try Signals(of: owner, for: invocation)) }
        if host.needsCard {
            printer.note("You have no card to give yet. The page asks for one.", from: name)
        } else if host.owner?.isPaused == true {
            printer.note("It stays paused until `\(invocation.commandLine("resume"))`.", from: name)
        } else if let owner = host.owner, owner.status.motionSource == nil {
            printer.note(
                "Until there is a sensor, `\(invocation.commandLine("shake"))` stands in for a shake.", from: name)
        }
        if wasInterrupted { host.end() }
    }

    func finish() async throws -> ExitStatus {
        let owners = hosts.compactMap(\.owner)
        let timer = timeLimit.map { LoopTimer(after: $0) { [self] in endAll() } }
        announcePage()
        if running > 0 { await withCheckedContinuation { allEnded = $0 } }
        questions.stop()
        await page?.stop()
        timer?.cancel()
        for shown in signals { await shown.finish() }
        await hook?.finish()
        try await printer.finish()
        if wasInterrupted || owners.isEmpty || owners.contains(where: \.hasExchanged) { return .done }
        Console.note("Ended with no exchange.")
        return .noExchange
    }

    private func announcePage() {
        guard let page else { return }
        if let wall = page.wallURL {
            printer.note("Show the guests' code on a screen from \(wall) (Ctrl-C stops)", from: nil)
            printer.note("Your own page, with your contacts, is at \(page.url)", from: nil)
        } else {
            printer.note("Watch it live at \(page.url) (Ctrl-C stops)", from: nil)
        }
    }

    private func endAll() {
        for host in hosts { host.end() }
    }

    private func follow(_ device: Device<Profile>, as name: String?) {
        device.onEvent { [self] timed in
            printer.show(timed, with: device.status, from: name)
            if let record = EventRecord(timed, with: device.status, device: name) { hook?.send(record) }
        }
        device.onStatus { [self] in printer.show($0, from: name) }
    }

    private func startPage() throws -> WebServer? {
        let isKiosk = invocation.has(GuestOptions.kiosk)
        guard let port = invocation.value(Self.web) ?? (isKiosk ? "" : nil) else { return nil }
        do {
            return try WebServer(port: UInt16(port) ?? 0, isKiosk: isKiosk)
        } catch {
            guard error.code != ELIBACC else { throw error }
            throw UsageError("\(error) Give --web another port, or none to take a free one.")
        }
    }

    /// For `open`. A run without a page gets one now.
    private func pageAddress() throws -> PageAddress {
        if let page { return page.address }
        let started = try WebServer(port: 0)
        for host in hosts { started.show(host) }
        if let guests { started.show(guests) }
        page = started
        return started.address
    }

    private func interrupt() {
        wasInterrupted = true
        questions.stop()
        printer.limitWaiting()
        endAll()
    }
}
