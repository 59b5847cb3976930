/// What to tell somebody whose motion is nearly a shake.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum Nudge: String, Codable, Sendable {
    /// It is too gentle.
    case harder
    /// It is firm enough, but has not lasted.
    case keepGoing
    /// It is firm enough, but too slow.
    case faster
}

/// Turns the moments at which somebody seems to be trying into a nudge that is steady enough to read, and that ends.
struct NudgeTracker: Sendable {
    private enum State {
        case idle
        case following(since: Double)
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
    /// Motion that has been faint for this many seconds is over. The strokes of a slow swing are closer.
    private static let longestLull = 0.55
    /// Above this background the motion is part of an activity, such as a jog.
    private static let calm = 0.35

    private var state = State.idle
    private var lastAttempt = -Double.infinity
    /// The motion that is followed, or that may yet turn out to be a try.
    private var bout: Bout?
    private(set) var nudge: Nudge?

    mutating func note(_ evaluation: Evaluation, isAttempt: Bool) {
        if bout == nil { bout = Bout(evaluation) } else { bout?.add(evaluation) }
        guard isAttempt else { return }
        lastAttempt = evaluation.time
        guard case .idle = state else { return }
        state = evaluation.background < Self.calm ? .following(since: evaluation.time) : .spent
    }

    mutating func noteShake(at time: Double) {
        lastAttempt = time
        state = .spent
        bout = nil
        nudge = nil
    }

    mutating func advance(to time: Double) {
        if time - lastAttempt > Self.holdTime { state = .idle }
        if case .following(let since) = state, time - since > Self.longestNudge { state = .spent }
        nudge = nil
        guard case .following(let since) = state else {
            if let last = bout?.last, time - last > Self.longestLull { bout = nil }
            return
        }
        guard time - since >= Self.nudgeDelay, let bout else { return }
        nudge =
            switch bout.lack(isOver: time - bout.lastStrong > Self.longestLull) {
            case .tooWeak: .harder
            case .tooSlow: .faster
            case .tooBrief: lastAttempt - since < Self.longestKeepGoing ? .keepGoing : nil
            case .likeWalking, .irregular: nil
            }
    }
}
