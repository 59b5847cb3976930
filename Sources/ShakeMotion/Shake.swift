/// One gesture. Times are seconds on the clock of the samples.
package struct Shake: Equatable, Codable, Sendable {
    /// When the motion began, as estimated at `detected`.
    package var start: Double
    /// The time of the sample that settled it.
    package var detected: Double
    /// When the motion stopped. Never before `detected`.
    package var end: Double

    package init(start: Double, detected: Double, end: Double) {
        self.start = start
        self.detected = detected
        self.end = end
    }
}

/// What a detector reports. `began` and `ended` strictly alternate.
package enum ShakeEvent: Equatable, Sendable {
    case began(start: Double, detected: Double)
    case ended(Shake)
}
