/// Tells an answer from a key or button that was already being pressed when its question appeared.
///
/// A press counts only after a pause, so a key that repeats or a button that bounces never does.
package struct QuietPeriod {
    private let length: Double
    private var start = Double.infinity

    package init(_ length: Double) {
        self.length = length
    }

    /// Call this whenever the question changes.
    package mutating func restart(at time: Double) {
        start = time
    }

    /// Whether input at this time may answer. Either way, the period starts again.
    package mutating func admitsInput(at time: Double) -> Bool {
        defer { start = max(start, time) }
        return time - start >= length
    }
}
