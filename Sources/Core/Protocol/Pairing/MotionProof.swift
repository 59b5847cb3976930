import ShakeMotion

/// Our side of comparing motion with one peer: commit, wait until nobody can commit any more, then reveal.
struct MotionProof {
    enum Verdict {
        case together, apart
        /// The peer's commitment or its motion came too late to count.
        case late
        /// The peer made no commitment.
        case unheard
    }

    /// `lag` is the other end's start minus the committer's, as the committer heard it.
    private struct Commit {
        let hash: [UInt8]
        let lag: Double
    }

    private var own: (commit: Commit, salt: [UInt8])?
    /// The peer's, if it came in time.
    private var commit: Commit?
    private var hasLateCommit = false
    private var revealed: MotionTrace?
    private(set) var verdict: Verdict?

    mutating func noteCommit(hash: [UInt8], lag: Double, sinceStart: Double) {
        guard commit == nil else { return }
        if sinceStart < Timing.commitsClose { commit = Commit(hash: hash, lag: lag) } else { hasLateCommit = true }
    }

    mutating func noteReveal(_ trace: MotionTrace, salt: [UInt8], _ binding: Binding, _ commitments: Commitments)
        throws(WireError)
    {
        // A commitment that came late is no mistake, but what it reveals counts for nothing.
        guard let commit, revealed == nil else { return }
        guard commit.hash == commitments.motion(trace, salt: salt, binding) else {
            throw WireError("revealed a motion that it hadn't committed to")
        }
        revealed = trace
    }

    /// What the peer should have heard by now, given how much later than ours its start seems.
    mutating func messages(
        for shake: OwnShake, lag: Double, _ binding: Binding, mayReveal: Bool, _ context: inout Context
    ) -> [Frame.Body] {
        guard let trace = shake.trace else { return [] }
        if own == nil, context.now < shake.start + Timing.reveal {
            let salt = context.commitments.randomToken()
            own = (Commit(hash: context.commitments.motion(trace, salt: salt, binding), lag: lag), salt)
        }
        guard let own else { return [] }
        let isDue = context.reached(shake.start + Timing.reveal) && mayReveal && offset != nil
        return [.commit(hash: own.commit.hash, lag: own.commit.lag)] + (isDue ? [.reveal(trace, salt: own.salt)] : [])
    }

    mutating func judge(_ shake: OwnShake, peerRevealsAtOnce: Bool, _ context: inout Context) {
        guard verdict == nil, context.reached(shake.start + Timing.reveal) else { return }
        guard let trace = shake.trace else {
            verdict = .apart
            return
        }
        if own == nil || commit == nil {
            verdict = hasLateCommit ? .late : .unheard
        } else if let offset, let revealed {
            verdict = MotionComparison(trace, revealed, offset: offset).together ? .together : .apart
        } else if offset == nil {
            verdict = .apart
        } else if peerRevealsAtOnce, context.reached(shake.start + Timing.revealsClose) {
            verdict = .late
        }
    }

    /// The peer's start minus ours, if that is near enough for one hand. Each lag is too large by the delay one way,
    /// which cancels in the difference.
    private var offset: Double? {
        guard let own, let commit else { return nil }
        let offset = (own.commit.lag - commit.lag) / 2
        return abs(offset) <= Timing.togetherStart ? offset : nil
    }
}
