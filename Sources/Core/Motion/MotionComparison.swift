/// Whether two devices moved as one, whichever way each was turned.
///
/// Two people who shake at one tempo can draw nearly the same wave. So the score also asks whether the two motions
/// share their irregularities: the ways in which each stroke differs from the one before.
package struct MotionComparison: Equatable, Sendable {
    /// The lowest score that counts as together.
    package static let threshold = 0.69
    /// The part of the score that comes from the irregularities. A steady wave alone stays below the threshold.
    private static let irregularShare = 0.4
    /// The least correlation of the waves that can be together. One person's two hands share irregularities too.
    private static let weakestWave = 0.87
    /// How far two clocks may disagree, in points of a trace. More would let more strangers through.
    private static let largestLag = 5
    /// The times that a stroke there and back may take, in points.
    private static let periods = 12..<70
    /// Points that the traces must share: two of the shortest, whose starts differ by 0.2 s.
    private static let fewestPoints = 160
    /// In g, as a root mean square. Less is no shake, and two devices on one table share it.
    private static let weakestMotion = 0.3

    /// From 0 (nothing in common, or too little motion to tell) to 1 (the same motion).
    package let score: Double

    package var together: Bool { score >= Self.threshold }

    /// Compares two traces. `offset` is the start of `second` minus the start of `first`, in seconds on one clock.
    package init(_ first: MotionTrace, _ second: MotionTrace, offset: Double) {
        let shift = abs(offset) < MotionTrace.maximumDuration ? Int((offset * MotionTrace.rate).rounded()) : .max
        let (a, b) = Self.overlap(first.points, second.points, shift: shift)
        score = a.count >= Self.fewestPoints ? Self.score(Self.filtered(a), Self.filtered(b)) : 0
    }

    /// Compares two whole recordings whose times are on one clock, over the longest shake that they share. If they
    /// share none, it compares their first common seconds.
    package init(_ first: [MotionSample], _ second: [MotionSample]) {
        let (start, duration) = Self.sharedStretch(first, second)
        let a = MotionTrace(samples: first, from: start, duration: duration)
        let b = MotionTrace(samples: second, from: start, duration: duration)
        score = if let a, let b { MotionComparison(a, b, offset: 0).score } else { 0 }
    }

    private static func sharedStretch(_ a: [MotionSample], _ b: [MotionSample]) -> (start: Double, duration: Double) {
        let earliest = max(a.first?.time ?? 0, b.first?.time ?? 0)
        let latest = min(a.last?.time ?? 0, b.last?.time ?? 0) - MotionTrace.standardDuration
        var longest = (start: earliest, duration: 0.0)
        var ours = ShakeDetector.shakes(in: a, sensitivity: .high)[...]
        var theirs = ShakeDetector.shakes(in: b, sensitivity: .high)[...]
        while let one = ours.first, let other = theirs.first {
            let start = max(one.start, other.start)
            let duration = min(one.end, other.end) - start
            if duration > longest.duration { longest = (start, duration) }
            if one.end < other.end { ours.removeFirst() } else { theirs.removeFirst() }
        }
        return (max(earliest, min(longest.start, latest)), max(longest.duration, MotionTrace.standardDuration))
    }

    private static func score(_ a: [Vector], _ b: [Vector]) -> Double {
        guard min(energy(a), energy(b)) > weakestMotion * weakestMotion * Double(a.count) else { return 0 }
        var best = (wave: 0.0, lag: 0, turn: Matrix())
        for lag in -largestLag...largestLag {
            let (a, b) = overlap(a, b, shift: lag)
            let covariance = covariance(a, b)
            let turn = covariance.bestRotation
            let wave = covariance.dot(turn) / (energy(a) * energy(b)).squareRoot()
            if wave > best.wave { best = (wave, lag, turn) }
        }
        let (a, b) = overlap(a, b, shift: best.lag)
        let period = period(a, b)
        let oddA = irregularities(of: a, period: period)
        let oddB = irregularities(of: b, period: period)
        let irregular = covariance(oddA, oddB).dot(best.turn) / max(energy(oddA) * energy(oddB), 1).squareRoot()
        let blend = best.wave + (irregular - best.wave) * irregularShare
        let ceiling = 1 - (1 - best.wave) * (1 - threshold) / (1 - weakestWave)
        return max(0, min(1, blend, ceiling))
    }

    /// The points that coincide when `b` begins `shift` points after `a`.
    private static func overlap(_ a: [Vector], _ b: [Vector], shift: Int) -> ([Vector], [Vector]) {
        let a = a.dropFirst(max(0, shift))
        let b = b.dropFirst(max(0, -shift))
        return (Array(a.prefix(b.count)), Array(b.prefix(a.count)))
    }

    /// Takes out gravity, and each sensor's own noise and rattle above about 6 Hz.
    private static func filtered(_ points: [Vector]) -> [Vector] {
        let mean = points.reduce(Vector(), +) * (1 / Double(points.count))
        var once = Vector()
        var twice = Vector()
        let smooth = points.map { point in
            once += (point - mean - once) * 0.4
            twice += (once - twice) * 0.4
            return twice
        }
        // The filter's settling would be an irregularity that strangers share.
        return Array(smooth.dropFirst(8))
    }

    /// The delay after which both motions best repeat themselves.
    private static func period(_ a: [Vector], _ b: [Vector]) -> Int {
        var best = (period: periods.lowerBound, error: Double.infinity)
        for period in periods {
            var error = 0.0
            for index in period..<a.count {
                error += (a[index] - a[index - period]).squaredLength + (b[index] - b[index - period]).squaredLength
            }
            error /= Double(a.count - period)
            if error < best.error { best = (period, error) }
        }
        return best.period
    }

    /// How each point differs from the one a period earlier. The larger half is cut down to the median's size, so that
    /// one sensor's glitch doesn't drown the rest.
    private static func irregularities(of points: [Vector], period: Int) -> [Vector] {
        let whole = zip(points.dropFirst(period + 1), points.dropFirst()).map(-)
        // The true period lies between two points. Left in, that fraction would pass for an irregularity.
        let slope = zip(points.dropFirst(2), points).prefix(whole.count).map(-)
        let fraction = covariance(whole, slope).trace / max(energy(slope), 1e-6)
        let differences = zip(whole, slope).map { $0 - $1 * fraction }
        let median = differences.map(\.squaredLength).sorted()[differences.count / 2]
        return differences.map { $0 * (1 / max($0.squaredLength, median, 1e-6).squareRoot()) }
    }

    private static func covariance(_ a: [Vector], _ b: [Vector]) -> Matrix {
        var sum = Matrix()
        for index in a.indices { sum.add(a[index], times: b[index]) }
        return sum
    }

    private static func energy(_ points: [Vector]) -> Double { points.reduce(0) { $0 + $1.squaredLength } }
}
