import FoundationEssentials
import Glibc
import ShakeSystem

/// Where the kernel and udev show devices. Tests give a folder of their own as the root.
package struct DeviceTree: Sendable {
    package static let system = DeviceTree(root: "")

    let root: String

    package init(root: String) {
        self.root = root
    }

    var nodes: String { root + "/dev" }
    var inputNodes: String { root + "/dev/input" }
    var inputClass: SysfsFolder { SysfsFolder(path: root + "/sys/class/input") }
    package var ledClass: SysfsFolder { SysfsFolder(path: root + "/sys/class/leds") }
    var hidBus: SysfsFolder { SysfsFolder(path: root + "/sys/bus/hid/devices") }
    var iioBus: SysfsFolder { SysfsFolder(path: root + "/sys/bus/iio/devices") }

    /// Whether nothing is at the path, but plugging a device in could put something there.
    func mayYetAppear(_ path: String) -> Bool {
        ["/dev/", "/sys/"].contains { path.hasPrefix(root + $0) } && access(path, F_OK) != 0
    }

    /// A property that udev's rules or hardware database gave a character device.
    func udevProperty(_ name: String, of device: SysfsFolder) -> String? {
        guard let number = device["dev"] else { return nil }
        let prefix = "E:\(name)="
        let lines = SysfsFolder(path: root + "/run/udev/data")["c" + number]?.split(separator: "\n")
        return lines?.first { $0.hasPrefix(prefix) }.map { String($0.dropFirst(prefix.count)) }
    }
}

/// A folder of one-value text files.
package struct SysfsFolder: Equatable, Sendable {
    /// The kernel's own limit for an attribute, on most machines.
    private static let sizeLimit = 4096

    let path: String

    package var name: String { String(path.split(separator: "/").last ?? "") }
    /// The same folder with every link resolved, or nil if it doesn't exist.
    var resolved: SysfsFolder? { resolvedPath(path).map(SysfsFolder.init) }

    func folder(_ name: String) -> SysfsFolder { SysfsFolder(path: path + "/" + name) }
    package func has(_ name: String) -> Bool { access(path + "/" + name, F_OK) == 0 }
    func mayWrite(_ name: String) -> Bool { access(path + "/" + name, W_OK) == 0 }

    /// The entries whose names begin so, with event2 before event10.
    package func entries(_ prefix: String = "") -> [SysfsFolder] {
        let names = (try? FileManager.default.contentsOfDirectory(atPath: path)) ?? []
        return names.filter { $0.hasPrefix(prefix) }.sorted { ($0.count, $0) < ($1.count, $1) }.map(folder)
    }

    package subscript(name: String) -> String? { try? read(name) }

    func number(_ name: String) -> Double? {
        self[name].flatMap { Double($0) }.flatMap { $0.isFinite ? $0 : nil }
    }

    /// The attribute's text, without its line end.
    package func read(_ name: String) throws(SystemError) -> String {
        let file = try DeviceFile(path + "/" + name, O_RDONLY)
        var bytes = [UInt8](repeating: 0, count: Self.sizeLimit)
        var count = try file.readFromStart(into: &bytes)
        while count > 0, bytes[count - 1] <= UInt8(ascii: " ") { count -= 1 }
        return String(decoding: bytes[..<count], as: UTF8.self)
    }

    package func write(_ value: String, to name: String) throws(SystemError) {
        let file = try DeviceFile(path + "/" + name, O_WRONLY | O_TRUNC)
        try writeAll(Array(value.utf8) + [UInt8(ascii: "\n")], to: file.descriptor, action: "set \(file.path)")
    }
}

/// An open device node or attribute, closed with its last reference.
package final class DeviceFile: Sendable {
    let path: String
    package let descriptor: Int32

    package init(_ path: String, _ flags: Int32) throws(SystemError) {
        self.path = path
        descriptor = try systemCall("open \(path)") { open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) }
    }

    deinit {
        close(descriptor)
    }

    /// Each read from the start of an attribute makes the driver fetch a fresh value.
    func readFromStart(into bytes: inout [UInt8]) throws(SystemError) -> Int {
        let capacity = bytes.count
        return try systemCall("read \(path)") { pread(descriptor, &bytes, capacity, 0) }
    }
}

/// Attributes that were changed for a run, to be put back after it.
struct SavedSettings {
    private var originals: [(folder: SysfsFolder, name: String, value: String)] = []

    mutating func set(_ name: String, of folder: SysfsFolder, to value: String) throws(SystemError) {
        let original = try folder.read(name)
        guard original != value else { return }
        try folder.write(value, to: name)
        originals.append((folder, name, original))
    }

    /// Last first, since a driver refuses most changes while its buffer runs. An unplugged device needs none.
    mutating func restore() {
        while let (folder, name, value) = originals.popLast() { try? folder.write(value, to: name) }
    }
}

func resolvedPath(_ path: String) -> String? {
    guard let resolved = realpath(path, nil) else { return nil }
    defer { free(resolved) }
    return String(cString: resolved)
}
