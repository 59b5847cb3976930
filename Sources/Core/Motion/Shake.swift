/// One gesture. Times are seconds on the clock of the samples.
public struct Shake: Equatable, Codable, Sendable {
    /// When the motion began, as estimated at `detected`.
    public var start: Double
    /// The time of the sample that settled it.
    public var detected: Double
    /// When the motion stopped. Never before `detected`.
    public var end: Double

    public init(start: Double, detected: Double, end: Double) {
        self.start = start
        self.detected = detected
        self.end = end
    }
}

/// What a detector reports. `began` and `ended` strictly alternate.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum ShakeEvent: Equatable, Sendable {
    case began(start: Double, detected: Double)
    case ended(Shake)
}
