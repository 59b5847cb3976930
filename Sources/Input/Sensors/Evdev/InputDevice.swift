import ShakeEvdev

/// What sysfs says about an evdev node. Anyone may read that, so keyboards and the like need never be opened.
package struct InputDevice: Sendable {
    package let node: String
    let folder: SysfsFolder
    private let tree: DeviceTree

    init(node: String, in tree: DeviceTree) {
        self.node = node
        self.tree = tree
        folder = tree.inputClass.folder(SysfsFolder(path: node).name + "/device")
    }

    static func all(in tree: DeviceTree) -> [InputDevice] {
        SysfsFolder(path: tree.inputNodes).entries("event").map { InputDevice(node: $0.path, in: tree) }
    }

    /// Nil where sysfs is hidden. It doesn't tell the axes' ranges, so they are taken to be signed, like a sensor's.
    var sysfsDescription: EvdevDescription? {
        guard folder.has("capabilities/abs") else { return nil }
        func id(_ name: String) -> UInt16 { folder["id/" + name].flatMap { UInt16($0, radix: 16) } ?? 0 }
        var description = EvdevDescription(
            name: folder["name"] ?? "", bus: id("bustype"), vendor: id("vendor"), product: id("product"),
            properties: bits("properties"), keys: bits("capabilities/key"))
        for code in bits("capabilities/abs") { description.axes[code] = .init(minimum: -1, maximum: 1) }
        return description
    }

    /// This node and its siblings: a controller has one for its sensors, and another for its buttons and motors.
    package var nodesOfSameController: [InputDevice] {
        guard let parent = folder.folder("device").resolved else { return [self] }
        return Self.all(in: tree).filter { $0.folder.folder("device").resolved == parent }
    }

    /// A mask is printed as hexadecimal words of the reader's own size, highest first.
    package func bits(_ name: String) -> Set<UInt16> {
        let words = (folder[name] ?? "").split(separator: " ").reversed().map { UInt($0, radix: 16) ?? 0 }
        let numbers = words.enumerated().flatMap { index, word in
            word == 0 ? [] : (0..<UInt.bitWidth).filter { word >> $0 & 1 == 1 }.map { index * UInt.bitWidth + $0 }
        }
        return Set(numbers.compactMap(UInt16.init(exactly:)))
    }
}
