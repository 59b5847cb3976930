/// The detector's score and measures at one moment. It makes one every 80 ms while there is motion.
package struct Evaluation: Sendable {
    static let interval = MotionHistory.interval * Double(ShakeFeatures.framesPerEvaluation)

    package let time: Double
    /// The score, less the threshold: above zero, a shake begins.
    package let margin: Double
    /// Whether it has the shape of a shake, however weak or short.
    let isAttempt: Bool
    /// The deviation of the latest motion, in g.
    let strength: Double
    /// The largest sample since the evaluation before, in g, with gravity if the sensor reports it.
    let peak: Double
    /// The mean squared change from frame to frame, lately.
    let change: Double
    /// The mean change in the seconds before that.
    let background: Double
    /// The newest frame's squared motion: all of it, and the part along gravity.
    let energy: Double
    let verticalEnergy: Double

    init(at history: borrowing MotionHistory, margin: Double, isAttempt: Bool, peak: Double) {
        let motion = history.motion(atAge: 0)
        let vertical = motion.dot(history.up)
        self.margin = margin
        self.isAttempt = isAttempt
        self.peak = peak
        time = history.time(ofAge: 0)
        strength = history.variance.squareRoot()
        change = history.meanChange
        background = history.background
        energy = motion.squaredLength
        verticalEnergy = vertical * vertical
    }
}
