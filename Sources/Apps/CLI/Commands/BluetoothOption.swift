import PeerLinks
import PeerLinksBluetooth

enum BluetoothOption {
    static let option = Option(
        "bluetooth", "ADAPTER", kind: .optionalAdapter,
        help: "Also meet devices by Bluetooth LE, on the first adapter or on one such as hci1")

    /// None without the option. An observer looks without being found.
    static func ways(for invocation: Invocation, isObserver: Bool = false) -> [Way] {
        guard let value = invocation.value(option), value != "false" else { return [] }
        let adapter = ["", "true"].contains(value) ? nil : value
        return [Way { try BluetoothWay(adapter: adapter, in: $0, isObserver: isObserver) }]
    }
}
