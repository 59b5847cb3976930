import ShakeSystem

/// Ends a device by itself, after one shake or with its replay, but only while nothing is under way.
@EventLoop
final class Ending {
    /// A shake that must be repeated is still one attempt. This covers the wait for the cue, and following it.
    private static let patienceAfterCue = 20.0

    private weak var device: Device?
    private let afterOneShake: Bool
    private let withReplay: Bool
    private var afterShake: Double?
    private var afterReplay: Double?
    private lazy var timer = LoopTimer { [weak self] in self?.take(.idle) }

    /// The device keeps it alive.
    @discardableResult
    init(of device: Device, afterOneShake: Bool, withReplay: Bool) {
        self.device = device
        self.afterOneShake = afterOneShake
        self.withReplay = withReplay
        device.onMilestone = { self.take($0) }
    }

    func take(_ milestone: Device.Milestone) {
        guard let device else { return }
        let now = Clocks.monotonic
        switch milestone {
        case .attemptOver(let exchanges, let willCue):
            if afterOneShake { afterShake = now + (willCue ? Self.patienceAfterCue : 0) }
            // The rest of a recording that holds no further shake isn't worth waiting for.
            if withReplay, exchanges > 0, device.replay?.hasShakesToCome == false { afterReplay = now }
            return
        case .motionFinished:
            if withReplay { afterReplay = now }
        case .idle:
            break
        }
        guard !device.isBusy, let due = [afterShake, afterReplay].compactMap({ $0 }).min() else { return }
        if due <= now { device.end() } else { timer.fire(at: due) }
    }
}
