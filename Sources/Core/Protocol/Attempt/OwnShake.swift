import ShakeMotion

/// A shake of this device, as its peers are to hear of it.
package struct Announcement: Equatable, Sendable {
    let number: Int
    let start: Double
    var end: Double?
    let mode: MatchMode
    let pressed: Bool

    /// A hint tells the shake's age, so each one is made as it is sent.
    package func hint(at now: Double) -> Hint { .shake(claim(at: now)) }

    func claim(at now: Double) -> ShakeClaim {
        ShakeClaim(number: number, age: now - start, duration: end.map { $0 - start }, mode: mode, pressed: pressed)
    }
}

/// One shake of this device, and the hints that tell of it.
struct OwnShake {
    /// In a crowd, the others' own announcements have to do.
    private static let answerLimit = 8

    /// The motion to compare, read only if some peer started close enough.
    private(set) var trace: MotionTrace?
    private(set) var announcement: Announcement
    private var hasAskedForMotion = false
    private var answers = 0

    init(number: Int, start: Double, mode: MatchMode, pressed: Bool) {
        announcement = Announcement(number: number, start: start, mode: mode, pressed: pressed)
    }

    var number: Int { announcement.number }
    var start: Double { announcement.start }
    var end: Double? {
        get { announcement.end }
        set { announcement.end = newValue }
    }

    func claim(at now: Double) -> ShakeClaim { announcement.claim(at: now) }

    func overlaps(_ other: Sighting) -> Bool {
        start <= other.span.end && other.span.start <= end ?? .infinity
    }

    /// Whether the two could have been moved as one, going by their starts.
    func isClose(to other: Sighting) -> Bool {
        hasMotion(like: other) && abs(other.span.start - start) <= Timing.togetherStart + Timing.startSlack
    }

    /// The same, if the network were slow.
    func mayBeDelayed(_ other: Sighting) -> Bool {
        hasMotion(like: other) && (0...Timing.slowStart).contains(other.span.start - start)
    }

    private func hasMotion(like other: Sighting) -> Bool { !announcement.pressed && !other.pressed }

    /// Answers a new shaker directly, which makes up for a lost hint and gets through a one-way firewall.
    mutating func answer(_ peer: String, _ context: inout Context) {
        guard answers < Self.answerLimit else { return }
        answers += 1
        context.effects.append(.tell(announcement.hint(at: context.now), to: peer))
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
