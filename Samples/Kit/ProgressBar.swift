import Glibc
import Synchronization

/// A bar that redraws itself on a terminal. Anywhere else it takes a line for each tenth.
package final class ProgressBar: Sendable {
    private let isTerminal = isatty(STDOUT_FILENO) == 1
    private let lastStep = Atomic(-1)

    package init() {}

    package func show(_ fraction: Double) {
        let percent = Int(fraction * 100)
        let step = isTerminal ? percent : percent / 10
        guard lastStep.exchange(step, ordering: .relaxed) != step else { return }
        let bar = String(repeating: "#", count: percent / 5) + String(repeating: ".", count: 20 - percent / 5)
        put("[\(bar)] \(percent)%" + (isTerminal && percent < 100 ? "\r" : "\n"), to: STDOUT_FILENO)
    }
}
