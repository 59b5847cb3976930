/// What to tell somebody whose motion is nearly a shake.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum Nudge: String, Codable, Sendable {
    /// It is too gentle.
    case harder
    /// It is firm enough, but has not lasted.
    case keepGoing
}

/// Turns the moments at which somebody seems to be trying into a nudge that is steady enough to read, and that ends.
struct NudgeTracker: Sendable {
    private enum State {
        case idle
        case following(since: Double, strongest: Double)
        /// The motion goes on, but is a shake or has been nudged for long enough.
        case spent
    }

    /// Most shakes are found within this many seconds, and need no nudge.
    private static let nudgeDelay = 0.6
    /// Seconds for which a nudge outlasts the motion.
    private static let holdTime = 1.5
    private static let longestNudge = 6.0
    /// Firm motion that is still no shake after this many seconds won't become one by going on.
    private static let longestKeepGoing = 2.5
    /// In g.
    private static let firm = 1.1
    /// Above this background the motion is part of an activity, such as a jog.
    private static let calm = 0.35

    private var state = State.idle
    private var lastAttempt = -Double.infinity
    private(set) var nudge: Nudge?

    mutating func noteAttempt(_ evaluation: Evaluation) {
        lastAttempt = evaluation.time
        switch state {
        case .idle:
            state =
                evaluation.background < Self.calm
                ? .following(since: evaluation.time, strongest: evaluation.strength) : .spent
        case .following(let since, let strongest):
            state = .following(since: since, strongest: max(strongest, evaluation.strength))
        case .spent:
            break
        }
    }

    mutating func noteShake(at time: Double) {
        lastAttempt = time
        state = .spent
        nudge = nil
    }

    mutating func advance(to time: Double) {
        if time - lastAttempt > Self.holdTime { state = .idle }
        if case .following(let since, _) = state, time - since > Self.longestNudge { state = .spent }
        guard case .following(let since, let strongest) = state, time - since >= Self.nudgeDelay else {
            nudge = nil
            return
        }
        nudge = strongest >= Self.firm && lastAttempt - since < Self.longestKeepGoing ? .keepGoing : .harder
    }
}
