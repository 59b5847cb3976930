import ShakeMatch
import ShakeSignals
import ShakeSystem

/// Shows a device's status to someone who isn't looking at its terminal.
@EventLoop
final class Signals {
    nonisolated static let light = Option(
        "light", "LED", help: "Show the status on this light of /sys/class/leds, such as ACT")
    nonisolated static let rumble = Option("rumble", help: "Show the status by the controller's motors")
    nonisolated static let notify = Option("notify", help: "Show cards, cues and check codes as desktop notifications")
    nonisolated static let options = [light, rumble, notify]

    private let light: Light?
    private let motors: Motors?
    /// Without it, the motors only buzz once after an exchange.
    private let rumblesEverySignal: Bool
    private let notifications: Notifications?
    private var badge = Badge()

    init(of device: Device, for invocation: Invocation) {
        // Advice changes the status, so it waits until the present one has been shown.
        let advise: (String) -> Void = { [weak device] text in EventLoop.post { device?.notify(text) } }
        light = invocation.value(Self.light).map { Light(named: $0, advise: advise) }
        motors = device.motion.map { Motors(of: $0, advise: advise) }
        rumblesEverySignal = invocation.has(Self.rumble)
        notifications =
            invocation.has(Self.notify)
            ? Notifications(advise: advise) { [weak device] in device?.answer(accept: $0, peer: $1) } : nil
        show(device.status)
        device.onStatus { [weak self] in self?.show($0) }
    }

    func finish() async {
        await notifications?.finish()
        await light?.giveBack()
        await motors?.finish()
    }

    private func show(_ status: Status) {
        notifications?.show(Notice.all(for: status))
        if let signal = badge.show(status, at: Clocks.monotonic) {
            light?.play(signal.rhythm)
            if rumblesEverySignal {
                motors?.play(signal.rhythm)
            } else if signal == .done {
                motors?.play(.buzz)
            }
        }
        light?.rest(on: badge.isLit)
    }
}
