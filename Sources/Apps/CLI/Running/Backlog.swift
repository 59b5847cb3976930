import Dispatch
import ShakeSystem

/// Does blocking work in order, off the event loop, so that a slow reader or hook never delays an exchange.
@EventLoop
final class Backlog {
    private let queue: DispatchQueue
    private let limit: Int
    private var waiting = 0
    private var drained: CheckedContinuation<Bool, Never>?

    init(_ name: String, limit: Int) {
        queue = DispatchQueue(label: name)
        self.limit = limit
    }

    /// Returns false, and drops the work, if too much is waiting already.
    func add(_ work: @escaping @Sendable () -> Void) -> Bool {
        guard waiting < limit else { return false }
        waiting += 1
        queue.async {
            work()
            EventLoop.post { self.waiting -= 1 }
        }
        return true
    }

    /// Waits for all the work, and returns true; or false as soon as `giveUp()` is called.
    @discardableResult
    func drain() async -> Bool {
        await withCheckedContinuation { continuation in
            drained = continuation
            queue.async { EventLoop.post { self.stopWaiting(isDrained: true) } }
        }
    }

    func giveUp() {
        stopWaiting(isDrained: false)
    }

    private func stopWaiting(isDrained: Bool) {
        drained?.resume(returning: isDrained)
        drained = nil
    }
}
