import ShakeMotion
import ShakeSystem

/// What one pass over a recording finds. Times are seconds from its first sample.
package struct MotionSurvey {
    /// A longer step between samples is a pause, which says nothing about the rate.
    private static let longestStep = 0.5
    /// A sensor set to the minimum rate may run a little under it.
    private static let rateTolerance = 0.97
    /// No accelerometer that one can hold reads more, in g.
    private static let highestPlausiblePeak = 64.0
    private static let highestPlausibleRate = 20_000.0

    package private(set) var samples = 0
    package private(set) var seconds = 0.0
    /// The largest magnitude, in g.
    package var peak: Double { squaredPeak.squareRoot() }
    package private(set) var shakes: [Shake] = []
    private(set) var envelope: MotionEnvelope?
    /// The detector's margin over its threshold, as the x of an envelope.
    private(set) var margins: MotionEnvelope?
    private var detector: ShakeDetector
    private var misses = NearMissFinder()
    private var squaredPeak = 0.0
    private var peakTime = 0.0
    private var pauses = (count: 0, seconds: 0.0)

    /// With `forPlot`, it also keeps what a plot needs.
    package init(sensitivity: Sensitivity, forPlot: Bool) {
        detector = ShakeDetector(sensitivity: sensitivity)
        envelope = forPlot ? MotionEnvelope() : nil
        margins = envelope
    }

    package mutating func add(_ batch: ArraySlice<MotionSample>) {
        for sample in batch { add(sample) }
    }

    @inline(__always)
    private mutating func add(_ sample: MotionSample) {
        if sample.time - seconds > Self.longestStep {
            pauses.count += 1
            pauses.seconds += sample.time - seconds
        }
        samples += 1
        seconds = sample.time
        if sample.acceleration.squaredLength > squaredPeak {
            squaredPeak = sample.acceleration.squaredLength
            peakTime = sample.time
        }
        envelope?.add(sample)
        if case .ended(let shake) = detector.add(sample) { shakes.append(shake) }
        guard let evaluation = detector.evaluation else { return }
        if shakes.isEmpty { misses.add(evaluation) }
        margins?.add(MotionSample(time: evaluation.time, acceleration: SIMD3(evaluation.margin, 0, 0)))
    }

    package mutating func finish() {
        if case .ended(let shake) = detector.finish() { shakes.append(shake) }
    }

    /// Nil if there is a shake.
    package var nearMiss: NearMiss? {
        shakes.isEmpty ? misses.nearest ?? NearMiss(faintMotionPeakingAt: peak, time: peakTime) : nil
    }

    /// Samples a second, leaving out pauses unless they are the rule. Nil for a single sample.
    package var rate: Double? {
        guard seconds > 0 else { return nil }
        let steps = samples - 1
        guard pauses.count * 2 < steps, pauses.seconds < seconds else { return Double(steps) / seconds }
        return Double(steps - pauses.count) / (seconds - pauses.seconds)
    }

    package var warnings: [String] {
        var warnings: [String] = []
        if let rate, rate < ShakeDetector.minimumRate * Self.rateTolerance {
            warnings.append(
                "It is sampled at \(rate.fixed(1)) Hz, and below \(ShakeDetector.minimumRate.fixed(0)) Hz shakes may "
                    + "be missed. Record at 50 Hz or more.")
        }
        if let rate, rate > Self.highestPlausibleRate, samples > 10 {
            warnings.append("Its times give \(rate.fixed(0)) samples a second. Check their unit, or give --rate HZ.")
        }
        if peak > Self.highestPlausiblePeak {
            warnings.append(
                "It peaks at \(peak.fixed(0)) g, which no hand can do. Check the unit, or give --unit or --counts.")
        }
        return warnings
    }

    /// "no shake", "1 shake" or "2 shakes".
    package var verdict: String {
        shakes.isEmpty ? "no shake" : shakes.count == 1 ? "1 shake" : "\(shakes.count) shakes"
    }

    /// "6.00 s at 100 Hz, peak 4.10 g".
    package var facts: String {
        let length = rate.map { "\(seconds.fixed(2)) s at \($0.fixed($0 < ShakeDetector.minimumRate ? 1 : 0)) Hz" }
        return "\(length ?? "one sample"), peak \(peak.fixed(2)) g"
    }
}

extension NearMiss.Reason {
    /// Completes "The motion was ...".
    package var words: String {
        switch self {
        case .tooWeak: "too weak"
        case .tooBrief: "too brief"
        case .tooSlow: "too slow"
        case .likeWalking: "like walking"
        case .irregular: "not steadily to and fro"
        }
    }
}
