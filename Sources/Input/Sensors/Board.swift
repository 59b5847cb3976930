import FoundationEssentials
import ShakeSystem

/// What the firmware says of this machine, and the quirks that follow from it.
package struct Board {
    /// A clock chip may keep local time.
    private static let clockTolerance = 86_400.0

    private let root: String

    package init(in tree: DeviceTree = .system) {
        root = tree.root
    }

    /// Such as "Raspberry Pi 5 Model B Rev 1.0".
    package var model: String? {
        let pc = ["sys_vendor", "product_name"].compactMap { SysfsFolder(path: root + "/sys/class/dmi/id")[$0] }
        return firmware["model"] ?? (pc.isEmpty ? nil : pc.joined(separator: " "))
    }

    /// Whether a brightness of 0 lights this LED. A Pi 5's own is wired active high, but declared active low unless
    /// config.txt says `act_led_activelow=off`.
    package func isInverted(_ led: SysfsFolder) -> Bool {
        guard led.name == "ACT", firmware["compatible"]?.hasPrefix("raspberrypi,5-") == true,
            let cells = FileManager.default.contents(atPath: firmware.path + "/leds/led-act/gpios"), cells.count == 12
        else { return false }
        // Three big-endian numbers: the controller, the pin and the flags. Another pin is an LED of the owner's.
        return cells[7] == 9 && cells[11] & 1 == 1
    }

    /// Whether the date may be that of the last shutdown: this is a board, no network has told it the time, and no
    /// clock chip bears the date out.
    package func mayHaveWrongDate(now: Double = Clocks.unix, isSynchronised: Bool = Clocks.isSynchronised) -> Bool {
        // A service may be forbidden to ask the kernel, but systemd leaves a mark.
        guard firmware.has("model"), !isSynchronised,
            !SysfsFolder(path: root + "/run/systemd/timesync").has("synchronized")
        else { return false }
        let chips = SysfsFolder(path: root + "/sys/class/rtc").entries().compactMap { $0.number("since_epoch") }
        return !chips.contains { abs($0 - now) < Self.clockTolerance }
    }

    private var firmware: SysfsFolder { SysfsFolder(path: root + "/sys/firmware/devicetree/base") }
}
