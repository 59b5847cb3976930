/// Finds shakes in a stream of samples, and reports one start and one end for each.
package struct ShakeDetector: Sendable {
    /// The slowest sampling, in hertz, at which the verdict holds.
    package static let minimumRate = 20.0

    private let threshold: Double
    private var previous: MotionSample?
    private var gravity = SIMD3<Double>.zero
    private var stroke = SIMD3<Double>.zero
    private var strokes = 0
    private var firstStroke = 0.0
    private var lastStroke = 0.0
    private var open: Shake?

    package init(sensitivity: Sensitivity = .normal) {
        threshold = sensitivity == .low ? 1.4 : sensitivity == .normal ? 1 : 0.7
    }

    package var isShaking: Bool { open != nil }

    /// Takes the next sample. One that isn't finite, or that repeats a time, is ignored.
    package mutating func add(_ sample: MotionSample) -> ShakeEvent? {
        guard sample.time.isFinite, (sample.acceleration * sample.acceleration).sum() < 1e6 else { return nil }
        guard let step = previous.map({ sample.time - $0.time }), abs(step) < 1 else {
            let event = finish()
            (previous, gravity) = (sample, sample.acceleration)
            return event
        }
        guard step > 0 else { return nil }
        previous = sample
        gravity += (sample.acceleration - gravity) * (step / (step + 0.4))
        let motion = sample.acceleration - gravity
        if (motion * motion).sum() > threshold * threshold, strokes == 0 || (motion * stroke).sum() < 0 {
            if strokes == 0 { firstStroke = sample.time }
            (stroke, lastStroke) = (motion, sample.time)
            strokes += 1
        }
        if sample.time - lastStroke > (isShaking ? 0.5 : 0.25) { return close() }
        guard open == nil, strokes >= 5 else { return nil }
        open = Shake(start: firstStroke, detected: sample.time, end: sample.time)
        return .began(start: firstStroke, detected: sample.time)
    }

    /// Call when the stream ends or falls silent. Ends an open shake and forgets all motion.
    package mutating func finish() -> ShakeEvent? {
        previous = nil
        return close()
    }

    private mutating func close() -> ShakeEvent? {
        strokes = 0
        guard var shake = open else { return nil }
        open = nil
        shake.end = max(shake.detected, lastStroke)
        return .ended(shake)
    }
}

extension ShakeDetector {
    /// Every shake in a whole recording.
    package static func shakes(in samples: some Sequence<MotionSample>, sensitivity: Sensitivity = .normal) -> [Shake] {
        var detector = ShakeDetector(sensitivity: sensitivity)
        var shakes: [Shake] = []
        for sample in samples {
            if case .ended(let shake) = detector.add(sample) { shakes.append(shake) }
        }
        if case .ended(let shake) = detector.finish() { shakes.append(shake) }
        return shakes
    }
}
