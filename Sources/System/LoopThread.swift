import CShakeLinux
import Glibc

/// The thread and the epoll set behind `EventLoop`. It starts on first use and sleeps while nothing happens.
final class LoopThread: SerialExecutor, Sendable {
    static let wakeToken: UInt64 = 0
    /// The least seconds of posted work after which sockets and timers get their turn.
    private static let timeSlice = 0.02
    static let shared: LoopThread = {
        let loop = LoopThread()
        startThread(named: "event-loop") { loop.run() }
        return loop
    }()

    let epoll = epoll_create1(Int32(EPOLL_CLOEXEC))
    private let wake = eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK))
    private let inbox = Locked<[@Sendable () -> Void]>([])
    private let owner = Locked<pthread_t?>(nil)

    private init() {
        var event = epoll_event(events: EPOLLIN.rawValue, data: epoll_data_t(u64: Self.wakeToken))
        precondition(epoll_ctl(epoll, EPOLL_CTL_ADD, wake, &event) == 0, "No descriptors are left for the event loop")
    }

    func submit(_ work: @escaping @Sendable () -> Void) {
        let wasEmpty = inbox.withLock { inbox in
            inbox.append(work)
            return inbox.count == 1
        }
        if wasEmpty { eventfd_write(wake, 1) }
    }

    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        submit { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
    }

    func checkIsolated() {
        precondition(owner.withLock { $0 == pthread_self() }, "Not on the event loop")
    }

    private func run() {
        owner.withLock { $0 = pthread_self() }
        EventLoop.assumeIsolated {
            var events = [epoll_event](repeating: epoll_event(), count: 64)
            var backlogSince: Double?
            while true {
                let wait = TimerQueue.shared.nextDeadline.map { min(max($0 - Clocks.monotonic, 0), 3600) }
                let count = epoll_wait(epoll, &events, 64, wait.map { Int32(($0 * 1000).rounded(.up)) } ?? -1)
                for index in 0..<max(Int(count), 0) {
                    let event = events[index]
                    if event.data.u64 == Self.wakeToken {
                        drainInbox(waitingSince: &backlogSince)
                    } else {
                        DescriptorWatch.dispatch(event)
                    }
                }
                TimerQueue.shared.fire(until: Clocks.monotonic)
            }
        }
    }

    /// A backlog gets as long a turn as it has waited, so that busy sockets can't starve it on a slow machine.
    private func drainInbox(waitingSince: inout Double?) {
        var count: eventfd_t = 0
        eventfd_read(wake, &count)
        var batch = inbox.withLock { inbox in
            defer { inbox = [] }
            return inbox[...]
        }
        let now = Clocks.monotonic
        let end = now + max(Self.timeSlice, now - (waitingSince.take() ?? now))
        while Clocks.monotonic < end, let work = batch.popFirst() { work() }
        guard !batch.isEmpty else { return }
        waitingSince = Clocks.monotonic
        inbox.withLock { $0.insert(contentsOf: batch, at: 0) }
        eventfd_write(wake, 1)
    }
}
