/// Finds shakes and twists in a stream of samples, and reports one start and one end for each.
///
/// It looks only backwards, holds about 2 KB, and allocates nothing per sample.
package struct ShakeDetector: Sendable {
    /// The slowest sampling, in hertz, at which the verdict holds.
    package static let minimumRate = 20.0
    /// Seconds of stillness that end a gesture. Some people shake in bursts, half a second apart.
    static let longestPause = 0.7
    /// Seconds for which a gesture outlasts motion that is strong but no longer like a shake.
    private static let longestDoubt = 1.2
    /// A larger jump in time, either way, begins a new stream.
    static let longestGap = 1.0
    /// How far below the threshold a score may fall and still keep a gesture going.
    private static let leniency = 3.0
    /// Motion that scores this far below the bar, such as walking, is judged a third as often.
    private static let hopeless = 6.0
    private static let framesToSkip = 6

    private var model: ShakeModel
    private let threshold: Double
    private var history = MotionHistory()
    private var features = ShakeFeatures()
    private var twist = TwistCounter()
    private var gesture: Shake?
    private var nextLook = 0
    private var lastTime = -Double.infinity
    private var lastEnd = -Double.infinity
    /// The squared change in a frame above which the open gesture counts as strong.
    private var strongChange = 0.0
    /// The latest times at which the open gesture was strong, and at which it scored well enough.
    private var lastStrong = 0.0
    private var lastConvincing = 0.0

    package init(sensitivity: Sensitivity = .normal) {
        self.init(model: .fitted, threshold: ShakeModel.threshold(for: sensitivity))
    }

    init(model: ShakeModel, threshold: Double) {
        self.model = model
        self.threshold = threshold
    }

    package var isShaking: Bool { gesture != nil }

    /// Takes the next sample. One that isn't finite, or whose time repeats or steps back a little, is ignored.
    package mutating func add(_ sample: MotionSample) -> ShakeEvent? {
        guard let value = Vector(sample) else { return nil }
        let (time, step) = (sample.time, sample.time - lastTime)
        guard abs(step) <= Self.longestGap else {
            let event = finish()
            history.restart(at: time, value: value)
            twist.restart(at: time)
            (lastTime, lastEnd, nextLook) = (time, time, 0)
            return event
        }
        guard step > 0 else { return nil }
        lastTime = time

        var event: ShakeEvent?
        while history.advance(to: time, value: value) {
            if isShaking {
                if history.change(atAge: 0) > strongChange { lastStrong = history.time(ofAge: 0) }
                if scores(above: threshold - Self.leniency) { lastConvincing = time }
            } else if scores(above: threshold) {
                event = begin(from: history.onset, at: time)
            }
        }
        if let rate = sample.rotationRate, let start = twist.add(rate, at: time, after: step), !isShaking {
            event = begin(from: start, at: time)
        }
        guard event == nil, isShaking else { return event }
        let hasFaded = time - lastStrong > Self.longestPause || time - lastConvincing > Self.longestDoubt
        return hasFaded && time - twist.lastSwing > Self.longestPause ? end() : nil
    }

    /// Call when the stream ends or falls silent. Ends an open shake and forgets all motion.
    package mutating func finish() -> ShakeEvent? {
        lastTime = -.infinity
        return end()
    }

    private mutating func scores(above bar: Double) -> Bool {
        guard history.count >= nextLook, features.measure(history) else { return false }
        let score = model.score(features.values)
        if score < bar - Self.hopeless { nextLook = history.count + Self.framesToSkip }
        return score > bar
    }

    private mutating func begin(from onset: Double, at time: Double) -> ShakeEvent {
        let start = max(onset, lastEnd)
        gesture = Shake(start: start, detected: time, end: time)
        strongChange = history.meanChange / 6
        (lastStrong, lastConvincing) = (time, time)
        history.holdsBackground = true
        return .began(start: start, detected: time)
    }

    private mutating func end() -> ShakeEvent? {
        guard var shake = gesture else { return nil }
        shake.end = max(shake.detected, min(lastStrong, lastConvincing), twist.lastSwing)
        (gesture, lastEnd) = (nil, shake.end)
        history.holdsBackground = false
        twist.restart(at: shake.end)
        return .ended(shake)
    }
}

extension ShakeDetector {
    /// Every shake in a whole recording.
    package static func shakes(in samples: some Sequence<MotionSample>, sensitivity: Sensitivity = .normal) -> [Shake] {
        var detector = ShakeDetector(sensitivity: sensitivity)
        return detector.shakes(in: samples)
    }

    mutating func shakes(in samples: some Sequence<MotionSample>) -> [Shake] {
        var shakes: [Shake] = []
        for sample in samples {
            if case .ended(let shake) = add(sample) { shakes.append(shake) }
        }
        if case .ended(let shake) = finish() { shakes.append(shake) }
        return shakes
    }
}
