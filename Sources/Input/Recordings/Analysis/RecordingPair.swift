import ShakeMotion

/// Compares two recordings on one clock, a minute at a time, so that their length doesn't matter.
package struct RecordingPair {
    private static let stretch = 60.0
    /// A shake that one stretch cuts off is whole in the next.
    private static let overlap = 10.0

    /// The best comparison of any stretch.
    package let best: MotionComparison
    /// For how long both recordings run.
    package let sharedSeconds: Double

    package init(_ first: RecordingReader, _ second: RecordingReader) throws(RecordingError) {
        let origin = min(first.startTime, second.startTime)
        var a = try Window(first, origin: origin)
        var b = try Window(second, origin: origin)
        var best = MotionComparison([], [])
        while let next = [a.upcoming?.time, b.upcoming?.time].compactMap({ $0 }).min() {
            try a.move(to: next - Self.overlap..<next + Self.stretch)
            try b.move(to: next - Self.overlap..<next + Self.stretch)
            if a.samples.isEmpty || b.samples.isEmpty { continue }
            let comparison = MotionComparison(a.samples, b.samples)
            if comparison.score > best.score { best = comparison }
        }
        self.best = best
        sharedSeconds = max(0, min(a.end, b.end) - max(a.start, b.start))
    }

    private struct Window {
        /// Thinning to 2,000 samples a second bounds the memory, and loses nothing that a hand can do.
        private static let shortestStep = 0.0005

        private let reader: RecordingReader
        let start: Double
        private(set) var end = -Double.infinity
        private(set) var samples: [MotionSample] = []
        private(set) var upcoming: MotionSample?

        init(_ reader: RecordingReader, origin: Double) throws(RecordingError) {
            self.reader = reader
            // Clocks that are further apart share nothing anyway, and a Double would lose the steps between samples.
            start = min(reader.startTime - origin, 2 * RecordingLimits.longestDuration)
            try advance()
        }

        mutating func move(to times: Range<Double>) throws(RecordingError) {
            samples.removeAll { $0.time < times.lowerBound }
            while let sample = upcoming, sample.time < times.upperBound {
                if sample.time - end >= Self.shortestStep {
                    samples.append(sample)
                    end = sample.time
                }
                try advance()
            }
        }

        private mutating func advance() throws(RecordingError) {
            upcoming = try reader.next()
            upcoming?.time += start
        }
    }
}
