import ShakeMotion

/// One shake of this device, and the hints that tell of it.
struct OwnShake {
    private static let answerLimit = 64

    let id: String
    let start: Double
    let pressed: Bool
    /// The motion to compare, read only if some peer started close enough.
    var trace: MotionTrace?
    private(set) var end: Double?
    private var hasAskedForMotion = false
    private var nextHint: Double?
    private var nextRenewal: Double?
    private var hints = 0
    private var answers = 0

    init(id: String, start: Double, pressed: Bool) {
        self.id = id
        self.start = start
        self.pressed = pressed
        nextHint = start
        nextRenewal = start
    }

    func span(at now: Double) -> Span {
        Span(start: start, end: end ?? now)
    }

    func claim(_ context: Context) -> ShakeClaim {
        ShakeClaim(
            id: id, age: context.now - start, duration: end.map { $0 - start }, mode: context.settings.mode,
            pressed: pressed)
    }

    func isNear(_ other: Sighting) -> Bool {
        abs(other.span.start - start) <= Timing.nearStart
    }

    /// Whether the two could have been moved as one, going by their starts.
    func isClose(to other: Sighting) -> Bool {
        !pressed && !other.pressed && abs(other.span.start - start) <= Timing.togetherStart + Timing.startSlack
    }

    mutating func stop(at now: Double, announcing: Bool) {
        guard end == nil else { return }
        end = now
        if announcing { restartHints(at: now) }
    }

    mutating func resume(at now: Double) {
        end = nil
        nextRenewal = now
        restartHints(at: now)
    }

    private mutating func restartHints(at now: Double) {
        nextHint = now
        hints = 0
    }

    /// Repeats the hint ever more slowly. Through a broker, which loses little and charges the whole room, only once.
    mutating func announce(in neighbourhood: Neighbourhood, isUndecided: Bool, _ context: inout Context) {
        guard let due = nextHint, context.reached(due) else { return }
        context.effects.append(.announce(Hint(claim(context)), to: nil))
        hints += 1
        let isWanted = (end == nil || isUndecided) && context.now - start <= Timing.longestShake
        let longestGap = neighbourhood.size == .crowd ? 1 : 0.4
        let gap = neighbourhood.isComplete ? min(0.05 * Double(1 << min(hints, 5)), longestGap) : 0.4
        nextHint = hints < 2 || (isWanted && neighbourhood.isComplete) ? context.now + gap : nil
        if let nextHint { context.wake(at: nextHint) }
    }

    /// Keeps a radio's hint fresh for as long as a partner or a rival may be listening for it.
    mutating func renewOnAir(_ context: inout Context) {
        guard context.settings.hasRadio, let due = nextRenewal, context.reached(due) else { return }
        let last = min(end ?? .infinity, start + Timing.longestShake) + Timing.lateJoin + context.settings.hintDelay
        guard context.now < last else { return leaveTheAir() }
        context.effects.append(.announce(Hint(claim(context), isCompact: true), to: nil))
        nextRenewal = context.now + Timing.renewal
        context.wake(at: context.now + Timing.renewal)
    }

    mutating func leaveTheAir() {
        nextRenewal = nil
    }

    /// Answers a new shaker directly, which makes up for a lost hint and gets through a one-way firewall.
    mutating func answer(_ peer: String, _ context: inout Context) {
        guard answers < Self.answerLimit else { return }
        answers += 1
        context.effects.append(.announce(Hint(claim(context)), to: peer))
    }

    /// Asks for the shake's own seconds of motion, once they have passed.
    mutating func askForMotion(_ context: inout Context) {
        guard !hasAskedForMotion, context.reached(start + Timing.motionWindow) else { return }
        hasAskedForMotion = true
        // The sample before the start is needed to work out the value at the start.
        context.effects.append(.readMotion(from: start - 0.2, to: context.now))
    }

    mutating func noteMotion(_ samples: [MotionSample]) {
        guard hasAskedForMotion, trace == nil else { return }
        let duration = min(Timing.motionWindow, (end ?? .infinity) - start)
        trace = MotionTrace(samples: samples, from: start, duration: duration)
    }
}
