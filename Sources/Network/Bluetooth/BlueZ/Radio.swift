import PeerLinks
import ShakeBus
import ShakeSystem

/// One adapter in use: it advertises, scans and accepts channels, until it is closed or reports a problem.
@EventLoop
final class Radio {
    enum Event {
        case started
        case heard(Advertisement, device: String)
        case accepted(RadioPipe)
        case failed(BluetoothProblem)
    }

    let adapter: Adapter
    let connections: Connections

    private let uuid: String
    private var scanner: Scanner?
    private var advertiser: Advertiser?
    private let onEvent: @EventLoop (Event) -> Void
    private var advertisement: Advertisement

    /// It scans for `uuid`, and advertises `ownUUID`.
    init(
        on adapter: Adapter, bus: BusClient, id: RunID, uuid: String, ownUUID: String,
        onEvent: @escaping @EventLoop (Event) -> Void
    ) throws(BluetoothProblem) {
        do {
            connections = try Connections(on: adapter, bus: bus) { onEvent(.accepted($0)) }
        } catch {
            throw .noSockets(reason: error.reason)
        }
        self.adapter = adapter
        self.uuid = uuid
        self.onEvent = onEvent
        advertisement = Advertisement(sender: id, psm: connections.psm)
        let noteStart: @EventLoop () -> Void = { [weak self] in if self?.isRunning == true { onEvent(.started) } }
        advertiser = Advertiser(advertisement.bytes, under: ownUUID, on: adapter, bus: bus, onStart: noteStart) {
            onEvent(.failed($0))
        }
        scanner = Scanner(on: adapter, bus: bus, onStart: noteStart) { onEvent(.failed($0)) }
        connections.onDialing = { [weak self] in self?.scanner?.isPaused = $0 }
    }

    var isRunning: Bool { advertiser?.isRegistered == true && scanner?.hasStarted == true }

    /// `isUrgent` makes the scans short, since a partner's hint is expected too.
    func show(_ hint: [UInt8], isUrgent: Bool) {
        advertisement.hint = hint
        advertiser?.data = advertisement.bytes
        scanner?.restartsOften = isUrgent
    }

    func close(completion: @escaping @EventLoop () -> Void = {}) {
        advertiser.take()?.stop()
        scanner.take()?.stop()
        connections.close(completion: completion)
    }

    /// Only signals count: what BlueZ remembers of a device may be from any time.
    func note(_ signal: BusMessage) {
        if let (path, values) = signal.properties(of: Connections.deviceInterface), path.hasPrefix(adapter.path + "/") {
            if values["Connected"] != nil, signal.member == "PropertiesChanged" { advertiser?.refresh() }
            guard let heard = values["ServiceData"]?.dictionary[uuid]?.bytes.flatMap(Advertisement.init) else { return }
            if heard.sender != advertisement.sender { onEvent(.heard(heard, device: path)) }
        } else if let (path, values) = signal.properties(of: Adapter.advertisingInterface), path == adapter.path {
            guard isRunning, values["ActiveInstances"] == .byte(0) else { return }
            onEvent(.failed(.advertisingRefused(reason: "the daemon dropped the advertisement")))
        }
    }
}
