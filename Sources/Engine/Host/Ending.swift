import ShakeSystem

/// Ends a device by itself, after one shake or with its replay, but only while nothing is under way.
@EventLoop
final class Ending<Value: Swappable> {
    private weak var device: Device<Value>?
    private let afterOneShake: Bool
    private let withReplay: Bool
    private var isDue = false

    /// The device keeps it alive.
    @discardableResult
    init(of device: Device<Value>, afterOneShake: Bool, withReplay: Bool) {
        self.device = device
        self.afterOneShake = afterOneShake
        self.withReplay = withReplay
        device.onMilestone = { self.take($0) }
    }

    func take(_ milestone: Device<Value>.Milestone) {
        guard let device else { return }
        switch milestone {
        case .attemptOver(let exchanges):
            // The rest of a recording that holds no further shake isn't worth waiting for.
            let isReplayDone = withReplay && exchanges > 0 && device.motion?.hasShakesToCome == false
            if afterOneShake || isReplayDone { isDue = true }
            return
        case .motionFinished:
            if withReplay { isDue = true }
        case .idle:
            break
        }
        if isDue, !device.isBusy { device.end() }
    }
}
