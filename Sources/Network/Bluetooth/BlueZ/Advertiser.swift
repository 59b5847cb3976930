import ShakeBus
import ShakeSystem

/// Keeps one advertisement registered with BlueZ.
@EventLoop
final class Advertiser {
    private static let interface = "org.bluez.LEAdvertisement1"
    /// BlueZ takes up to 50 ms over a change, and refuses another meanwhile.
    private static let shortestGap = 0.15
    private static var count = 0

    var data: [UInt8] { didSet { if data != oldValue { refresh() } } }
    private(set) var isRegistered = false

    private let bus: BusClient
    private let adapter: Adapter
    private let uuid: String
    private let path: String
    private let onEnd: @EventLoop (BluetoothProblem) -> Void
    private var refreshedAt = 0.0
    private lazy var timer = LoopTimer { [weak self] in self?.sendData() }

    init(
        _ data: [UInt8], under uuid: String, on adapter: Adapter, bus: BusClient,
        onStart: @escaping @EventLoop () -> Void, onEnd: @escaping @EventLoop (BluetoothProblem) -> Void
    ) {
        Self.count += 1
        path = "/shakematch/advertisement\(Self.count)"
        self.data = data
        self.uuid = uuid
        self.adapter = adapter
        self.bus = bus
        self.onEnd = onEnd
        bus.onCall = { [weak self] in self?.answer($0) }
        bus.call(request("RegisterAdvertisement", [.path(path), .dictionary([:])]), timeLimit: 10) { [weak self] in
            guard let self else { return }
            if case .failure(let error) = $0 { return onEnd(.advertisingRefused(reason: error.description)) }
            isRegistered = true
            if self.data != data { refresh() }
            onStart()
        }
    }

    /// Gives BlueZ the data again, which also restarts a controller that has stopped for a connection.
    func refresh() {
        if isRegistered { timer.fire(at: refreshedAt + Self.shortestGap) }
    }

    func stop() {
        timer.cancel()
        bus.onCall = nil
        bus.call(request("UnregisterAdvertisement", [.path(path)]))
    }

    private var serviceData: BusValue { .dictionary([uuid: .bytes(data)]) }

    private func request(_ member: String, _ arguments: [BusValue]) -> BusMessage {
        BusMessage(path: adapter.path, interface: Adapter.advertisingInterface, member: member, arguments)
    }

    private func sendData() {
        refreshedAt = Clocks.monotonic
        let change: [BusValue] = [.string(Self.interface), .dictionary(["ServiceData": serviceData]), .strings([])]
        bus.emit(BusMessage(path: path, interface: BusMessage.propertiesInterface, member: "PropertiesChanged", change))
    }

    private func answer(_ call: BusMessage) -> [BusValue]? {
        guard call.path == path else { return nil }
        if call.member == "Release" {
            onEnd(.advertisingRefused(reason: "the daemon withdrew the advertisement"))
            return []
        }
        guard call.member == "GetAll" else { return nil }
        // The intervals are milliseconds. BlueZ before 5.77 ignores them, and advertises every 1.28 s.
        let properties: [String: BusValue] = [
            "Type": .string("peripheral"), "Discoverable": .bool(true), "ServiceData": serviceData,
            "MinInterval": .uint32(150), "MaxInterval": .uint32(210),
        ]
        return [.dictionary(properties)]
    }
}
