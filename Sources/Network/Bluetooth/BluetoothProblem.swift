import PeerLinks

/// Why Bluetooth is of no use at the moment.
package enum BluetoothProblem: Error, Equatable {
    case noLibrary
    case noDaemon
    case noAdapter
    case noSuchAdapter(String, among: [String])
    case noLowEnergy(String)
    /// By rfkill.
    case blocked(String, bySwitch: Bool)
    case off(String)
    case noSockets(reason: String)
    case advertisingRefused(reason: String)
    case scanningRefused(reason: String)
    case unresponsive(reason: String)

    /// Whether only advertising and scanning can tell that it is over.
    var showsOnlyOnAir: Bool {
        switch self {
        case .advertisingRefused, .scanningRefused: true
        default: false
        }
    }

    package var diagnosis: Diagnosis {
        switch self {
        case .noLibrary:
            Diagnosis(
                cause: "Bluetooth needs libsystemd, which is not installed.",
                fix: "Install it with `sudo apt install libsystemd0`.")
        case .noDaemon:
            Diagnosis(
                cause: "The Bluetooth daemon is not running, or D-Bus isn't.",
                fix: "Install and start it with `sudo apt install bluez` and `sudo systemctl enable --now bluetooth`.")
        case .noAdapter:
            Diagnosis(
                cause: "This machine has no Bluetooth adapter.",
                fix: "Plug in one for Bluetooth 4.0 or later. If one is built in, see what `sudo dmesg` says of it.")
        case .noSuchAdapter(let name, let others):
            Diagnosis(
                cause: "There is no Bluetooth adapter \(public: name).",
                fix: "Plug it in, or choose among \(others.joined(separator: ", ")).")
        case .noLowEnergy(let name):
            Diagnosis(
                cause: "The Bluetooth adapter \(public: name) can't advertise by Low Energy.",
                fix: "Use one for Bluetooth 4.0 or later, and check ControllerMode in /etc/bluetooth/main.conf.")
        case .blocked(let name, let bySwitch):
            Diagnosis(
                cause: "The Bluetooth adapter \(public: name) is blocked (rfkill), as in flight mode.",
                fix: bySwitch
                    ? "Turn on the machine's wireless switch." : "Unblock it with `sudo rfkill unblock bluetooth`.")
        case .off(let name):
            Diagnosis(
                cause: "The Bluetooth adapter \(public: name) is switched off.",
                fix: "Switch it on in the settings, or with `bluetoothctl power on`.")
        case .noSockets(let reason):
            Diagnosis(
                cause: "Cannot listen on Bluetooth: \(public: reason).",
                fix: "A service needs AF_BLUETOOTH in RestrictAddressFamilies, and a container the host's network.")
        case .advertisingRefused(let reason):
            Diagnosis(
                cause: "Bluetooth refuses to advertise (\(public: reason)), so nobody can find this device by it.",
                fix: "Stop other programs that advertise. If `journalctl -u bluetooth` says \"Invalid Parameters\", "
                    + "update the system: kernels such as 6.12.93 and 6.18.34 refuse BlueZ before 5.87.")
        case .scanningRefused(let reason):
            Diagnosis(cause: "Bluetooth refuses to look for devices (\(public: reason)).", fix: Self.restart)
        case .unresponsive(let reason):
            Diagnosis(cause: "The Bluetooth daemon can't be used (\(public: reason)).", fix: Self.restart)
        }
    }

    private static let restart = "Restart it with `sudo systemctl restart bluetooth`."
}
