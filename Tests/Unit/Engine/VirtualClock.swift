import ShakeMatch
import ShakeSystem
import ShakeTestSupport

/// Time that passes only when a test says so, and only once the devices have nothing left to do.
@EventLoop
final class VirtualClock: DeviceClock {
    private final class Timer: DeviceTimer {
        let handler: @EventLoop () -> Void
        var deadline = Double.infinity

        init(_ handler: @escaping @EventLoop () -> Void) { self.handler = handler }
        func fire(at time: Double) { deadline = time }
        func cancel() { deadline = .infinity }
    }

    /// Several times the longest chain of posts that an exchange in memory makes.
    private static let turns = 200

    private(set) var now = 1000.0
    private var timers: [Timer] = []

    nonisolated init() {}

    func makeTimer(_ handler: @escaping @EventLoop () -> Void) -> any DeviceTimer {
        let timer = Timer(handler)
        timers.append(timer)
        return timer
    }

    func run(until condition: () -> Bool, file: String = #fileID, line: Int = #line) async throws {
        while true {
            for _ in 0..<Self.turns {
                if condition() { return }
                await withCheckedContinuation { turn in EventLoop.post { turn.resume() } }
            }
            guard let next = timers.min(by: { $0.deadline < $1.deadline }), next.deadline.isFinite else {
                throw NeverHappened(description: "Nothing is left to happen, but \(file):\(line) still waits.")
            }
            now = max(now, next.deadline)
            next.cancel()
            next.handler()
        }
    }

    func run(for seconds: Double) async throws {
        var isOver = false
        makeTimer { isOver = true }.fire(at: now + seconds)
        try await run { isOver }
    }
}
