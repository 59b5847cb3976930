import CShakeLinux
import Glibc

package enum Clocks {
    /// Seconds on CLOCK_MONOTONIC: the time base of timers, live samples and the matcher.
    package static var monotonic: Double { seconds(on: CLOCK_MONOTONIC) }
    /// Seconds since 1970, for what people and other programs read.
    package static var unix: Double { seconds(on: CLOCK_REALTIME) }
    /// Whether the kernel knows that a time daemon has set `unix`.
    package static var isSynchronised: Bool {
        var request = timex()
        return ![-1, TIME_ERROR].contains(adjtimex(&request))
    }

    private static func seconds(on clock: clockid_t) -> Double {
        var time = timespec()
        clock_gettime(clock, &time)
        return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
    }
}
