import Dispatch
import ShakeSystem

/// Does blocking work in order, off the event loop, so that a slow reader or hook never delays an exchange.
@EventLoop
final class Backlog {
    private let queue: DispatchQueue
    private let limit: Int
    private var waiting = 0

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

    func drain() async {
        await withCheckedContinuation { drained in
            queue.async { EventLoop.post { drained.resume() } }
        }
    }
}
