import CShakeEvdev
import Glibc
import ShakeSensors
import ShakeSystem

/// The rumble motors of whichever controller a motion source is reading.
@EventLoop
package final class Motors {
    private static let strength: UInt16 = 0xB000
    /// The kernel counts in its own ticks, so it may take a little longer than the rhythm.
    private static let slack = 0.15

    private let source: any MotionSource
    private let advise: (String) -> Void
    private var lastAdvice: String?
    /// The kernel stops the motors when their node is closed, so it stays open while a rhythm plays.
    private var file: DeviceFile?
    private lazy var timer = LoopTimer { [weak self] in self?.file = nil }

    /// `advise` gets what a person should know about motors that can't be used.
    package init(of source: any MotionSource, advise: @escaping (String) -> Void) {
        self.source = source
        self.advise = advise
    }

    /// Cuts short any rhythm that is playing. Does nothing if the device has no motors.
    package func play(_ rhythm: Rhythm) {
        let nodes = source.inputDevice?.nodesOfSameController ?? []
        guard let node = nodes.first(where: { $0.bits("capabilities/ff").contains(UInt16(FF_RUMBLE)) })?.node else {
            return
        }
        do {
            let file = try DeviceFile(node, O_WRONLY)
            let length = UInt16(rhythm.length * 1000)
            let gap = UInt16(rhythm.gap * 1000)
            try systemCall("rumble \(node)") {
                shake_rumble(file.descriptor, Self.strength, gap, length, Int32(rhythm.pulses))
            }
            self.file = file
            timer.fire(after: rhythm.duration + Self.slack)
        } catch {
            let advice = "\(error)" + (error.code == EACCES ? " \(SensorError.ruleAdvice)." : "")
            if advice != lastAdvice { advise(advice) }
            lastAdvice = advice
        }
    }

    /// Waits for the rhythm's end, so that a run that stops right after its exchange is still felt.
    package func finish() async {
        if let end = timer.deadline { try? await Task.sleep(for: .seconds(max(end - Clocks.monotonic, 0))) }
    }
}
