import ShakeMotion

/// Puts a page's samples on the host's clock, so that the network's jitter doesn't move them.
///
/// Delay only ever makes a batch late, so the quickest one of the last seconds tells best how the two clocks differ.
/// Whatever a page claims, what comes out is in order, not in the future, and no denser than a real sensor's.
package struct PageClock: Sendable {
    /// Short enough to follow a clock that drifts, or that stood still while the phone slept.
    private static let windowSeconds = 10.0
    private static let oldestSample = 3.0
    private static let shortestStep = 0.004

    /// The host's time minus the page's, for each batch that no later one was quicker than. The least comes first.
    private var offsets: [(offset: Double, arrival: Double)] = []
    private var lastTime = -Double.infinity

    package init() {}

    /// For a new document, whose clock starts again.
    package mutating func restart() {
        offsets = []
    }

    /// Whether the sensor has stopped, though the page goes on.
    package func isSilent(at now: Double) -> Bool { now - lastTime > 1 }

    package mutating func samples(of batch: MotionBatch, arrivingAt now: Double) -> [MotionSample] {
        let measured = now - batch.sentAt
        offsets.removeAll { $0.offset >= measured || $0.arrival < now - Self.windowSeconds }
        offsets.append((measured, now))
        let offset = offsets[0].offset
        return batch.samples.compactMap { sample in
            var sample = sample
            sample.time += offset
            guard sample.time >= max(lastTime + Self.shortestStep, now - Self.oldestSample), sample.time <= now else {
                return nil
            }
            lastTime = sample.time
            return sample
        }
    }
}
