import Glibc
import ShakeSystem

/// Reads single keys from the terminal, unechoed and with no Enter, between `start()` and `stop()`.
@EventLoop
final class Keyboard {
    /// A program in the background that read its terminal would be stopped.
    nonisolated static var isAvailable: Bool { tcgetpgrp(STDIN_FILENO) == getpgrp() }
    /// No signal announces `fg` after `bg`, so the terminal is checked at this interval.
    private static let checkInterval = 0.2

    private let onKey: (Character) -> Void
    private var watch: DescriptorWatch?
    private lazy var timer = LoopTimer { [weak self] in self?.start() }

    init(onKey: @escaping (Character) -> Void) {
        self.onKey = onKey
    }

    func start() {
        timer.fire(after: Self.checkInterval)
        guard Self.isAvailable, !TerminalMode.isChanged, TerminalMode.change() else { return }
        watch?.cancel()
        watch = try? DescriptorWatch(STDIN_FILENO) { [weak self] _ in self?.readKeys() }
    }

    func stop() {
        timer.cancel()
        watch?.cancel()
        TerminalMode.restore()
    }

    private func readKeys() {
        var bytes = [UInt8](repeating: 0, count: 256)
        let count = TerminalMode.isChanged && Self.isAvailable ? read(STDIN_FILENO, &bytes, bytes.count) : 0
        guard count > 0 else {
            watch?.cancel()
            return TerminalMode.restore()
        }
        // Arrows and function keys send escape sequences, which hold letters and digits.
        for byte in bytes.prefix(count).prefix(while: { $0 != 0x1B }) { onKey(Character(Unicode.Scalar(byte))) }
    }
}

/// Switches the terminal's line editing off, and back on before any signal suspends or ends the program.
private enum TerminalMode {
    // Signal handlers read these, and may take no lock. `original` is written only while `isChanged` is false.
    nonisolated(unsafe) private static var original = termios()
    nonisolated(unsafe) private(set) static var isChanged = false

    /// Returns whether it worked. Whatever was typed ahead is dropped.
    static func change() -> Bool {
        guard tcgetattr(STDIN_FILENO, &original) == 0 else { return false }
        var changed = original
        changed.c_lflag &= ~tcflag_t(ICANON | ECHO)
        withUnsafeMutableBytes(of: &changed.c_cc) { controls in
            controls[Int(VMIN)] = 0
            controls[Int(VTIME)] = 0
        }
        // `Interruption` catches the signals that end a run in good order.
        for number in [SIGTSTP, SIGQUIT] {
            signal(number) { number in
                TerminalMode.restore()
                signal(number, SIG_DFL)
                raise(number)
            }
        }
        isChanged = true
        tcsetattr(STDIN_FILENO, TCSANOW, &changed)
        tcflush(STDIN_FILENO, TCIFLUSH)
        return true
    }

    static func restore() {
        guard isChanged else { return }
        if Keyboard.isAvailable {
            tcflush(STDIN_FILENO, TCIFLUSH)
            tcsetattr(STDIN_FILENO, TCSANOW, &original)
        }
        isChanged = false
    }
}
