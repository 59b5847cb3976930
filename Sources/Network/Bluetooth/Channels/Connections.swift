import Glibc
import PeerLinks
import ShakeBus
import ShakeSystem

/// One adapter's channels, dialled and accepted, and the connections under them.
@EventLoop
final class Connections {
    /// A connection outlasts its last channel, and keeps many controllers from advertising.
    private enum IdleConnection {
        /// Another channel may follow.
        case open(LoopTimer)
        /// BlueZ takes two or three seconds, and a channel that was opened meanwhile would be cut.
        case dropping
    }

    static let deviceInterface = "org.bluez.Device1"
    private static let pipeLimit = 64
    private static let idleTime = 1.5

    let psm: UInt8
    /// A channel, a dial or a connection may have begun or ended.
    var onChange: (@EventLoop () -> Void)?

    private let adapter: Adapter
    private let bus: BusClient
    private let listener: Int32
    private var watch: DescriptorWatch?
    private var pauseTimer: LoopTimer?
    private var pipes: [RadioPipe] = []
    private var dials: [RadioDial] = []
    /// The devices whose connections are ours to drop, until they are dropped.
    private var used: Set<String> = []
    /// The peers that BlueZ shows as connected, with or without a channel.
    private var connectedPeers: Set<String> = []
    private var idleConnections: [String: IdleConnection] = [:]

    init(on adapter: Adapter, bus: BusClient, onAccept: @escaping @EventLoop (RadioPipe) -> Void) throws(SystemError) {
        self.adapter = adapter
        self.bus = bus
        let socket = try L2CAP.listen(on: adapter.address)
        listener = socket.descriptor
        psm = socket.psm
        do {
            watch = try DescriptorWatch(listener) { [weak self] _ in self?.accept(onAccept) }
        } catch {
            Glibc.close(listener)
            throw error
        }
    }

    var connectedDevices: Set<String> { Set(pipes.filter(\.isConnected).map(\.device)) }
    /// Whether a dial needs the radio to make a connection.
    var isDialing: Bool { dials.contains { $0.isConnecting && !used.contains($0.pipe.device) } }
    var isInUse: Bool { !pipes.isEmpty || !used.isEmpty }

    /// A dial that is called off, at either end, can leave a connection that never gets a channel.
    func noteConnected(peer device: String) {
        connectedPeers.insert(device)
        update()
    }

    func noteDisconnected(_ device: String) {
        connectedPeers.remove(device)
    }

    /// With `defers`, the other end gets to dial first.
    func dial(_ peer: ScanResults.Entry, defers: Bool) -> RadioPipe {
        let pipe = RadioPipe(to: peer.device)
        guard keep(pipe) else { return .failing("too many channels are open") }
        let dial = RadioDial(for: pipe, psm: peer.psm, defers: defers, on: adapter, bus: bus) { [weak self] in
            self?.update()
        }
        dials.append(dial)
        switch idleConnections[peer.device] {
        case .dropping: break
        case .open: dial.begin(after: 0)
        case nil: dial.begin(after: defers && !used.contains(peer.device) ? RadioDial.deferralTime : 0)
        }
        return pipe
    }

    /// Ends every pipe, and asks BlueZ to drop every connection. `completion` comes once it has been asked.
    func close(completion: @escaping @EventLoop () -> Void) {
        watch?.cancel()
        pauseTimer = nil
        Glibc.close(listener)
        onChange = nil
        used.formUnion(pipes.map(\.device))
        for pipe in pipes { pipe.end(problem: "Bluetooth has stopped") }
        for device in used { drop(device) }
        idleConnections = [:]
        // BlueZ answers in order, so this comes after all that `drop` has asked.
        let ping = BusMessage(
            path: adapter.path, interface: BusMessage.propertiesInterface, member: "GetAll",
            [.string(Adapter.interface)])
        if used.isEmpty { completion() } else { bus.call(ping) { _ in completion() } }
    }

    private func keep(_ pipe: RadioPipe) -> Bool {
        guard pipes.count < Self.pipeLimit else { return false }
        pipes.append(pipe)
        pipe.onClose = { [weak self, weak pipe] in
            self?.pipes.removeAll { $0 === pipe }
            self?.dials.first { $0.pipe === pipe }?.cancel()
            self?.update()
        }
        return true
    }

    private func accept(_ deliver: @EventLoop (RadioPipe) -> Void) {
        guard let (descriptor, caller) = try? L2CAP.accept(from: listener) else {
            // With no descriptor to spare, or no adapter, the listener would wake the loop without end.
            watch?.interest = []
            pauseTimer = LoopTimer(after: 1) { [weak self] in self?.watch?.interest = .readable }
            return
        }
        let pipe = RadioPipe(to: caller.path(on: adapter))
        guard keep(pipe) else {
            _ = Glibc.close(descriptor)
            return
        }
        if !used.contains(pipe.device) {
            // The other end has connected first. If we still need a channel, it can share that connection.
            for dial in dials where dial.defers && dial.pipe.device == pipe.device {
                dial.begin(after: RadioDial.deferralTime)
            }
        }
        pipe.adopt(descriptor)
        update()
        deliver(pipe)
    }

    private func update() {
        dials.removeAll(where: \.isOver)
        used.formUnion(connectedDevices)
        used.formUnion(connectedPeers.subtracting(pipes.map(\.device)))
        onChange?()
        for device in used {
            let isIdle = !pipes.contains { $0.device == device }
            switch idleConnections[device] {
            case nil where isIdle:
                idleConnections[device] = .open(LoopTimer(after: Self.idleTime) { [weak self] in self?.drop(device) })
            case .open where !isIdle: idleConnections[device] = nil
            default: break
            }
        }
    }

    private func drop(_ device: String) {
        idleConnections[device] = .dropping
        let arguments: [BusValue] = [.string(Self.deviceInterface), .string("Paired")]
        let question = BusMessage(path: device, interface: BusMessage.propertiesInterface, member: "Get", arguments)
        bus.call(question) { [weak self, bus] answer in
            // A paired device is its owner's, who may be using the connection for something else.
            guard answer == .success([.bool(false)]) else { return self?.noteDropped(device) ?? () }
            let request = BusMessage(path: device, interface: Self.deviceInterface, member: "Disconnect")
            bus.call(request, timeLimit: 5) { [weak self] _ in self?.noteDropped(device) }
        }
    }

    private func noteDropped(_ device: String) {
        idleConnections[device] = nil
        used.remove(device)
        connectedPeers.remove(device)
        for dial in dials where dial.pipe.device == device {
            dial.begin(after: dial.defers ? RadioDial.deferralTime : 0)
        }
        update()
    }
}
