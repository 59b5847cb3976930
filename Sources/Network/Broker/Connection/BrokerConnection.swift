import PeerLinks
import ShakeSystem

/// How long to wait before each new try. The waits are spread, so that a full room doesn't come back all at once.
package struct Backoff {
    package static let first = 0.5
    /// Short enough that an exchange which was cut can still be finished.
    package static let longest = 10.0

    private var ceiling = Self.first

    package init() {}

    package mutating func next(using generator: inout some RandomNumberGenerator) -> Double {
        defer { ceiling = min(2 * ceiling, Self.longest) }
        return .random(in: ceiling / 2...ceiling, using: &generator)
    }
}

/// Keeps up a session with the broker, starting a new one whenever the last has ended.
@EventLoop
final class BrokerConnection {
    /// A session that ends sooner than this counts as one more failure, or two clients with one id would race.
    private static let stableSeconds = 10.0

    private let settings: BrokerSettings
    private let id: RunID
    private let onEvent: @EventLoop (BrokerSession.Event) -> Void
    private var session: BrokerSession?
    private var backoff = Backoff()
    private var readySince: Double?
    private var lastProblem: BrokerProblem?
    private lazy var retryTimer = LoopTimer { [weak self] in self?.connect() }

    /// `onEvent` isn't told of a problem that only repeats the last.
    init(_ settings: BrokerSettings, as id: RunID, onEvent: @escaping @EventLoop (BrokerSession.Event) -> Void) {
        self.settings = settings
        self.id = id
        self.onEvent = onEvent
        connect()
    }

    var isReady: Bool { readySince != nil }

    /// Whether to get the messages that are for everyone, on this session and on later ones.
    var subscribesToRoom = false {
        didSet { if isReady, subscribesToRoom != oldValue { session?.setRoomSubscription(subscribesToRoom) } }
    }

    /// Without a connection the message is dropped. A hint that was kept for later would arrive with the wrong age.
    func send(_ message: BrokerMessage, to peer: RunID?) {
        if isReady { session?.send(message, to: peer) }
    }

    func close() {
        retryTimer.cancel()
        session?.close()
        session = nil
        readySince = nil
    }

    private func connect() {
        session = BrokerSession(settings, as: id) { [weak self] in self?.handle($0) }
    }

    private func handle(_ event: BrokerSession.Event) {
        switch event {
        case .ready:
            readySince = Clocks.monotonic
            lastProblem = nil
            if subscribesToRoom { session?.setRoomSubscription(true) }
        case .ended(let problem):
            if let readySince, Clocks.monotonic - readySince >= Self.stableSeconds { backoff = Backoff() }
            session = nil
            readySince = nil
            var generator = SystemRandomNumberGenerator()
            retryTimer.fire(after: backoff.next(using: &generator))
            guard problem != lastProblem else { return }
            lastProblem = problem
        case .message:
            break
        }
        onEvent(event)
    }
}

extension BrokerSettings {
    /// Connects once, as a device would, and returns what stands in the way, if anything does.
    @EventLoop
    package func check() async -> BrokerProblem? {
        var session: BrokerSession?
        defer { session?.close() }
        return await withCheckedContinuation { continuation in
            session = BrokerSession(self, as: .random()) { event in
                if case .message = event { return }
                session?.close()
                if case .ended(let problem) = event { return continuation.resume(returning: problem) }
                continuation.resume(returning: nil)
            }
        }
    }
}
