import Glibc
import ShakeBus
import ShakeSystem

/// Connects one pipe. Dials often fail at once on a radio that Wi-Fi shares, and one that is left pending all but stops
/// Wi-Fi. So each try is short, and is repeated.
@EventLoop
final class RadioDial {
    private enum Stage {
        case waiting
        case lookingUp
        case connecting(Int32, DescriptorWatch)
        case over
    }

    /// How long the end with the higher id leaves the dial to the other. Of two at once, one often hangs.
    static let deferralTime = 3.0
    static let timeLimit = 10.0
    /// Time for three advertisements.
    private static let tryLimit = 4.2

    let pipe: RadioPipe
    let defers: Bool

    private let psm: UInt8
    private let adapter: Adapter
    private let bus: BusClient
    private let onChange: @EventLoop () -> Void
    private var stage = Stage.waiting
    private var deadline: Double?
    private lazy var timer = LoopTimer { [weak self] in self?.timeIsUp() }

    /// It waits until `begin`. `onChange` tells that `isConnecting` or the pipe may have changed.
    init(
        for pipe: RadioPipe, psm: UInt8, defers: Bool, on adapter: Adapter, bus: BusClient,
        onChange: @escaping @EventLoop () -> Void
    ) {
        self.pipe = pipe
        self.psm = psm
        self.defers = defers
        self.adapter = adapter
        self.bus = bus
        self.onChange = onChange
    }

    var isConnecting: Bool { if case .connecting = stage { true } else { false } }
    var isOver: Bool { if case .over = stage { true } else { false } }

    /// Gives up any try that is under way.
    func begin(after delay: Double) {
        guard !isOver else { return }
        enter(.waiting)
        timer.fire(after: delay)
    }

    func cancel() {
        timer.cancel()
        enter(.over)
    }

    private func enter(_ next: Stage) {
        if case .connecting(let descriptor, let watch) = stage {
            watch.cancel()
            close(descriptor)
        }
        stage = next
        onChange()
    }

    private func timeIsUp() {
        guard case .waiting = stage else { return tryAgain(because: "it did not answer") }
        let deadline = deadline ?? Clocks.monotonic + Self.timeLimit
        self.deadline = deadline
        enter(.lookingUp)
        timer.fire(at: min(Clocks.monotonic + Self.tryLimit, deadline))
        let interface = BusValue.string(Connections.deviceInterface)
        let question = BusMessage(
            path: pipe.device, interface: BusMessage.propertiesInterface, member: "GetAll", [interface])
        bus.call(question) { [weak self] in self?.connect(to: (try? $0.get())?.first?.dictionary ?? [:]) }
    }

    private func connect(to properties: [String: BusValue]) {
        guard case .lookingUp = stage else { return }
        guard let address = RadioAddress(properties: properties) else { return tryAgain(because: "it is out of range") }
        var descriptor: Int32 = -1
        do {
            descriptor = try L2CAP.connect(from: adapter.address, to: address, psm: psm)
            enter(.connecting(descriptor, try DescriptorWatch(descriptor, for: .writable) { self.answered($0) }))
        } catch {
            if descriptor >= 0 { close(descriptor) }
            tryAgain(because: error.reason)
        }
    }

    private func answered(_ readiness: DescriptorWatch.Readiness) {
        guard case .connecting(let descriptor, let watch) = stage else { return }
        guard readiness.isDisjoint(with: .broken) else {
            let code: Int32 = L2CAP.option(SO_ERROR, level: SOL_SOCKET, of: descriptor)
            return tryAgain(because: SystemError("", code: code == 0 ? ECONNRESET : code).reason)
        }
        watch.cancel()
        timer.cancel()
        stage = .over
        pipe.adopt(descriptor)
        onChange()
    }

    private func tryAgain(because reason: String) {
        guard Clocks.monotonic + 1 > deadline ?? 0 else { return begin(after: .random(in: 0.1...0.3)) }
        cancel()
        pipe.end(problem: reason)
    }
}
