import Glibc
import ShakeSystem

/// Finds the motion sensors of this machine. It changes no setting, and opens no device that can't be a sensor.
package enum SensorSurvey {
    /// Every sensor, best first. The best that can be read is marked as chosen.
    package static func find(in tree: DeviceTree = .system) -> [SensorCandidate] {
        var candidates = unsorted(in: tree, chosenByUser: false).sorted { $0.preference > $1.preference }
        if let best = candidates.firstIndex(where: \.isReadable) { candidates[best].isChosen = true }
        return candidates
    }

    /// Why a sensor that this machine has is not among those found.
    package static func withdrawnSensor(among found: [SensorCandidate], in tree: DeviceTree = .system) -> SensorError? {
        // HID devices go by their bus, vendor and product.
        guard !tree.hidBus.entries("0003:28DE:1205.").isEmpty, !found.contains(where: \.isSteamDeck) else { return nil }
        return SensorError(
            cause: "The Steam Deck's driver shows no motion sensor. It withdraws it while Steam runs.",
            fix: "Quit Steam, in desktop mode. If it is not running, the kernel is too old to have the sensor.")
    }

    /// The sensor at a path that a user gave: an evdev node, an IIO node or sysfs folder, or a link to one.
    package static func sensor(at path: String, in tree: DeviceTree = .system) throws(SensorError) -> SensorCandidate {
        guard access(path, F_OK) == 0 else { throw SensorError(SystemError("find"), path: path, name: nil) }
        // Only a link has to be followed to the kernel's name for the device.
        let hasKernelName = ["/input/event", "/iio:device"].map { tree.nodes + $0 }.contains(where: path.hasPrefix)
        let resolved = hasKernelName ? path : resolvedPath(path) ?? path
        let name = SysfsFolder(path: resolved).name
        var found: SensorCandidate
        if name.hasPrefix("iio:device") {
            let all = IIODevice.all(in: tree)
            guard
                let candidate = all.first(where: { $0.folder.name == name }).flatMap({ SensorCandidate($0, among: all) }
                )
            else { throw .notASensor(path, because: "it has no channels of acceleration") }
            found = candidate
        } else if name.hasPrefix("event") || isInputNode(resolved) {
            found = try SensorCandidate(InputDevice(node: resolved, in: tree), chosenByUser: true)
        } else {
            // Merely opening some other device, such as a watchdog or a serial port, has effects.
            throw SensorError(SystemError("read", code: ENOTTY), path: path, name: nil)
        }
        found.isChosen = found.isReadable
        return found
    }

    /// A sensor that the user chose, which may have come back under another number.
    static func find(like sensor: SensorCandidate, in tree: DeviceTree) -> [SensorCandidate] {
        let alike = unsorted(in: tree, chosenByUser: true).filter {
            $0.name == sensor.name && ($0.serial == sensor.serial || !$0.isReadable)
        }
        return alike.filter { $0.path == sensor.path } + alike.filter { $0.path != sensor.path }
    }

    private static func unsorted(in tree: DeviceTree, chosenByUser: Bool) -> [SensorCandidate] {
        let iio = IIODevice.all(in: tree)
        return InputDevice.all(in: tree).compactMap { try? SensorCandidate($0, chosenByUser: chosenByUser) }
            + iio.compactMap { SensorCandidate($0, among: iio) }
    }

    /// A container may be given a node under any name, but its major number stays 13.
    private static func isInputNode(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFCHR && status.st_rdev >> 8 & 0xFFF == 13
    }
}
