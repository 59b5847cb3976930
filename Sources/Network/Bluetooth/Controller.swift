import CShakeBluetooth
import FoundationEssentials
import Glibc
import PeerLinks
import ShakeBus
import ShakeSystem

/// What an adapter's chip says of itself, for a bug report. None of it tells one owner's adapter from another's.
package struct Controller: Sendable {
    package struct Buffers: Sendable {
        package let count: Int
        package let bytes: Int
    }

    private static let coreVersions = [
        6: "4.0", 7: "4.1", 8: "4.2", 9: "5.0", 10: "5.1", 11: "5.2", 12: "5.3", 13: "5.4", 14: "6.0",
    ]

    /// Such as `hci0`.
    package let name: String
    package let isUp: Bool
    /// Those for classic Bluetooth, which Low Energy shares unless it has its own.
    package let buffers: Buffers
    /// Nil if it can't be asked, which takes root. A size of 0 means that it has none of its own.
    package private(set) var lowEnergyBuffers: Buffers?
    package private(set) var version: String?
    /// By the Bluetooth SIG's list of companies.
    package private(set) var manufacturer: Int?

    /// All that the kernel knows. It may block for a second or two.
    package static func all() -> [Controller] {
        let names = (try? FileManager.default.contentsOfDirectory(atPath: Adapter.systemFolder)) ?? []
        return names.compactMap { UInt16($0.dropFirst("hci".count)) }.sorted().compactMap(Controller.init)
    }

    /// Such as `5.82`, if the daemon runs. It gives that as its adapters' device version, unless told otherwise.
    @EventLoop
    package static func daemonVersion() async -> String? {
        let (isKnown, isAnswered) = (Latch(), Latch())
        let bus = BusClient(of: "org.bluez", on: .system) { _ in isKnown.open() }
        defer { bus.close() }
        await isKnown.wait(atMost: 2)
        // A call would have the bus start a daemon that someone has stopped.
        guard bus.isServiceThere else { return nil }
        var aliases: [String] = []
        bus.call(Adapter.objectsQuestion) { answer in
            let objects = (try? answer.get())?.first?.dictionary ?? [:]
            aliases = objects.values.compactMap { $0.dictionary[Adapter.interface]?.dictionary["Modalias"]?.text }
            isAnswered.open()
        }
        await isAnswered.wait(atMost: 2)
        let alias = aliases.first { $0.hasPrefix("usb:v1D6Bp0246d") }
        return alias.flatMap { UInt16($0.suffix(4), radix: 16) }.map { "\($0 >> 8).\($0 & 255)" }
    }

    private init?(index: UInt16) {
        var info = hci_dev_info()
        let descriptor = shake_hci_open(index, &info)
        guard descriptor >= 0 else { return nil }
        defer { close(descriptor) }
        name = "hci\(index)"
        isUp = info.flags >> HCI_UP & 1 == 1
        buffers = Buffers(count: Int(info.acl_pkts), bytes: Int(info.acl_mtu))
        if let reply = Self.ask(descriptor, OGF_INFO_PARAM, OCF_READ_LOCAL_VERSION), reply.count >= 6 {
            version = Self.coreVersions[Int(reply[0])] ?? "of HCI version \(reply[0])"
            manufacturer = Int(reply[4]) | Int(reply[5]) << 8
        }
        if let reply = Self.ask(descriptor, OGF_LE_CTL, OCF_LE_READ_BUFFER_SIZE), reply.count >= 3 {
            lowEnergyBuffers = Buffers(count: Int(reply[2]), bytes: Int(reply[0]) | Int(reply[1]) << 8)
        }
    }

    /// Sends a command that has no parameters, and returns what follows the status in its reply.
    private static func ask(_ descriptor: Int32, _ group: Int32, _ command: Int32) -> [UInt8]? {
        let opcode = [UInt8(command & 255), UInt8(group << 2 | command >> 8)]
        guard write(descriptor, [UInt8(HCI_COMMAND_PKT)] + opcode + [0], 4) == 4 else { return nil }
        let deadline = Clocks.monotonic + 1
        var request = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
        var event = [UInt8](repeating: 0, count: Int(HCI_MAX_EVENT_SIZE))
        // Replies to other programs' commands come here too.
        while Clocks.monotonic < deadline, poll(&request, 1, 1000) == 1 {
            let count = read(descriptor, &event, event.count)
            if count >= 7, Array(event[4..<6]) == opcode { return event[6] == 0 ? Array(event[7..<count]) : nil }
        }
        return nil
    }
}
