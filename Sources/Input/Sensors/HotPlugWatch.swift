import CShakeLinux
import Glibc
import ShakeSystem

/// Reports that sensor nodes have come, gone or changed their permissions. It needs no udev.
@EventLoop
final class HotPlugWatch {
    /// Lets a controller's several nodes appear, and udev set their permissions.
    private static let settlingTime = 0.25
    private static let changes = UInt32(IN_CREATE | IN_DELETE | IN_ATTRIB | IN_MOVED_TO)

    private let tree: DeviceTree
    private let descriptor: Int32
    private let settled: LoopTimer
    private var watch: DescriptorWatch?

    init(tree: DeviceTree, onChange: @escaping @EventLoop () -> Void) throws(SystemError) {
        let action = "watch \(tree.nodes) for sensors"
        self.tree = tree
        settled = LoopTimer(onChange)
        descriptor = try systemCall(action) { inotify_init1(Int32(IN_NONBLOCK | IN_CLOEXEC)) }
        do {
            try systemCall(action) { inotify_add_watch(descriptor, tree.nodes, Self.changes) }
            watch = try DescriptorWatch(descriptor) { [weak self] _ in self?.drain() }
        } catch {
            close(descriptor)
            throw error
        }
        watchInputNodes()
    }

    func cancel() {
        settled.cancel()
        watch?.cancel()
        if watch != nil { close(descriptor) }
        watch = nil
    }

    /// The folder exists only while there is an input device, so this is repeated after each change.
    private func watchInputNodes() {
        inotify_add_watch(descriptor, tree.inputNodes, Self.changes)
    }

    private func drain() {
        var bytes = [UInt8](repeating: 0, count: 4096)
        let count = read(descriptor, &bytes, 4096)
        let header = MemoryLayout<inotify_event>.size
        var offset = 0
        var matters = false
        while offset + header <= count {
            let event = bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: inotify_event.self) }
            let name = bytes[(offset + header)...].prefix(Int(event.len))
            // An overflow of the queue has no name.
            if name.isEmpty || ["event", "input", "iio:"].contains(where: { name.starts(with: $0.utf8) }) {
                matters = true
            }
            offset += header + Int(event.len)
        }
        guard matters else { return }
        watchInputNodes()
        if settled.deadline == nil { settled.fire(after: Self.settlingTime) }
    }
}
