/// Puts samples that arrive in bursts on the receiver's clock, at their true spacing.
///
/// A sample can't have been taken after it arrived, so the clock follows the earliest arrivals and ignores late ones.
struct ArrivalClock {
    /// Seconds of arrivals that give the rate, and that show how far the clock is behind.
    private static let rateMemory = 4.0
    private static let lagMemory = 1.1
    /// Further behind than this many seconds, the stream has paused and begins anew.
    private static let longestLag = 1.0
    /// The most that catching up may stretch the tempo.
    private static let catchUp = 0.1
    /// In seconds. Two microseconds stay apart in a recording, which rounds to one.
    private static let shortestStep = 2e-6
    private static let fewestArrivals = 8
    private static let mostArrivals = 1000

    private struct Arrival {
        let time: Double
        /// Samples so far, with its own.
        let total: Double
        /// How long after its last sample's time it came.
        var lag = 0.0
    }

    private var arrivals: [Arrival] = []
    private var latest = -Double.infinity

    /// Seconds between samples. Nil until there have been two arrivals.
    private(set) var period: Double?

    mutating func noteArrival(of count: Int, at now: Double) {
        // After a pause, the rate is better measured afresh than across it.
        if let period, let first = arrivals.first, let last = arrivals.last, last.time - first.time > Self.longestLag,
            now - last.time > 2 * Double(count) * period + Self.longestLag
        {
            arrivals = []
        }
        arrivals.append(Arrival(time: now, total: (arrivals.last?.total ?? 0) + Double(count)))
        defer { period = slope ?? period }
        while arrivals.count > Self.fewestArrivals,
            now - arrivals[1].time > Self.rateMemory || arrivals.count > Self.mostArrivals
        {
            arrivals.removeFirst()
        }
    }

    /// Of the straight line that best fits the arrivals. The first and last alone might each be part of a burst.
    private var slope: Double? {
        let meanTime = arrivals.reduce(0) { $0 + $1.time } / Double(arrivals.count)
        let meanTotal = arrivals.reduce(0) { $0 + $1.total } / Double(arrivals.count)
        let spread = arrivals.reduce(0) { $0 + ($1.time - meanTime) * ($1.time - meanTime) }
        let shared = arrivals.reduce(0) { $0 + ($1.time - meanTime) * ($1.total - meanTotal) }
        return spread > 1e-9 && shared > 0 ? spread / shared : nil
    }

    /// The times of the samples that last arrived, given the seconds from the sample before to each.
    mutating func times(after steps: [Double]) -> [Double] {
        guard let now = arrivals.last?.time else { return [] }
        let elapsed = steps.reduce(0, +)
        if now - (latest + elapsed) > Self.longestLag { latest = now - elapsed }
        arrivals[arrivals.count - 1].lag = max(0, now - (latest + elapsed))
        let leastLag = arrivals.reversed().prefix { now - $0.time < Self.lagMemory }.map(\.lag).min() ?? 0
        let span = min(elapsed + min(leastLag, Self.catchUp * elapsed), now - latest)
        for index in arrivals.indices { arrivals[index].lag -= max(0, span - elapsed) }
        return steps.map { step in
            latest += max(Self.shortestStep, step * span / elapsed)
            return latest
        }
    }
}
