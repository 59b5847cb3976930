import CShakeLinux
import Glibc

/// The one thread on which sockets, sensors and timers are handled, in the order that things happen.
///
/// State marked `@EventLoop` needs no lock. Nothing on the loop may block for long.
@globalActor
package actor EventLoop {
    package static let shared = EventLoop()

    package nonisolated var unownedExecutor: UnownedSerialExecutor { LoopThread.shared.asUnownedSerialExecutor() }

    /// Runs `work` on the loop, from any thread. Unlike a `Task` for each, calls keep their order.
    package static func post(_ work: @escaping @EventLoop () -> Void) {
        LoopThread.shared.submit { assumeIsolated(work) }
    }

    /// For C callbacks that are known to run on the loop; traps anywhere else.
    package static func assumeIsolated<Result>(_ work: @EventLoop () throws -> Result) rethrows -> Result {
        LoopThread.shared.checkIsolated()
        return try withoutActuallyEscaping(work) { try unsafeBitCast($0, to: (() throws -> Result).self)() }
    }
}

/// Calls its handler once each time that it is set and the time comes. Releasing it cancels it.
@EventLoop
package final class LoopTimer {
    private let handler: @EventLoop () -> Void
    /// When it will fire, on `Clocks.monotonic`.
    package private(set) var deadline: Double?

    package init(_ handler: @escaping @EventLoop () -> Void) {
        self.handler = handler
    }

    package convenience init(after seconds: Double, _ handler: @escaping @EventLoop () -> Void) {
        self.init(handler)
        fire(after: seconds)
    }

    package func fire(after seconds: Double) {
        fire(at: Clocks.monotonic + seconds)
    }

    /// Replaces any earlier setting.
    package func fire(at time: Double) {
        guard time != deadline else { return }
        deadline = time
        TimerQueue.shared.insert(self, at: time)
    }

    package func cancel() {
        deadline = nil
    }

    func expire() {
        deadline = nil
        handler()
    }
}

/// Calls its handler for as long as a descriptor is ready. Keep one for a descriptor, and cancel it before closing.
@EventLoop
package final class DescriptorWatch {
    package struct Readiness: OptionSet, Sendable {
        package let rawValue: UInt32
        package init(rawValue: UInt32) { self.rawValue = rawValue }

        package static let readable = Readiness(rawValue: EPOLLIN.rawValue)
        package static let writable = Readiness(rawValue: EPOLLOUT.rawValue)
        /// An error or a hang-up, which is reported whatever the interest.
        package static let broken = Readiness(rawValue: EPOLLERR.rawValue | EPOLLHUP.rawValue)
    }

    // Tokens are never reused, so an event that is queued for a closed descriptor can't reach its successor.
    private static var active: [UInt64: DescriptorWatch] = [:]
    private static var lastToken = LoopThread.wakeToken

    private let descriptor: Int32
    private let token: UInt64
    private var handler: (@EventLoop (Readiness) -> Void)?

    package var interest: Readiness {
        didSet { if interest != oldValue, handler != nil { control(EPOLL_CTL_MOD) } }
    }

    /// The loop keeps the watch alive until `cancel()`.
    package init(
        _ descriptor: Int32, for interest: Readiness = .readable, handler: @escaping @EventLoop (Readiness) -> Void
    ) throws(SystemError) {
        Self.lastToken += 1
        self.token = Self.lastToken
        self.descriptor = descriptor
        self.interest = interest
        self.handler = handler
        guard control(EPOLL_CTL_ADD) == 0 else { throw SystemError("watch descriptor \(descriptor)") }
        Self.active[token] = self
    }

    package func cancel() {
        guard handler != nil else { return }
        control(EPOLL_CTL_DEL)
        handler = nil
        Self.active[token] = nil
    }

    static func dispatch(_ event: epoll_event) {
        active[event.data.u64]?.handler?(Readiness(rawValue: event.events))
    }

    @discardableResult
    private func control(_ operation: Int32) -> Int32 {
        var event = epoll_event(events: interest.rawValue, data: epoll_data_t(u64: token))
        return epoll_ctl(LoopThread.shared.epoll, operation, descriptor, &event)
    }
}
