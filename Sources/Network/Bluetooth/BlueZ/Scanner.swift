import ShakeBus
import ShakeSystem

/// Has the adapter listen for advertisements, while that is wanted.
@EventLoop
final class Scanner {
    private enum Stage { case off, starting, on, stopping }

    /// Less than the 1.28 s between advertisements, so that none is taken for a repeat.
    private static let shortScanTime = 1.0

    var isWanted = false { didSet { if isWanted != oldValue { advance() } } }
    /// A controller reports an address once in a scan, so a changed advertisement is seen only by a new scan.
    var restartsOften = false { didSet { if restartsOften, !oldValue { restart() } } }

    private(set) var hasStarted = false

    private let bus: BusClient
    private let adapter: Adapter
    private let onStart: @EventLoop () -> Void
    private let onProblem: @EventLoop (BluetoothProblem) -> Void
    private var stage = Stage.off
    private var failures = 0
    private lazy var restartTimer = LoopTimer { [weak self] in if self?.restartsOften == true { self?.restart() } }
    private lazy var retryTimer = LoopTimer { [weak self] in self?.advance() }

    init(
        on adapter: Adapter, bus: BusClient, onStart: @escaping @EventLoop () -> Void,
        onProblem: @escaping @EventLoop (BluetoothProblem) -> Void
    ) {
        self.adapter = adapter
        self.bus = bus
        self.onStart = onStart
        self.onProblem = onProblem
    }

    func stop() {
        if stage != .off { bus.call(request("StopDiscovery")) }
    }

    private func advance() {
        guard isWanted else { return restart() }
        guard stage == .off else { return }
        stage = .starting
        // BlueZ forgets the filter when a scan stops. It can't filter by the UUID of service data.
        let filter: [String: BusValue] = ["Transport": .string("le"), "DuplicateData": .bool(true)]
        bus.call(request("SetDiscoveryFilter", [.dictionary(filter)]))
        bus.call(request("StartDiscovery"), timeLimit: 10) { [weak self] in self?.started($0) }
    }

    private func started(_ result: Result<[BusValue], BusError>) {
        guard case .failure(let error) = result else {
            stage = .on
            failures = 0
            if !hasStarted {
                hasStarted = true
                onStart()
            }
            restartTimer.fire(after: Self.shortScanTime)
            return advance()
        }
        // The kernel refuses while it makes a connection, and for up to 10 s after a daemon was killed in mid-scan.
        stage = .off
        failures = isWanted ? failures + 1 : 0
        if failures < 40 { retryTimer.fire(after: 0.3) } else { onProblem(.scanningRefused(reason: error.description)) }
    }

    /// If no scan is wanted, this only stops it.
    private func restart() {
        guard stage == .on else { return }
        stage = .stopping
        bus.call(request("StopDiscovery"), timeLimit: 10) { [weak self] _ in
            self?.stage = .off
            self?.advance()
        }
    }

    private func request(_ member: String, _ arguments: [BusValue] = []) -> BusMessage {
        BusMessage(path: adapter.path, interface: Adapter.interface, member: member, arguments)
    }
}
