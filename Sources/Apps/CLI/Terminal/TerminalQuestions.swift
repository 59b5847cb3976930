import ShakeMatch
import ShakeSystem

/// Lets the person at the terminal answer a device's questions by key.
@EventLoop
final class TerminalQuestions {
    private let printer: EventPrinter
    /// The demo has several devices, and each gets every key.
    private var devices: [(device: Device<Profile>, keys: KeyAnswers)] = []
    private var isStopped = false
    private lazy var keyboard = Keyboard { [weak self] in self?.press($0) }

    init(printer: EventPrinter) {
        self.printer = printer
    }

    func follow(_ device: Device<Profile>) {
        let index = devices.count
        devices.append((device, KeyAnswers()))
        device.onStatus { [weak self] status in
            self?.devices[index].keys.show(status, at: Clocks.monotonic)
            self?.refresh()
        }
    }

    /// Gives the terminal back for good.
    func stop() {
        isStopped = true
        refresh()
    }

    private func refresh() {
        let asking = isStopped ? nil : devices.first(where: \.keys.hasQuestion)
        if asking == nil { keyboard.stop() } else { keyboard.start() }
        printer.echo(asking?.keys.echo ?? "")
    }

    private func press(_ key: Character) {
        let outcomes = devices.indices.map { devices[$0].keys.press(key, at: Clocks.monotonic) }
        refresh()
        for case (let device, let outcome?) in zip(devices.map(\.device), outcomes) {
            do { try carryOut(outcome, on: device) } catch { printer.note("\(error)", from: nil) }
        }
    }

    private func carryOut(_ outcome: KeyAnswers.Outcome, on device: Device<Profile>) throws {
        switch outcome {
        case .accept(let code): try device.answer(accept: true, code: code)
        case .decline(codes: []): try device.answer(accept: false, code: nil)
        case .decline(let codes): for code in codes { try device.answer(accept: false, code: code) }
        case .pick(let number): try device.pick(number)
        case .tooEarly: printer.note("That key came too soon to be an answer. Look, and press it again.", from: nil)
        }
    }
}
