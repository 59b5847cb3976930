import Glibc
import ShakeSystem

/// An accelerometer, a gyroscope or both, as the kernel's Industrial I/O subsystem shows it.
struct IIODevice: Sendable {
    let folder: SysfsFolder
    let node: String
    let name: String
    /// Acceleration comes first.
    let vectors: [IIOVector]
    private let bus: SysfsFolder

    static func all(in tree: DeviceTree) -> [IIODevice] {
        tree.iioBus.entries("iio:device").compactMap { IIODevice($0, in: tree) }
    }

    private init?(_ folder: SysfsFolder, in tree: DeviceTree) {
        let matrix = tree.udevProperty("ACCEL_MOUNT_MATRIX", of: folder)
        vectors = [.acceleration, .rotationRate].compactMap { IIOVector($0, of: folder, udevMatrix: matrix) }
        guard !vectors.isEmpty else { return nil }
        self.folder = folder
        bus = tree.iioBus
        node = tree.nodes + "/" + folder.name
        name = (folder["name"] ?? folder.name) + ((folder["label"] ?? folder["location"]).map { " (\($0))" } ?? "")
    }

    var accelerometer: IIOVector? { vectors.first { $0.quantity == .acceleration } }
    var hasGyroscope: Bool { vectors.contains { $0.quantity == .rotationRate } }

    /// In g. Only the width of a buffered channel tells it, and a sensor hub's wide fields tell nothing.
    var range: Double? {
        guard let accelerometer, let type = folder["scan_elements/in_accel_x_type"].flatMap(IIOScanType.init),
            type.bits <= 20
        else { return nil }
        return Double(1 << (type.bits - 1)) * abs(accelerometer.scale.x)
    }

    /// The gyroscope that is a device of its own on the same chip or, failing that, on the same sensor hub.
    func separateGyroscope(among devices: [IIODevice]) -> IIODevice? {
        guard !hasGyroscope else { return nil }
        let gyroscopes = devices.filter { $0.accelerometer == nil }
        return ["..", "../.."].lazy.compactMap { steps in
            folder.folder(steps).resolved.flatMap { shared in
                gyroscopes.first { $0.folder.folder(steps).resolved == shared }
            }
        }.first
    }

    /// The name of the trigger that the device's own interrupt fires.
    var ownTrigger: String? {
        let parent = folder.folder("..").resolved
        let own = bus.entries("trigger").filter { $0.folder("..").resolved == parent }.compactMap { $0["name"] }
        // Some chips also offer a trigger that fires on motion alone.
        return own.first { $0.hasSuffix("-dev" + folder.name.dropFirst("iio:device".count)) } ?? own.first
    }

    /// Why the device can be read in neither way, if so.
    var accessError: SystemError? {
        if IIOBufferedStream.isAvailable(on: self) { return nil }
        let channel = vectors[0].channels[0] + "_raw"
        // Reading wakes the chip, which is slow, so it is tried only where a running buffer may forbid it.
        let isBuffering = folder["buffer/enable"] == "1"
        do {
            guard folder.has(channel) else { throw SystemError("read \(node)", code: isBuffering ? EBUSY : EACCES) }
            _ = try DeviceFile(folder.path + "/" + channel, O_RDONLY)
            if isBuffering { _ = try folder.read(channel) }
            return nil
        } catch {
            return error as? SystemError
        }
    }

    /// Raises a sampling rate that is under `least` to about `wanted`, where that is allowed.
    /// Returns the rate in hertz that then holds, if it is known.
    func raiseRate(under least: Double, to wanted: Double, keeping settings: inout SavedSettings) -> Double? {
        let trigger = (folder["trigger/current_trigger"] ?? ownTrigger).flatMap { name in
            bus.entries("trigger").first { $0["name"] == name }
        }
        return vectors.map { vector -> Double? in
            let places = [
                (folder, "in_\(vector.quantity.rawValue)_sampling_frequency"), (folder, "sampling_frequency"),
                (trigger ?? folder, "sampling_frequency"),
            ]
            guard let (owner, name) = places.first(where: { $0.0.has($0.1) }), let rate = owner.number(name)
            else { return nil }
            guard rate < least else { return rate }
            let offered = owner[name + "_available"] ?? owner["sampling_frequency_available"] ?? ""
            try? settings.set(name, of: owner, to: Self.rate(near: wanted, among: offered))
            return owner.number(name)
        }[0]
    }

    /// Chooses from a list of rates, or from `[least step most]`, in the driver's own spelling.
    private static func rate(near wanted: Double, among offered: String) -> String {
        let rates = offered.split { "[ ]".contains($0) }.compactMap { word in Double(word).map { ($0, String(word)) } }
        let exact = wanted.fixed(0)
        if offered.hasPrefix("["), rates.count == 3 {
            return rates[2].0 < wanted ? rates[2].1 : rates[0].0 > wanted ? rates[0].1 : exact
        }
        let rising = rates.sorted { $0.0 < $1.0 }
        return (rising.first { $0.0 >= wanted } ?? rising.last)?.1 ?? exact
    }
}
