import Glibc

package enum Clocks {
    /// Seconds on CLOCK_MONOTONIC: the time base of timers, live samples and the matcher.
    package static var monotonic: Double { seconds(on: CLOCK_MONOTONIC) }
    /// Seconds since 1970, for what people and other programs read.
    package static var unix: Double { seconds(on: CLOCK_REALTIME) }

    private static func seconds(on clock: clockid_t) -> Double {
        var time = timespec()
        clock_gettime(clock, &time)
        return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
    }
}
