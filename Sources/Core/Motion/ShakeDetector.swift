/// Finds shakes and twists in a stream of samples, and reports one start and one end for each.
///
///     var detector = ShakeDetector()
///     if case .began = detector.add(MotionSample(time: now, acceleration: [x, y, z])) { rollTheDice() }
///
/// It looks only backwards, holds about 3 KB, and allocates nothing per sample.
public struct ShakeDetector: Sendable {
    /// The slowest sampling, in hertz, at which the verdict holds.
    package static let minimumRate = 20.0
    /// Seconds of stillness that end a gesture. Some people shake in bursts, half a second apart.
    static let longestPause = 0.7
    /// Seconds for which a gesture outlasts motion that is strong but no longer like a shake.
    private static let longestLowScore = 1.2
    /// A larger jump in time, either way, begins a new stream.
    static let longestGap = 1.0
    /// How far below the threshold a score may fall and still keep a gesture going.
    private static let hysteresis = 2.0
    /// A gesture that goes on for longer than this many seconds, and scores less than this far above the threshold,
    /// becomes background and so ends. It is probably a jog.
    private static let usualLength = 3.0
    private static let confidentMargin = 2.5
    /// In g. Weaker motion is a hand that only holds the device.
    private static let deliberate = 0.25
    /// Seconds after a nudge in which another try is expected.
    private static let retry = 4.0
    /// The most seconds by which a shake that is found in hindsight may have started earlier.
    private static let longestHindsight = 3.0

    /// The evaluation that the latest sample led to, if it did.
    package private(set) var evaluation: Evaluation?
    /// Whether `normal` becomes `high` while a shake is expected: during `expectedShake`, and after a nudge.
    package var adapts = false { didSet { if !adapts { faint = nil } } }
    /// It may reach into the past. Motion that would have counted then begins a shake now.
    package var expectedShake: ClosedRange<Double>?

    private var network: ShakeNetwork
    private let threshold: Double
    private let expectantThreshold: Double
    private let attemptThreshold: Double
    private var history = MotionHistory()
    private var twist = TwistCounter()
    private var nudges = NudgeTracker()
    private var eagerNudges = NudgeTracker()
    private var gesture: Gesture?
    /// The latest motion that would have been a shake, had one been expected.
    private var faint: Gesture?
    /// The largest sample that no evaluation has yet told of.
    private var peak = (squared: 0.0, time: 0.0)
    private var lastNudge = -Double.infinity
    private var lastTime = -Double.infinity
    private var lastEnd = -Double.infinity

    private struct Gesture {
        var start: Double
        var detected: Double
        let threshold: Double
        /// The squared change in a frame above which it counts as strong.
        let strongChange: Double
        /// The latest times at which it was strong, and at which it scored well enough.
        var lastStrong: Double
        var lastConvincing: Double
    }

    public init(sensitivity: Sensitivity = .normal) {
        self.init(fit: .shipped, sensitivity: sensitivity)
    }

    init(fit: ShakeNetwork.Fit, sensitivity: Sensitivity) {
        network = ShakeNetwork(weights: fit.weights)
        threshold = fit.thresholds[sensitivity] ?? .infinity
        expectantThreshold = fit.thresholds[sensitivity == .normal ? .high : sensitivity] ?? threshold
        attemptThreshold = fit.attemptThreshold
    }

    /// True from a `began` to its `ended`.
    public var isShaking: Bool { gesture != nil }

    /// What to tell somebody who seems to be trying to shake. It lasts a few seconds at most, and is nil in a shake.
    public var nudge: Nudge? { nudges.nudge }

    /// A nudge for any deliberate motion, for when a shake is expected: while a partner shakes, say.
    package var eagerNudge: Nudge? { nudges.nudge ?? eagerNudges.nudge }

    /// Takes the next sample. One that isn't finite, or whose time repeats or steps back a little, is ignored.
    public mutating func add(_ sample: MotionSample) -> ShakeEvent? {
        evaluation = nil
        guard let value = Vector(sample) else { return nil }
        let time = sample.time
        let step = time - lastTime
        guard abs(step) <= Self.longestGap else { return restart(at: time, value: value) }
        guard step > 0 else { return nil }
        lastTime = time
        if value.squaredLength > peak.squared { peak = (value.squaredLength, time) }

        var event: ShakeEvent?
        while history.advance(to: time, value: value) {
            event = takeFrame(at: time) ?? event
        }
        if let rate = sample.rotationRate,
            let start = twist.add(rate, about: sample.faceAxis, at: time, after: step), !isShaking
        {
            event = begin(makeGesture(from: start, at: time, threshold: threshold), at: time)
        }
        guard event == nil, let gesture else { return event }
        let hasFaded =
            time - gesture.lastStrong > Self.longestPause || time - gesture.lastConvincing > Self.longestLowScore
        return hasFaded && time - twist.lastSwing > Self.longestPause ? end() : nil
    }

