import ShakeMatch
import ShakeSystem

/// Lets the person at the terminal answer a device's questions by key.
@EventLoop
final class TerminalQuestions {
    private let printer: EventPrinter
    /// The demo has several devices, and each gets every key.
    private var devices: [(host: Host, keys: KeyAnswers)] = []
    private var isStopped = false
    private lazy var keyboard = Keyboard { [weak self] in self?.press($0) }

    init(printer: EventPrinter) {
        self.printer = printer
    }

    func follow(_ host: Host) {
        let index = devices.count
        devices.append((host, KeyAnswers()))
        host.owner?.onStatus { [weak self, unowned host] status in
            self?.devices[index].keys.show(status, cards: host.cards, at: Clocks.monotonic)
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
        if !isStopped, devices.contains(where: \.keys.takesKeys) { keyboard.start() } else { keyboard.stop() }
        printer.echo(asking?.keys.echo ?? "")
    }

    private func press(_ key: Character) {
        let outcomes = devices.indices.map { devices[$0].keys.press(key, at: Clocks.monotonic) }
        refresh()
        for case (let host, let outcome?) in zip(devices.map(\.host), outcomes) {
            Task {
                do { try await carryOut(outcome, on: host) } catch { printer.note("\(error)", from: nil) }
            }
        }
    }

    private func carryOut(_ outcome: KeyAnswers.Outcome, on host: Host) async throws {
        guard let device = host.owner else { return }
        switch outcome {
        case .accept(let code, let choice):
            try await host.accept(code: code, giving: choice)
            // The question above it named the usual card.
            guard let fields = choice.share else { return }
            let given = CardSummary(name: choice.card, fields: ProfileField.allCases.filter(fields.contains))
            printer.note("This yes gives \(given.words) instead.", from: nil)
        case .decline(codes: []): try device.answer(accept: false, code: nil)
        case .decline(let codes): for code in codes { try device.answer(accept: false, code: code) }
        case .pick(let number): try device.pick(number)
        case .shake: device.shake(seconds: 3)
        case .tooEarly: printer.note("That key came too soon to be an answer. Look, and press it again.", from: nil)
        }
    }
}
