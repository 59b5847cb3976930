import Glibc

/// The last few seconds of acceleration as frames at 25 Hz, whatever the sensor's own rate.
struct MotionHistory: Sendable {
    /// Seconds between frames.
    static let interval = 0.04
    /// Frames kept. A power of two.
    static let capacity = 64
    /// Frames that count as the present motion.
    private static let shortWindow = 14
    /// The age at which a frame joins the background.
    private static let backgroundAge = 32
    /// Seconds between the strokes of a slow shake.
    private static let longestLull = 0.4
    /// The time constants of `mean`, `variance` and `background`, in seconds.
    private static let meanMemory = 0.8
    private static let varianceMemory = 0.35
    private static let backgroundMemory = 3.0

    /// The time of the first sample.
    private var origin = 0.0
    /// Frames made since then.
    private(set) var count = 0
    /// The steady part of the acceleration, which is mostly gravity.
    private(set) var mean = Vector()
    /// The mean square of the rest.
    private(set) var variance = 0.0
    /// The mean change from frame to frame, in g, in the seconds before the latest one. A stream begins at rest.
    private(set) var background = 0.0
    /// The frame at which the background begins to follow the motion again.
    private var backgroundResumes = 0
    /// The sum of squared changes from frame to frame in the short window.
    private var recentChange = 0.0

    private var frames = [Vector](repeating: Vector(), count: capacity)
    private var resampler = Resampler(interval: interval / 2, origin: 0, value: Vector())
    /// The points, at twice the frame rate, that the next frame begins with. `middle` is nil just after a frame.
    private var edge = Vector()
    private var middle: Vector?

    mutating func restart(at time: Double, value: Vector) {
        origin = time
        count = 0
        variance = 0
        background = 0
        backgroundResumes = 0
        recentChange = 0
        resampler = Resampler(interval: Self.interval / 2, origin: time, value: value)
        edge = value
        middle = nil
    }

    /// Makes the next frame on the way to a later sample. Call until it returns false.
    mutating func advance(to time: Double, value: Vector) -> Bool {
        while let point = resampler.advance(to: time, value: value) {
            guard let middle else {
                middle = point
                continue
            }
            // Smoothing before halving the rate keeps a machine's vibration from folding down to a hand's tempo.
            append((edge + point) * 0.25 + middle * 0.5)
            edge = point
            self.middle = nil
            return true
        }
        return false
    }

    /// Keeps the latest frames out of the background. A shake must not raise the threshold for itself or for a second
    /// attempt.
    mutating func freezeBackground() {
        backgroundResumes = count + Self.backgroundAge
    }

    /// The frame `age` frames before the newest.
    subscript(age: Int) -> Vector { frames[(count &- 1 &- age) & (Self.capacity - 1)] }

    /// That frame without the mean. Before the stream began there was no motion.
    func motion(atAge age: Int) -> Vector { age < count ? self[age] - mean : Vector() }

    /// The direction of gravity's push. Without gravity in the readings, it fades to nothing.
    var up: Vector { mean * (1 / max(mean.length, 0.5)) }

    func time(ofAge age: Int) -> Double { origin + (Double(count - 1 - age) + 0.25) * Self.interval }

    /// The squared change that led to a frame. Unlike the frame itself, it owes nothing to gravity.
    @inline(__always)  // A call would copy the whole history.
    func change(atAge age: Int) -> Double { age + 1 < count ? (self[age] - self[age + 1]).squaredLength : 0 }

    /// The mean squared change in the short window.
    var meanChange: Double { recentChange / Double(Self.shortWindow) }

    /// When the present motion began: the point that parts weak frames before it from strong ones after it. It is a
    /// mean over all such points by their likelihood, so that two devices shaken as one agree even on a close call.
    var onset: Double {
        let oldest = min(count, Self.capacity) - 2
        let strong = meanChange / 3
        var likelihood = 1.0
        var total = 0.0
        var moment = 0.0
        for age in stride(from: 0, through: oldest, by: 1) {
            // Capped, so that neither one knock nor the lull between two strokes weighs much.
            likelihood *= exp(3 * (min(change(atAge: age) / strong, 1) - 0.25))
            total += likelihood
            moment += likelihood * Double(age)
        }
        // A stream that opens with no more than such a lull opened in the middle of the motion.
        let start = time(ofAge: 0) - (moment / total - 1) * Self.interval
        return start - origin < Self.longestLull ? origin : start
    }

    private mutating func append(_ frame: Vector) {
        frames[count & (Self.capacity - 1)] = frame
        count += 1
        recentChange += change(atAge: 0) - change(atAge: Self.shortWindow)
        // Until there are enough frames to forget any, this is their plain mean.
        mean += (frame - mean) * max(1 / Double(count), Self.interval / Self.meanMemory)
        variance += ((frame - mean).squaredLength - variance) * (Self.interval / Self.varianceMemory)
        guard count >= backgroundResumes else { return }
        let past = change(atAge: Self.backgroundAge).squareRoot()
        background += (past - background) * (Self.interval / Self.backgroundMemory)
    }
}
