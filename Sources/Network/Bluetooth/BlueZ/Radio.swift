import PeerLinks
import ShakeBus
import ShakeSystem

/// One adapter in use, until it is closed or reports a problem. It advertises and scans only when told to.
@EventLoop
final class Radio {
    enum Event {
        /// It has both advertised and scanned, for the first time.
        case started
        case heard(Advertisement, device: String)
        /// By whichever end, and whichever program.
        case connected(device: String)
        case accepted(RadioPipe)
        case failed(BluetoothProblem)
    }

    enum Activity: Equatable {
        /// Nothing is on the air, but for channels that are still open.
        case silent
        /// Others can find it and connect to it, and it finds them.
        case present(hint: [UInt8])
        /// The same in a hurry, since a partner's hint is expected too.
        case seeking(hint: [UInt8])
    }

    let adapter: Adapter
    let connections: Connections
    var activity = Activity.silent { didSet { update() } }

    private let id: RunID
    private let uuid: String
    private let isObserver: Bool
    private var scanner: Scanner?
    private var advertiser: Advertiser?
    private let onEvent: @EventLoop (Event) -> Void

    /// An observer advertises for a moment, in a room of its own, to learn whether it could. The type `broadcast` would
    /// not tell that: it takes a new random address, which older controllers refuse while anyone scans.
    init(
        on adapter: Adapter, bus: BusClient, id: RunID, uuid: String, isObserver: Bool,
        onEvent: @escaping @EventLoop (Event) -> Void
    ) throws(BluetoothProblem) {
        do {
            connections = try Connections(on: adapter, bus: bus) { onEvent(.accepted($0)) }
        } catch {
            throw .noSockets(reason: error.reason)
        }
        self.adapter = adapter
        self.id = id
        self.uuid = uuid
        self.isObserver = isObserver
        self.onEvent = onEvent
        let noteStart: @EventLoop () -> Void = { [weak self] in
            self?.update()
            if self?.hasStarted == true { onEvent(.started) }
        }
        advertiser = Advertiser(
            under: isObserver ? Advertisement.uuid(of: .init(application: "", room: id.text)) : uuid,
            on: adapter, bus: bus, onStart: noteStart
        ) { onEvent(.failed($0)) }
        scanner = Scanner(on: adapter, bus: bus, onStart: noteStart) { onEvent(.failed($0)) }
        connections.onChange = { [weak self] in self?.update() }
    }

    var hasStarted: Bool { advertiser?.hasStarted == true && scanner?.hasStarted == true }

    func close(completion: @escaping @EventLoop () -> Void = {}) {
        advertiser.take()?.stop()
        scanner.take()?.stop()
        connections.close(completion: completion)
    }

    /// Only signals count: what BlueZ remembers of a device may be from any time.
    func note(_ signal: BusMessage) {
        if let (path, values) = signal.properties(of: Connections.deviceInterface), path.hasPrefix(adapter.path + "/") {
            if let isConnected = values["Connected"]?.bool, signal.member == "PropertiesChanged" {
                if isConnected { onEvent(.connected(device: path)) } else { connections.noteDisconnected(path) }
                advertiser?.refresh()
            }
            guard let heard = values["ServiceData"]?.dictionary[uuid]?.bytes.flatMap(Advertisement.init) else { return }
            if heard.sender != id { onEvent(.heard(heard, device: path)) }
        } else if let (path, values) = signal.properties(of: Adapter.advertisingInterface), path == adapter.path {
            if values["ActiveInstances"] == .byte(0) { advertiser?.noteNoneActive() }
        }
    }

    private func update() {
        let (hint, isSeeking): ([UInt8]?, Bool) =
            switch activity {
            case .silent: (nil, false)
            case .present(let hint): (hint, false)
            case .seeking(let hint): (hint, true)
            }
        // With nothing to say and a channel open, the partner is found, and the channel needs the airtime.
        let isOnAir = hint.map { !$0.isEmpty || connections.connectedDevices.isEmpty } ?? false
        advertiser?.mayBeRefused = connections.isInUse
        let advertises = isOnAir && !(isObserver && advertiser?.hasStarted == true)
        advertiser?.data = advertises ? Advertisement(sender: id, psm: connections.psm, hint: hint ?? []).bytes : nil
        // The kernel dials on hearing an advertisement, which a scan would filter out as a repeat.
        scanner?.isWanted = isOnAir && !connections.isDialing
        scanner?.restartsOften = isSeeking
    }
}
