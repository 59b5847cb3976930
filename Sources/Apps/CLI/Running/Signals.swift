import ShakeMatch
import ShakeSensors
import ShakeSignals
import ShakeSystem

/// Shows a device's status to someone who isn't looking at its terminal, and takes their answers.
@EventLoop
final class Signals {
    nonisolated static let light = Option(
        "light", "LED", help: "Show the status on this light of /sys/class/leds, such as ACT")
    nonisolated static let rumble = Option("rumble", help: "Show the status by the controller's motors")
    nonisolated static let notify = Option("notify", help: "Show questions and new cards as desktop notifications")
    nonisolated static let options = [light, rumble, notify]

    private weak var device: Device<Profile>?
    private var light: Light?
    private var motors: Motors?
    /// Without it, the motors only buzz once after an exchange.
    private let rumblesEverySignal: Bool
    private var notifications: Notifications?
    private var button: ConsentButton?
    private let hasScreen: Bool
    private var badge = Badge()

    init(of device: Device<Profile>, for invocation: Invocation) throws(UsageError) {
        rumblesEverySignal = invocation.has(Self.rumble)
        self.device = device
        hasScreen = Keyboard.isAvailable || [Self.notify, Session.web].contains(where: invocation.has)
        // A notice changes the status, so it waits until the present one has been shown.
        let advise: (String) -> Void = { [weak device] text in EventLoop.post { device?.notify(text) } }
        light = invocation.value(Self.light).map { Light(named: $0, advise: advise) }
        motors = device.motion.map { Motors(of: $0, advise: advise) }
        if invocation.has(Self.notify) {
            let endsSoon = RunCommand.endsByItself(invocation)
            notifications = Notifications(endsSoon: endsSoon, advise: advise) { [weak self] in self?.perform($0) }
        }
        button = try ConsentOptions.chosenButton(invocation).map {
            ConsentButton($0, advise: advise) { [weak self] in self?.perform(.accept(code: $0)) }
        }
        if light != nil || rumblesEverySignal, !hasScreen, button == nil, device.options.asks {
            advise(
                "This device asks before it gives your card, and has no screen or button to answer on. "
                    + "Add --match together or --button; see Docs/Guides/badge.md.")
        }
        var hasDoubtedDate = false
        device.onEvent { timed in
            guard case .received = timed.event, !hasDoubtedDate, Board().mayHaveWrongDate() else { return }
            hasDoubtedDate = true
            advise("This board has not had the time from a network, so the meeting's date may be wrong. Check `date`.")
        }
        show(device.status)
        device.onStatus { [weak self] in self?.show($0) }
    }

    func finish() async {
        button?.stop()
        await notifications?.finish()
        await motors?.finish()
        await light?.giveBack()
    }

    private func show(_ status: Status) {
        notifications?.show(Notice.all(for: status))
        button?.show(status)
        if button != nil, !hasScreen, status.needsScreen { EventLoop.post { self.declineAll() } }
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

    /// An answer to a question that has just lapsed is dropped, and the status already shows why.
    private func perform(_ action: Notice.Action) {
        switch action {
        case .accept(let code): try? device?.answer(accept: true, code: code)
        case .decline(let code): try? device?.answer(accept: false, code: code)
        case .pick(let number): try? device?.pick(number)
        }
    }

    /// Ends the shake, since a button can't say which of several devices is meant.
    private func declineAll() {
        guard let device, device.status.needsScreen else { return }
        for prompt in device.status.prompts { perform(.decline(code: prompt.code)) }
        try? device.answer(accept: false, code: nil)
        device.notify("Several devices shook at once, and a button can't choose between them. Shake again.")
    }
}
