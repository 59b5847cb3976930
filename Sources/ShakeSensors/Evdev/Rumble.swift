import CShakeEvdev
import Glibc
import ShakeSystem

/// One buzz of a controller's motors. The kernel stops it when the node is closed, so this keeps the node open.
@EventLoop
final class Rumble {
    private static let milliseconds: UInt16 = 300
    private static let strength: UInt16 = 0xB000

    private var file: DeviceFile?
    private lazy var timer = LoopTimer { [weak self] in self?.file = nil }

    /// Opens the node for writing alone: the buttons that it also carries are not our business.
    init(node: String) throws(SystemError) {
        let file = try DeviceFile(node, O_WRONLY)
        try systemCall("rumble \(node)") { shake_rumble(file.descriptor, Self.strength, Self.milliseconds) }
        self.file = file
        timer.fire(after: Double(Self.milliseconds) / 1000)
    }

    /// Waits for the end, so that a run that stops right after its exchange is still felt.
    func finish() {
        if let end = timer.deadline { usleep(UInt32(max(end - Clocks.monotonic, 0) * 1e6)) }
        timer.cancel()
        file = nil
    }
}
