import PeerLinks
import PeerLinksBluetooth

enum BluetoothOption {
    static let option = Option(
        "bluetooth", "ADAPTER", kind: .optionalAdapter,
        help: "Also meet devices by Bluetooth LE, on the first adapter or on one such as hci1")

    /// Empty without the option. Nobody can find an observer.
    static func ways(for invocation: Invocation, isObserver: Bool = false) -> [Way] {
        guard invocation.has(option) else { return [] }
        let adapter = invocation.explicitValue(option)
        return [Way { try BluetoothWay(adapter: adapter, in: $0, isObserver: isObserver) }]
    }
}
