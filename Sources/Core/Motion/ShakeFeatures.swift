import Glibc

/// Describes the two newest frames to the network, by numbers that don't depend on how the device is turned.
///
/// The motion is divided by its own strength, so that most of the numbers tell its shape alone.
enum ShakeFeatures {
    static let framesPerEvaluation = 2
    /// Three numbers for the motion as a whole, then ten for each frame.
    static let count = 3 + 10 * framesPerEvaluation

    /// The least change from frame to frame, as a root mean square in g, that is worth evaluating.
    private static let weakestChange = 0.14
    /// In g. Added to the strength, so that noise is not blown up into a shape.
    private static let noise = 0.1

    static func isDue(_ history: borrowing MotionHistory) -> Bool { history.count % framesPerEvaluation == 0 }

    static func showsMotion(_ history: borrowing MotionHistory) -> Bool {
        history.meanChange > weakestChange * weakestChange
    }

    static func write(_ history: borrowing MotionHistory, to features: UnsafeMutablePointer<Float>) {
        var next = features
        func add(_ feature: Double) {
            next.pointee = Float(feature)
            next += 1
        }
        let scale = 1 / (history.variance.squareRoot() + noise)
        let up = history.up
        func shape(atAge age: Int) -> Vector { history.motion(atAge: age) * scale }

        func describeFrame(atAge age: Int) {
            let now = shape(atAge: age)
            let before = shape(atAge: age + 1)
            let earlier = shape(atAge: age + 2)
            let overlap = now.dot(before)
            add(now.length)
            add((now - before).length)
            // Footfalls are vertical, and a runner is weightless between them.
            add(now.dot(up))
            add((history.motion(atAge: age) + history.mean).length.squareRoot())
            // The area swept since the frame before, which is zero along a straight line.
            add(max(0, now.squaredLength * before.squaredLength - overlap * overlap).squareRoot())
            // Likeness to earlier frames shows the tempo, from 8 strokes a second down to one.
            add(now.dot(earlier))
            add(now.dot(shape(atAge: age + 3)))
            add(now.dot(shape(atAge: age + 5)))
            add(now.dot(shape(atAge: age + 8)))
            add(now.dot(shape(atAge: age + 12)))
        }

        add(-log(scale))
        add(history.background.squareRoot())
        add(history.mean.length)
        describeFrame(atAge: 0)
        describeFrame(atAge: 1)
    }
}
