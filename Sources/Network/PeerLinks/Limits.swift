import ShakeSystem

/// What to drop from a full table: the entry of least worth from the origin that has the most entries.
/// So a flood pushes out only its own.
package func evictionVictim<Entries: Collection, Origin: Hashable>(
    among entries: Entries, origin: (Entries.Element) -> Origin, worth: (Entries.Element) -> (Int, Double)
) -> Entries.Element? {
    let groups = Dictionary(grouping: entries, by: origin).values
    let most = groups.map(\.count).max()
    return groups.filter { $0.count == most }.joined().min { worth($0) < worth($1) }
}

/// Lets through one notice on a topic every ten seconds, and only so many topics at a time.
struct NoticeLimiter {
    private var lastShown: [String: Double] = [:]

    mutating func allows(_ topic: String, at now: Double) -> Bool {
        lastShown = lastShown.filter { now - $0.value < 10 }
        guard lastShown[topic] == nil, lastShown.count < 16 else { return false }
        lastShown[topic] = now
        return true
    }
}

/// Lets one task wait for something, but not for ever.
@EventLoop
package final class Latch {
    private var isOpen = false
    private var waiter: CheckedContinuation<Void, Never>?

    package init() {}

    package func open() {
        isOpen = true
        waiter?.resume()
        waiter = nil
    }

    package func wait(atMost seconds: Double) async {
        guard !isOpen else { return }
        let timer = LoopTimer(after: seconds) { self.open() }
        await withCheckedContinuation { waiter = $0 }
        timer.cancel()
    }
}
