// Compiled together with Sources/Core/Motion by detector.py, so that the fit runs the product's own code.

private func samples(_ rows: UnsafePointer<Double>, _ count: Int) -> some Sequence<MotionSample> {
    (0..<count).lazy.map {
        MotionSample(time: rows[4 * $0], acceleration: SIMD3(rows[4 * $0 + 1], rows[4 * $0 + 2], rows[4 * $0 + 3]))
    }
}

@_cdecl("feature_count")
public func featureCount() -> Int { ShakeFeatures.count }

/// Writes the time and the features of each evaluation that the network would make. Returns how many numbers that made.
@_cdecl("evaluations")
public func evaluations(_ rows: UnsafePointer<Double>, _ count: Int, _ output: UnsafeMutablePointer<Float>) -> Int {
    var history = MotionHistory()
    var latest = -Double.infinity
    var next = output
    for sample in samples(rows, count) where sample.time > latest {
        guard let value = Vector(sample) else { continue }
        if sample.time - latest > ShakeDetector.longestGap { history.restart(at: sample.time, value: value) }
        latest = sample.time
        while history.advance(to: sample.time, value: value) {
            guard ShakeFeatures.isDue(history), ShakeFeatures.showsMotion(history) else { continue }
            next.pointee = Float(history.time(ofAge: 0))
            ShakeFeatures.write(history, to: next + 1)
            next += 1 + ShakeFeatures.count
        }
    }
    return next - output
}

/// Writes the nudges that a fit gives, and then when it detects and ends each shake. Returns how many numbers that
/// made.
@_cdecl("verdict")
public func verdict(
    _ rows: UnsafePointer<Double>, _ count: Int, _ output: UnsafeMutablePointer<Float>,
    _ weights: UnsafePointer<Float>, _ weightCount: Int, _ threshold: Double, _ attemptThreshold: Double
) -> Int {
    let fit = ShakeNetwork.Fit(
        weights: Array(UnsafeBufferPointer(start: weights, count: weightCount)), thresholds: [.normal: threshold],
        attemptThreshold: attemptThreshold)
    var detector = ShakeDetector(fit: fit, sensitivity: .normal)
    var nudges = 0
    var times: [Double] = []
    for sample in samples(rows, count) {
        let wasNudging = detector.nudge != nil
        if case .ended(let shake) = detector.add(sample) { times += [shake.detected, shake.end] }
        if detector.nudge != nil, !wasNudging { nudges += 1 }
    }
    if case .ended(let shake) = detector.finish() { times += [shake.detected, shake.end] }
    output.update(from: [Float(nudges)] + times.map(Float.init), count: 1 + times.count)
    return 1 + times.count
}
