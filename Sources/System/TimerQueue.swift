/// The loop's pending timers, latest first. An entry whose timer was released, cancelled or set anew is stale.
@EventLoop
final class TimerQueue {
    static let shared = TimerQueue()

    private struct Entry {
        let time: Double
        weak var timer: LoopTimer?

        @EventLoop var isStale: Bool { timer?.deadline != time }
    }

    private var entries: [Entry] = []
    private var sweepAt = 64

    func insert(_ timer: LoopTimer, at time: Double) {
        if entries.count >= sweepAt {
            entries.removeAll { $0.isStale }
            sweepAt = max(64, entries.count * 2)
        }
        var low = 0
        var high = entries.count
        while low < high {
            let middle = (low + high) / 2
            if entries[middle].time > time { low = middle + 1 } else { high = middle }
        }
        entries.insert(Entry(time: time, timer: timer), at: low)
    }

    var nextDeadline: Double? {
        while entries.last?.isStale == true { entries.removeLast() }
        return entries.last?.time
    }

    /// Fires what is due. Timers set meanwhile wait for the next turn, so that they can't starve the sockets.
    func fire(until now: Double) {
        var due: [Entry] = []
        while let entry = entries.last, entry.time <= now { due.append(entries.removeLast()) }
        for entry in due where !entry.isStale { entry.timer?.expire() }
    }
}
