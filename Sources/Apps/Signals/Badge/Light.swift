import Glibc
import ShakeSensors
import ShakeSystem

/// One of the kernel's LEDs, borrowed for a run. It may come and go, as a controller's does.
@EventLoop
package final class Light {
    /// An LED with what it was doing before.
    private struct Loan {
        let folder: SysfsFolder
        /// What to write for each.
        let levels: (on: String, off: String)
        let brightness: String
        let trigger: String?
    }

    private let name: String
    private let leds: SysfsFolder
    private let board: Board
    private let advise: (String) -> Void
    private var loan: Loan?
    private var lastAdvice: String?
    private var steps: ArraySlice<(isOn: Bool, seconds: Double)> = []
    private var restsOn = false
    private var onRest: CheckedContinuation<Void, Never>?
    private lazy var timer = LoopTimer { [weak self] in self?.step() }

    /// `name` is a folder in /sys/class/leds, or what follows a colon there, since a controller's begins with a number
    /// that changes. `advise` gets what a person should know about a light that can't be used.
    package init(named name: String, in tree: DeviceTree = .system, advise: @escaping (String) -> Void) {
        self.name = name
        self.advise = advise
        leds = tree.ledClass
        board = Board(in: tree)
        set(on: false)
    }

    /// Cuts short any rhythm that is playing.
    package func play(_ rhythm: Rhythm) {
        steps = rhythm.steps[...]
        step()
    }

    /// How the light is between rhythms.
    package func rest(on: Bool) {
        guard on != restsOn else { return }
        restsOn = on
        if timer.deadline == nil { set(on: on) }
    }

    /// Lets the rhythm end, and gives the LED back to whatever had it.
    package func giveBack() async {
        if timer.deadline != nil { await withCheckedContinuation { onRest = $0 } }
        guard let loan else { return }
        self.loan = nil
        // In this order, since a brightness of 0 removes the trigger.
        try? loan.folder.write(loan.brightness, to: "brightness")
        if let trigger = loan.trigger { try? loan.folder.write(trigger, to: "trigger") }
    }

    private func step() {
        guard let step = steps.popFirst() else {
            set(on: restsOn)
            onRest?.resume()
            onRest = nil
            return
        }
        set(on: step.isOn)
        timer.fire(after: step.seconds)
    }

    private func set(on: Bool) {
        do {
            if loan?.folder.has("brightness") != true { loan = try borrow() }
            guard let loan else { return adviseOnce(missingAdvice) }
            try loan.folder.write(on ? loan.levels.on : loan.levels.off, to: "brightness")
            lastAdvice = nil
        } catch {
            let fix = " It takes a udev rule and the group shakematch; see Docs/Guides/badge.md."
            adviseOnce(error.description + (error.code == EACCES ? fix : ""))
        }
    }

    private func borrow() throws(SystemError) -> Loan? {
        let all = leds.entries()
        let found = all.first { $0.name == name } ?? all.first { $0.name.hasSuffix(":" + name) }
        guard let folder = found else { return nil }
        // The file lists every trigger, with the present one in brackets.
        let trigger = folder["trigger"]?.split(separator: " ").first { $0.hasPrefix("[") }?.dropFirst().dropLast()
        let full = try folder.read("max_brightness")
        let loan = Loan(
            folder: folder, levels: board.isInverted(folder) ? ("0", full) : (full, "0"),
            brightness: try folder.read("brightness"), trigger: trigger.map { String($0) })
        try folder.write("0", to: "brightness")
        return loan
    }

    private var missingAdvice: String {
        let names = leds.entries().map(\.name)
        let others = names.isEmpty ? "This machine has none." : "This machine has \(names.joined(separator: ", "))."
        return "There is no light named \(name) at present. \(others)"
    }

    private func adviseOnce(_ advice: String) {
        if advice != lastAdvice { advise(advice) }
        lastAdvice = advice
    }
}
