import ShakeBus
import ShakeSystem

/// Keeps one advertisement registered with BlueZ, or none.
///
/// New data is a new registration. BlueZ can change an advertisement in place, but if the kernel refuses the change,
/// versions before 5.74 abort and later ones tell nobody. Each registration also restarts the controller's
/// advertising, so that a new hint needn't wait out a long interval.
@EventLoop
final class Advertiser {
    private enum Stage { case off, registering, on, unregistering }

    private static let interface = "org.bluez.LEAdvertisement1"
    /// Time for an advertisement to go out before it is replaced.
    private static let shortestLife = 0.15
    /// They outlast a short scan, during which an older controller refuses a new private address.
    private static let refusalLimit = 6
    private static var count = 0

    /// Nil for silence.
    var data: [UInt8]? { didSet { if data != oldValue { refresh() } } }
    /// While true, a refusal is no fault: many controllers can't advertise beside a connection.
    var mayBeRefused = false
    private(set) var hasStarted = false

    private let bus: BusClient
    private let adapter: Adapter
    private let uuid: String
    private let onStart: @EventLoop () -> Void
    private let onProblem: @EventLoop (BluetoothProblem) -> Void
    private var stage = Stage.off
    private var path = ""
    private var isStale = false
    private var refusals = 0
    private var notBefore = 0.0
    private lazy var timer = LoopTimer { [weak self] in self?.advance() }

    init(
        under uuid: String, on adapter: Adapter, bus: BusClient,
        onStart: @escaping @EventLoop () -> Void, onProblem: @escaping @EventLoop (BluetoothProblem) -> Void
    ) {
        self.uuid = uuid
        self.adapter = adapter
        self.bus = bus
        self.onStart = onStart
        self.onProblem = onProblem
        bus.onCall = { [weak self] in self?.answer($0) }
    }

    /// Registers the data anew, which also restarts a controller that has stopped for a connection.
    func refresh() {
        isStale = true
        advance()
    }

    /// BlueZ has no advertisement left. That is news only if ours should be there.
    func noteNoneActive() {
        if stage == .on { refresh() }
    }

    func stop() {
        timer.cancel()
        bus.onCall = nil
        if stage != .off { bus.call(request("UnregisterAdvertisement")) }
    }

    private func advance() {
        guard stage == .on && isStale || stage == .off && data != nil else { return }
        guard Clocks.monotonic >= notBefore else { return timer.fire(at: notBefore) }
        if stage == .on { unregister() } else { register() }
    }

    private func register() {
        Self.count += 1
        path = "/shakematch/advertisement\(Self.count)"
        stage = .registering
        isStale = false
        bus.call(request("RegisterAdvertisement", .dictionary([:])), timeLimit: 10) { [weak self] result in
            guard let self else { return }
            if case .failure(let error) = result { return refused(error.description) }
            stage = .on
            refusals = 0
            notBefore = Clocks.monotonic + Self.shortestLife
            advance()
            guard !hasStarted else { return }
            hasStarted = true
            onStart()
        }
    }

    private func unregister() {
        stage = .unregistering
        bus.call(request("UnregisterAdvertisement"), timeLimit: 10) { [weak self] _ in
            self?.stage = .off
            self?.advance()
        }
    }

    private func refused(_ reason: String) {
        notBefore = Clocks.monotonic + (mayBeRefused ? 1 : 0.3)
        // A registration that gave no answer in time may still take effect.
        unregister()
        if !mayBeRefused { refusals += 1 }
        if refusals >= Self.refusalLimit { onProblem(.advertisingRefused(reason: reason)) }
    }

    private func request(_ member: String, _ more: BusValue...) -> BusMessage {
        BusMessage(path: adapter.path, interface: Adapter.advertisingInterface, member: member, [.path(path)] + more)
    }

    private func answer(_ call: BusMessage) -> [BusValue]? {
        guard call.path == path else { return nil }
        if call.member == "Release" {
            if stage == .on { refused("the daemon withdrew the advertisement") }
            return []
        }
        guard call.member == "GetAll" else { return nil }
        // The intervals are milliseconds. BlueZ before 5.77 ignores them, and advertises every 1.28 s.
        let properties: [String: BusValue] = [
            "Type": .string("peripheral"), "Discoverable": .bool(true),
            "ServiceData": .dictionary([uuid: .bytes(data ?? [0])]),
            "MinInterval": .uint32(150), "MaxInterval": .uint32(210),
        ]
        return [.dictionary(properties)]
    }
}
