// Compiled together with Sources/ShakeMotion by detector.py, so that the fit runs the product's own code.

private func samples(_ rows: UnsafePointer<Double>, _ count: Int) -> [MotionSample] {
    (0..<count).map {
        MotionSample(time: rows[4 * $0], acceleration: SIMD3(rows[4 * $0 + 1], rows[4 * $0 + 2], rows[4 * $0 + 3]))
    }
}

@_cdecl("feature_count")
public func featureCount() -> Int { ShakeFeatures.count }

/// Writes the time and the features of each moment that the model would judge. Returns how many numbers that made.
@_cdecl("features")
public func features(_ rows: UnsafePointer<Double>, _ count: Int, _ output: UnsafeMutablePointer<Double>) -> Int {
    var (history, features) = (MotionHistory(), ShakeFeatures())
    var (latest, numbers) = (-Double.infinity, [Double]())
    for sample in samples(rows, count) where sample.time > latest {
        guard let value = Vector(sample) else { continue }
        if sample.time - latest > ShakeDetector.longestGap { history.restart(at: sample.time, value: value) }
        latest = sample.time
        while history.advance(to: sample.time, value: value) {
            if features.measure(history) { numbers += [sample.time] + features.values }
        }
    }
    output.update(from: numbers, count: numbers.count)
    return numbers.count
}

/// Writes the start, detection and end of each shake that a model finds. Returns how many numbers that made.
@_cdecl("shakes")
public func shakes(
    _ rows: UnsafePointer<Double>, _ count: Int, _ output: UnsafeMutablePointer<Double>,
    _ weights: UnsafePointer<Double>, _ weightCount: Int, _ threshold: Double
) -> Int {
    let model = ShakeModel(weights: Array(UnsafeBufferPointer(start: weights, count: weightCount)))
    var detector = ShakeDetector(model: model, threshold: threshold)
    let numbers = detector.shakes(in: samples(rows, count)).flatMap { [$0.start, $0.detected, $0.end] }
    output.update(from: numbers, count: numbers.count)
    return numbers.count
}
