import CShakeLinux
import Glibc
import ShakeSystem

/// Lets a command close cleanly on SIGINT, SIGTERM and SIGHUP. The same signal a second time ends the program at once.
enum Interruption {
    /// Whatever the closing is stuck on, such as a full pipe, the alarm ends the program after this many seconds.
    private static let grace: UInt32 = 15
    /// A signal handler may do little more than write to a descriptor.
    private static let descriptor = eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK))

    /// Calls `handler` on the event loop at the first signal. Use it once in a run.
    @EventLoop static func onSignal(_ handler: @escaping @EventLoop () -> Void) throws(SystemError) {
        var watch: DescriptorWatch?
        watch = try DescriptorWatch(descriptor) { _ in
            watch?.cancel()
            handler()
        }
        catchSignals()
    }

    /// This is not isolated to the event loop, since an isolated handler would trap when it ran on another thread.
    private static func catchSignals() {
        for number in [SIGINT, SIGTERM, SIGHUP] {
            let previous = signal(number) { number in
                signal(number, SIG_DFL)
                alarm(Interruption.grace)
                eventfd_write(Interruption.descriptor, 1)
            }
            // nohup asks for hang-ups to be ignored.
            if number == SIGHUP, previous != nil { signal(number, previous) }
        }
    }
}