    /// Call when the stream ends or falls silent. Ends an open shake and forgets all motion.
    public mutating func finish() -> ShakeEvent? {
        let event = end()
        lastTime = -.infinity
        lastNudge = -.infinity
        peak.squared = 0
        faint = nil
        network.forget()
        nudges = NudgeTracker()
        eagerNudges = NudgeTracker()
        return event
    }

    private mutating func restart(at time: Double, value: Vector) -> ShakeEvent? {
        let event = finish()
        history.restart(at: time, value: value)
        twist.restart(at: time)
        lastTime = time
        lastEnd = time
        return event
    }

    private mutating func takeFrame(at time: Double) -> ShakeEvent? {
        if let gesture, history.change(atAge: 0) > gesture.strongChange {
            self.gesture?.lastStrong = history.time(ofAge: 0)
        }
        guard ShakeFeatures.isDue(history) else { return nil }
        nudges.advance(to: time)
        eagerNudges.advance(to: time)
        if nudge != nil { lastNudge = time }
        guard ShakeFeatures.showsMotion(history) else {
            network.forget()
            // A knock shows in the frames a moment after the samples, and a slow swing peaks where it changes least.
            if time - peak.time > Self.longestPause { peak.squared = 0 }
            return beginIfExpected(at: time)
        }
        let scores = network.evaluate(at: history)
        let evaluation = Evaluation(
            at: history, margin: scores.shake - (gesture?.threshold ?? threshold),
            isAttempt: scores.attempt > attemptThreshold, peak: peak.squared.squareRoot())
        self.evaluation = evaluation
        peak.squared = 0
        nudges.note(evaluation, isAttempt: evaluation.isAttempt)
        eagerNudges.note(evaluation, isAttempt: evaluation.strength > Self.deliberate)
        guard let gesture else {
            if adapts, scores.shake > expectantThreshold { noteFaint(at: time) }
            if let event = beginIfExpected(at: time) { return event }
            guard evaluation.margin > 0 else { return nil }
            return begin(makeGesture(from: history.onset, at: time, threshold: threshold), at: time)
        }
        if evaluation.margin > -Self.hysteresis { self.gesture?.lastConvincing = time }
        if evaluation.margin > Self.confidentMargin || time - gesture.start < Self.usualLength {
            history.freezeBackground()
        }
        endNudges(at: time)
        return nil
    }

    private func makeGesture(from start: Double, at time: Double, threshold: Double) -> Gesture {
        Gesture(
            start: start, detected: time, threshold: threshold, strongChange: history.meanChange / 6, lastStrong: time,
            lastConvincing: time)
    }

    private mutating func noteFaint(at time: Double) {
        if let faint, time - faint.lastConvincing < Self.longestPause {
            self.faint?.lastConvincing = time
        } else {
            faint = makeGesture(from: history.onset, at: time, threshold: expectantThreshold)
        }
    }

    private mutating func beginIfExpected(at time: Double) -> ShakeEvent? {
        guard let faint else { return nil }
        let isRetry = faint.lastConvincing == time && time - lastNudge < Self.retry
        return isRetry || expectedShake?.contains(faint.lastConvincing) == true ? begin(faint, at: time) : nil
    }

    private mutating func begin(_ found: Gesture, at time: Double) -> ShakeEvent {
        var begun = found
        begun.start = max(found.start, lastEnd, time - Self.longestHindsight)
        (begun.detected, begun.lastStrong, begun.lastConvincing) = (time, time, time)
        gesture = begun
        faint = nil
        lastNudge = -.infinity
        history.freezeBackground()
        endNudges(at: time)
        return .began(start: begun.start, detected: time)
    }

    private mutating func end() -> ShakeEvent? {
        guard let ending = gesture else { return nil }
        gesture = nil
        lastEnd = max(ending.detected, min(ending.lastStrong, ending.lastConvincing), twist.lastSwing)
        twist.restart(at: lastEnd)
        // What it remembers of this shake must not begin another.
        network.forget()
        return .ended(Shake(start: ending.start, detected: ending.detected, end: lastEnd))
    }

    private mutating func endNudges(at time: Double) {
        nudges.noteShake(at: time)
        eagerNudges.noteShake(at: time)
    }
}

extension ShakeDetector {
    /// Every shake in a whole recording.
    public static func shakes(in samples: some Sequence<MotionSample>, sensitivity: Sensitivity = .normal) -> [Shake] {
        var detector = ShakeDetector(sensitivity: sensitivity)
        var shakes: [Shake] = []
        for sample in samples {
            if case .ended(let shake) = detector.add(sample) { shakes.append(shake) }
        }
        if case .ended(let shake) = detector.finish() { shakes.append(shake) }
        return shakes
    }
}
