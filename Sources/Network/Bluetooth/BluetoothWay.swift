import PeerLinks
import ShakeBus
import ShakeSystem

/// Meeting by Bluetooth LE: an advertisement for presence and hints, and L2CAP channels for links. It is silent unless
/// it is awake. It waits for the daemon and the adapter, and takes them up again whenever they come back.
@EventLoop
package final class BluetoothWay: MeetingWay {
    /// Time for four advertisements.
    private static let settlingTime = 5.2
    /// A scan that another program has begun reports nobody twice, and is begun anew only every 10.24 s.
    private static let sharedSettlingTime = 11.6
    /// A hint holds the age that it had when it was made, so one that isn't renewed is soon withdrawn.
    private static let hintLifetime = 0.6
    private static let retryInterval = 5.0

    package let name = "Bluetooth"
    /// Other radios are silent too, so with a working one nobody knows who is in range.
    package var findsEveryone: Bool { radio == nil }
    package let pace = Pace.radio

    private let adapterName: String?
    private let uuid: String
    private let isObserver: Bool
    private var run: (id: RunID, bus: BusClient, onEvent: @EventLoop (WayEvent) -> Void)?
    private var radio: Radio?
    private var problem: BluetoothProblem?
    private var scanResults = ScanResults()
    private var isAwake = true
    private var transientHint: [UInt8]?
    private var persistentHint: [UInt8] = []
    private var hasExplainedSilence = false
    private var noticeCount = 0
    private lazy var retryTimer = LoopTimer { [weak self] in self?.findAdapter() }
    private lazy var settleTimer = LoopTimer { [weak self] in self?.run?.onEvent(.settled(true)) }
    private lazy var expiryTimer = LoopTimer { [weak self] in self?.expire(at: Clocks.monotonic) }
    private lazy var hintTimer = LoopTimer { [weak self] in self?.setTransientHint(nil) }

    /// An observer learns whether it could advertise, but nobody finds it.
    package init(adapter: String?, in place: Way.Place, isObserver: Bool = false) throws(NetworkError) {
        if let adapter, !adapter.hasPrefix("hci") || UInt16(adapter.dropFirst(3)).map({ "hci\($0)" }) != adapter {
            throw NetworkError(
                "Cannot use the Bluetooth adapter \(adapter.debugDescription): name it as in hci0.", isBadInput: true)
        }
        adapterName = adapter
        uuid = Advertisement.uuid(of: place)
        self.isObserver = isObserver
    }

    package func start(as id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) throws {
        guard run == nil else { return }
        guard id.isShort else { throw NetworkError("Cannot advertise the id \(id) by Bluetooth: it is too long.") }
        run = (id, BusClient(of: "org.bluez", on: .system) { [weak self] in self?.handle($0) }, onEvent)
    }

    package func stop() async {
        guard let bus = run.take()?.bus else { return }
        for timer in [retryTimer, settleTimer, expiryTimer, hintTimer] { timer.cancel() }
        scanResults = ScanResults()
        transientHint = nil
        if let radio = radio.take() {
            let isClosed = Latch()
            radio.close(completion: isClosed.open)
            await isClosed.wait(atMost: 1)
        }
        bus.close()
    }

    /// An advertisement is for everyone, so a hint for one peer is not sent.
    package func announce(_ hint: [UInt8], to peer: RunID?) {
        guard peer == nil else { return }
        setTransientHint(hint)
        hintTimer.fire(after: Self.hintLifetime)
    }

    package func show(_ hint: [UInt8]) {
        persistentHint = hint
        updateRadio()
    }

    package func setAwake(_ isAwake: Bool) {
        self.isAwake = isAwake
        // The hint that comes with waking should be in the first advertisement.
        EventLoop.post { self.updateRadio() }
    }

    package func routes(to peer: RunID) -> [Route] {
        guard let radio, let id = run?.id, let entry = scanResults.peers[peer] else { return [] }
        let route = Route(name: "Bluetooth") { [weak self] in
            // The route may be opened later, when the radio has gone.
            guard self?.radio === radio else { return RadioPipe.failing("Bluetooth has stopped") }
            return radio.connections.dial(self?.scanResults.peers[peer] ?? entry, defers: id > peer)
        }
        return [route]
    }

    package func describe(in report: inout NetworkReport) {
        let works = problem == nil && (!isObserver || radio?.hasStarted == true)
        report.bluetooth = .init(adapter: works ? radio?.adapter.name : nil, problem: problem?.diagnosis)
        for peer in scanResults.peers.keys { report.add(NetworkReport.Peer(id: peer, way: "bluetooth")) }
    }

    private func setTransientHint(_ hint: [UInt8]?) {
        transientHint = hint
        updateRadio()
    }

    private func updateRadio() {
        radio?.activity = isAwake ? transientHint.map { .seeking(hint: $0) } ?? .present(hint: persistentHint) : .silent
    }

    private func handle(_ event: BusClient.Event) {
        switch event {
        case .appeared:
            closeRadio()
            findAdapter()
        case .absent(let absence):
            fail(absence == .noLibrary ? .noLibrary : Adapter.isAnyPluggedIn ? .noDaemon : .noAdapter)
            // A call would have the bus start a daemon that someone has stopped.
            retryTimer.cancel()
        case .signal(let signal):
            let change = signal.properties(of: Adapter.interface)
            let removed = signal.member == "InterfacesRemoved" && signal[1].list.contains(.string(Adapter.interface))
            // It may be back by the time that we ask, having forgotten us.
            let isOurs = (change?.path ?? signal[0].text) == radio?.adapter.path
            if isOurs, removed || change?.values["Powered"] == .bool(false) { closeRadio() }
            guard radio == nil else { return radio?.note(signal) ?? () }
            if removed || change != nil { retryTimer.fire(after: 0.2) }
        }
    }

    private func findAdapter() {
        run?.bus.call(Adapter.objectsQuestion, timeLimit: 5) { [weak self] answer in
            guard let self, radio == nil, run?.bus.isServiceThere == true else { return }
            do throws(BluetoothProblem) {
                let objects = try answer.mapError { BluetoothProblem.unresponsive(reason: $0.description) }.get()
                try open(Adapter(named: adapterName, among: objects.first?.dictionary ?? [:]))
            } catch {
                fail(error)
            }
        }
    }

    private func open(_ adapter: Adapter) throws(BluetoothProblem) {
        guard let run else { return }
        radio = try Radio(on: adapter, bus: run.bus, id: run.id, uuid: uuid, isObserver: isObserver) { [weak self] in
            self?.handle($0)
        }
        updateRadio()
        if problem?.showsOnlyOnAir == false { noteRecovery() }
        if problem == nil, !isAwake, !hasExplainedSilence {
            hasExplainedSilence = true
            notice("Bluetooth is silent between shakes, so it finds your partner only when you both shake.")
        }
        settle(after: !isAwake ? 0 : adapter.isShared ? Self.sharedSettlingTime : Self.settlingTime)
    }

    private func noteRecovery() {
        if problem.take() != nil { notice("Bluetooth works now, on \(radio?.adapter.name ?? "").") }
    }

    private func settle(after seconds: Double) {
        run?.onEvent(.settled(false))
        settleTimer.fire(after: seconds)
    }

    private func handle(_ event: Radio.Event) {
        switch event {
        case .started:
            noteRecovery()
        case .heard(let advertisement, let device):
            report(scanResults.add(advertisement, from: device, at: Clocks.monotonic))
            if expiryTimer.deadline == nil { expiryTimer.fire(after: 5) }
            if !advertisement.hint.isEmpty { run?.onEvent(.hint(advertisement.hint, from: advertisement.sender)) }
        case .connected(let device):
            let isPeer = scanResults.peers.values.contains { $0.device == device }
            if isPeer { radio?.connections.noteConnected(peer: device) }
        case .accepted(let pipe):
            run?.onEvent(.accepted(pipe))
        case .failed(let problem):
            fail(problem)
        }
    }

    private func fail(_ new: BluetoothProblem) {
        closeRadio()
        if new != problem { notice(new.diagnosis.text) }
        problem = new
        settle(after: 0)
        retryTimer.fire(after: Self.retryInterval)
    }

    private func closeRadio() {
        radio.take()?.close()
        expire(at: .infinity)
    }

    private func expire(at time: Double) {
        report(scanResults.expire(at: time, connected: radio?.connections.connectedDevices ?? []))
        if !scanResults.peers.isEmpty { expiryTimer.fire(after: 5) }
    }

    private func report(_ changes: [ScanResults.Change]) {
        for change in changes {
            switch change {
            case .found(let peer): run?.onEvent(.found(peer))
            case .lost(let peer): run?.onEvent(.lost(peer))
            }
        }
    }

    /// Each has a topic of its own, so that the rate limit never hides the latest state.
    private func notice(_ text: String) {
        noticeCount += 1
        run?.onEvent(.notice(text, topic: "bluetooth \(noticeCount)"))
    }
}

extension Way {
    /// Bluetooth LE through BlueZ, with no network, pairing or privileges. Shakes match by it in `pair` mode only, and
    /// the radio is silent between them.
    ///
    /// - Parameter adapter: Such as `hci1`. By default, the first that works.
    public static func bluetooth(adapter: String? = nil) -> Way {
        Way { try BluetoothWay(adapter: adapter, in: $0) }
    }
}
