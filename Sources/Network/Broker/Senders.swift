import PeerLinks

/// The devices that were heard lately. It sorts out hints that are repeated, late or too many, and reads no clock.
package struct Senders {
    /// A hint that took this much longer than its sender's quickest would pass for a new shake.
    package static let maximumDelay = 2.0
    /// From one sender, within `maximumDelay`.
    package static let hintLimit = 64
    package static let retentionSeconds = 120.0
    package static let capacity = 4096
    /// Seconds a second by which two clocks may drift apart.
    private static let drift = 0.001

    private struct Sender {
        var lastHeard: Double
        /// Our clock less theirs, on the hint that came quickest.
        var offset = Double.infinity
        /// The hints whose repeats would not be late yet.
        var recent: [(stamp: UInt64, arrival: Double)] = []
    }

    private var senders: [RunID: Sender] = [:]
    private var sweepAt = 64

    package init() {}

    package func knows(_ id: RunID, at now: Double) -> Bool {
        entry(id, at: now) != nil
    }

    package func heard(since time: Double) -> [RunID] {
        senders.filter { $0.value.lastHeard >= time }.map(\.key)
    }

    /// Notes a message that has no stamp.
    package mutating func note(_ id: RunID, at now: Double) {
        keep(entry(id, at: now) ?? Sender(lastHeard: now), as: id, at: now)
    }

    /// Notes a hint, and returns whether to pass it on.
    package mutating func admit(hintFrom id: RunID, stamp: UInt64, at now: Double) -> Bool {
        var sender = entry(id, at: now) ?? Sender(lastHeard: now)
        let offset = now - Double(stamp) / 1e6
        sender.recent.removeAll { now - $0.arrival > Self.maximumDelay }
        guard offset <= sender.offset + Self.maximumDelay, sender.recent.count < Self.hintLimit,
            !sender.recent.contains(where: { $0.stamp == stamp })
        else { return false }
        sender.recent.append((stamp, now))
        keep(sender, as: id, at: now, offset: offset)
        return true
    }

    private func entry(_ id: RunID, at now: Double) -> Sender? {
        senders[id].flatMap { now - $0.lastHeard <= Self.retentionSeconds ? $0 : nil }
    }

    private mutating func keep(_ sender: Sender, as id: RunID, at now: Double, offset: Double = .infinity) {
        if senders.count >= sweepAt { sweep(at: now) }
        let offset = min(offset, sender.offset + Self.drift * (now - sender.lastHeard))
        senders[id] = Sender(lastHeard: now, offset: offset, recent: sender.recent)
    }

    /// Sweeping only when the table has doubled keeps the cost of a message constant.
    private mutating func sweep(at now: Double) {
        let newest = senders.filter { now - $0.value.lastHeard <= Self.retentionSeconds }
            .sorted { $0.value.lastHeard > $1.value.lastHeard }.prefix(Self.capacity / 2)
        senders = Dictionary(uniqueKeysWithValues: newest.map { ($0.key, $0.value) })
        sweepAt = max(64, 2 * senders.count)
    }
}
