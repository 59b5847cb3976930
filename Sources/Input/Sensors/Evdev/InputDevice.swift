import CShakeEvdev
import ShakeEvdev

/// What sysfs says about an evdev node. Anyone may read that, so keyboards and the like need never be opened.
struct InputDevice: Sendable {
    let node: String
    let folder: SysfsFolder

    init(node: String, in tree: DeviceTree) {
        self.node = node
        folder = tree.inputClass.folder(SysfsFolder(path: node).name + "/device")
    }

    static func all(in tree: DeviceTree) -> [InputDevice] {
        SysfsFolder(path: tree.inputNodes).entries("event").map { InputDevice(node: $0.path, in: tree) }
    }

    /// Nil where sysfs is hidden. It doesn't tell the axes' ranges, so they are taken to be signed, like a sensor's.
    var outline: EvdevDescription? {
        guard folder.has("capabilities/abs") else { return nil }
        func id(_ name: String) -> UInt16 { folder["id/" + name].flatMap { UInt16($0, radix: 16) } ?? 0 }
        var outline = EvdevDescription(
            name: folder["name"] ?? "", bus: id("bustype"), vendor: id("vendor"), product: id("product"),
            properties: bits("properties"), keys: bits("capabilities/key"))
        for code in bits("capabilities/abs") { outline.axes[code] = .init(minimum: -1, maximum: 1) }
        return outline
    }

    /// The node with the motors: this one, or another of the same controller.
    func rumbleNode(in tree: DeviceTree) -> String? {
        let parent = folder.folder("device").resolved
        return Self.all(in: tree).first { other in
            (other.node == node || (parent != nil && other.folder.folder("device").resolved == parent))
                && other.bits("capabilities/ff").contains(UInt16(FF_RUMBLE))
        }?.node
    }

    /// A mask is printed as hexadecimal words of the reader's own size, highest first.
    private func bits(_ name: String) -> Set<UInt16> {
        let words = (folder[name] ?? "").split(separator: " ").reversed().map { UInt($0, radix: 16) ?? 0 }
        let numbers = words.enumerated().flatMap { index, word in
            word == 0 ? [] : (0..<UInt.bitWidth).filter { word >> $0 & 1 == 1 }.map { index * UInt.bitWidth + $0 }
        }
        return Set(numbers.compactMap(UInt16.init(exactly:)))
    }
}
