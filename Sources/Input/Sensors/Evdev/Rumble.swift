import CShakeEvdev
import Glibc
import ShakeSystem

/// One rhythm of a controller's motors. The kernel plays it, and stops when the node is closed, so this keeps it open.
@EventLoop
final class Rumble {
    private static let strength: UInt16 = 0xB000
    /// The kernel counts in its own ticks, so it may take a little longer than the rhythm.
    private static let slack = 0.15

    private var file: DeviceFile?
    private lazy var timer = LoopTimer { [weak self] in self?.file = nil }

    /// Opens the node for writing alone: the buttons that it also carries are not our business.
    init(_ rhythm: Rhythm, node: String) throws(SystemError) {
        let file = try DeviceFile(node, O_WRONLY)
        let length = UInt16(rhythm.length * 1000)
        let gap = UInt16(rhythm.gap * 1000)
        try systemCall("rumble \(node)") {
            shake_rumble(file.descriptor, Self.strength, gap, length, Int32(rhythm.pulses))
        }
        self.file = file
        timer.fire(after: rhythm.duration + Self.slack)
    }

    /// Waits for the end, so that a run that stops right after its exchange is still felt.
    func finish() {
        if let end = timer.deadline { usleep(UInt32(max(end - Clocks.monotonic, 0) * 1e6)) }
        timer.cancel()
        file = nil
    }
}
