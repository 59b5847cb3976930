import Glibc

/// The last few seconds of acceleration as frames at 25 Hz, whatever the sensor's own rate.
struct MotionHistory: Sendable {
    /// Seconds between frames.
    static let interval = 0.04
    /// Frames kept. A power of two.
    static let capacity = 64
    /// Frames in the two windows that the detector judges.
    static let shortWindow = 14
    static let longWindow = 32
    /// Seconds between the strokes of a slow shake.
    private static let longestLull = 0.4
    /// The time constant of `background`, in seconds.
    private static let backgroundMemory = 3.0

    /// The time of the first sample.
    private var origin = 0.0
    /// Frames made since then.
    private(set) var count = 0
    /// The mean change from frame to frame, in g, in the seconds before the long window. A stream begins at rest.
    private(set) var background = 0.0
    /// Set during a shake, which must not raise the bar for itself or for a second try.
    var holdsBackground = false
    /// The sum of squared changes from frame to frame in the short window.
    private var recentChange = 0.0

    private var frames = [Vector](repeating: Vector(), count: capacity)
    private var resampler = Resampler(interval: interval / 2, origin: 0, value: Vector())
    /// The two latest points at twice the frame rate. The second is nil just after a frame.
    private var points: (Vector, Vector?) = (Vector(), nil)

    mutating func restart(at time: Double, value: Vector) {
        (origin, count, background, recentChange) = (time, 0, 0, 0)
        resampler = Resampler(interval: Self.interval / 2, origin: time, value: value)
        points = (value, nil)
    }

    /// Makes the next frame on the way to a later sample. Call until it returns false.
    mutating func advance(to time: Double, value: Vector) -> Bool {
        while let point = resampler.advance(to: time, value: value) {
            guard let middle = points.1 else {
                points.1 = point
                continue
            }
            // Smoothing before halving the rate keeps a machine's vibration from folding down to a hand's tempo.
            append((points.0 + point) * 0.25 + middle * 0.5)
            points = (point, nil)
            return true
        }
        return false
    }

    /// The frame `age` frames before the newest.
    subscript(age: Int) -> Vector { frames[(count &- 1 &- age) & (Self.capacity - 1)] }

    func time(ofAge age: Int) -> Double { origin + (Double(count - 1 - age) + 0.25) * Self.interval }

    /// The squared change that led to a frame. Unlike the frame itself, it owes nothing to gravity.
    func change(atAge age: Int) -> Double { age + 1 < count ? (self[age] - self[age + 1]).squaredLength : 0 }

    /// The mean squared change in the short window.
    var meanChange: Double { recentChange / Double(Self.shortWindow) }

    /// When the present motion began: the point that parts weak frames before it from strong ones after it. It is a
    /// mean over all such points by their likelihood, so that two devices shaken as one agree even on a close call.
    var onset: Double {
        let oldest = min(count, Self.capacity) - 2
        let strong = meanChange / 3
        var (likelihood, total, moment) = (1.0, 0.0, 0.0)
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
        guard !holdsBackground else { return }
        background +=
            (change(atAge: Self.longWindow).squareRoot() - background) * (Self.interval / Self.backgroundMemory)
    }
}
