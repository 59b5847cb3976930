import ShakeMotion

/// Joins detected shakes and button presses into one series of gestures, and remembers the last seconds of motion.
struct GestureTracker {
    enum Change: Equatable {
        case began(start: Double, pressed: Bool)
        case ended
    }

    /// Longer than any stretch that the matcher or the page asks for.
    static let memorySeconds = 10.0
    static let memorySamples = 12_000

    private var detector: ShakeDetector
    private var isPressed = false
    private var history: [MotionSample] = []

    init(sensitivity: Sensitivity) {
        detector = ShakeDetector(sensitivity: sensitivity)
    }

    var isShaking: Bool { isPressed || detector.isShaking }

    /// What to say of motion that is nearly a shake. While one is expected, any deliberate motion may be a try.
    func nudge(isShakeExpected: Bool) -> Nudge? {
        isShakeExpected ? detector.eagerNudge : detector.nudge
    }

    /// With `adapts`, a gentler shake counts while one is expected.
    mutating func expectShake(during span: ClosedRange<Double>?, adapts: Bool) {
        detector.expectedShake = span
        detector.adapts = adapts
    }

    mutating func add(_ sample: MotionSample) -> Change? {
        // Forgetting half at a time keeps the cost per sample constant.
        if let oldest = history.first,
            sample.time - oldest.time > 2 * Self.memorySeconds || history.count >= 2 * Self.memorySamples
        {
            history = Array(history.suffix(Self.memorySamples).drop { $0.time < sample.time - Self.memorySeconds })
        }
        history.append(sample)
        return change(for: detector.add(sample))
    }

    /// The samples have stopped, for now or for good.
    mutating func pause() -> Change? {
        change(for: detector.finish())
    }

    mutating func press(at now: Double) -> Change? {
        defer { isPressed = true }
        return isShaking ? nil : .began(start: now, pressed: true)
    }

    mutating func release() -> Change? {
        defer { isPressed = false }
        return isPressed && !detector.isShaking ? .ended : nil
    }

    func samples(from start: Double, to end: Double) -> [MotionSample] {
        history.filter { $0.time >= start && $0.time <= end }
    }

    private func change(for event: ShakeEvent?) -> Change? {
        guard let event, !isPressed else { return nil }
        switch event {
        case .began(let start, _): return .began(start: start, pressed: false)
        case .ended: return .ended
        }
    }
}
