import ShakeSystem

/// Lets tasks wait for state on the loop to change. Whoever changes that state signals.
@EventLoop
final class Condition {
    private var waiters: [CheckedContinuation<Void, Never>] = []

    func signal() {
        for waiter in waiters { waiter.resume() }
        waiters = []
    }

    /// Throws `cancelled` or `timedOut`. The deadline is on the monotonic clock.
    func wait(before deadline: Double = .infinity, until isMet: () -> Bool) async throws(NearbyError) {
        guard !isMet() else { return }
        let timer = LoopTimer { self.signal() }
        if deadline.isFinite { timer.fire(at: deadline) }
        defer { timer.cancel() }
        repeat {
            guard !Task.isCancelled else { throw .cancelled }
            guard Clocks.monotonic < deadline else { throw .timedOut }
            await withTaskCancellationHandler {
                await withCheckedContinuation { waiters.append($0) }
            } onCancel: {
                EventLoop.post { self.signal() }
            }
        } while !isMet()
    }
}

/// Runs a closure on the loop when it is released, for public handles that stand for something there.
final class Lifetime: Sendable {
    private let onEnd: @EventLoop () -> Void

    init(onEnd: @escaping @EventLoop () -> Void) {
        self.onEnd = onEnd
    }

    deinit {
        EventLoop.post(onEnd)
    }
}
