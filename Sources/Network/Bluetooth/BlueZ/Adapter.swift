import FoundationEssentials
import ShakeBus

/// A controller that is ready for use.
package struct Adapter: Equatable {
    static let interface = "org.bluez.Adapter1"
    static let advertisingInterface = "org.bluez.LEAdvertisingManager1"
    static let objectsQuestion = BusMessage(
        path: "/", interface: "org.freedesktop.DBus.ObjectManager", member: "GetManagedObjects")
    package static let systemFolder = "/sys/class/bluetooth"

    /// Such as `hci0`.
    package let name: String
    let address: RadioAddress
    /// Whether another program was scanning with it when it was chosen.
    let isShared: Bool

    var path: String { "/org/bluez/" + name }

    /// Picks the adapter with that name, or else the first that works, from BlueZ's objects by their paths.
    package init(
        named wanted: String?, among objects: [String: BusValue], systemFolder: String = systemFolder
    ) throws(BluetoothProblem) {
        let names = objects.filter { $1.dictionary[Self.interface] != nil }.keys
            .compactMap { $0.split(separator: "/").last.map(String.init) }.sorted()
        let outcomes = names.filter { wanted == nil || wanted == $0 }.map { name in
            Self.check(name, objects["/org/bluez/" + name]?.dictionary ?? [:], systemFolder: systemFolder)
        }
        guard let best = outcomes.first(where: { (try? $0.get()) != nil }) ?? outcomes.first else {
            throw wanted.flatMap { names.isEmpty ? nil : .noSuchAdapter($0, among: names) } ?? .noAdapter
        }
        self = try best.get()
    }

    private init(name: String, address: RadioAddress, isShared: Bool) {
        self.name = name
        self.address = address
        self.isShared = isShared
    }

    /// Whether the kernel knows any. Without one, systemd doesn't even start the daemon.
    static var isAnyPluggedIn: Bool {
        (try? FileManager.default.contentsOfDirectory(atPath: systemFolder))?.isEmpty == false
    }

    private static func check(
        _ name: String, _ interfaces: [String: BusValue], systemFolder: String
    ) -> Result<Adapter, BluetoothProblem> {
        let properties = interfaces[interface]?.dictionary ?? [:]
        guard properties["Powered"]?.bool == true else {
            let folder = "\(systemFolder)/\(name)"
            let entries = (try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []
            let rfkill = entries.first { $0.hasPrefix("rfkill") } ?? "rfkill"
            let blocks = ["hard", "soft"].first { kind in
                (try? String(contentsOfFile: "\(folder)/\(rfkill)/\(kind)", encoding: .utf8)) == "1\n"
            }
            return .failure(blocks.map { .blocked(name, bySwitch: $0 == "hard") } ?? .off(name))
        }
        guard interfaces[advertisingInterface] != nil, let address = RadioAddress(properties: properties) else {
            return .failure(.noLowEnergy(name))
        }
        return .success(Adapter(name: name, address: address, isShared: properties["Discovering"]?.bool == true))
    }
}

extension BusMessage {
    static let propertiesInterface = "org.freedesktop.DBus.Properties"

    /// The object of which this signal tells new values for one interface, and those values.
    func properties(of interface: String) -> (path: String, values: [String: BusValue])? {
        if member == "PropertiesChanged", self[0].text == interface { return (path, self[1].dictionary) }
        guard member == "InterfacesAdded", let path = self[0].text, let values = self[1].dictionary[interface] else {
            return nil
        }
        return (path, values.dictionary)
    }
}
