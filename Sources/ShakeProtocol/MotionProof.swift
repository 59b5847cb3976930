import ShakeMotion

/// Our side of comparing motion with one peer: commit, wait until nobody can commit any more, then reveal.
struct MotionProof {
    private struct Commit {
        var hash: [UInt8]
        var lag: Double
    }

    /// The peer's commitments that came in time, by link.
    private var commits: [Int: Commit] = [:]
    private var salt: [UInt8]?
    private var ownLag = 0.0
    private var revealed: (trace: MotionTrace, lag: Double)?
    /// Nil until it is known whether the two moved as one.
    private(set) var isTogether: Bool?

    mutating func noteCommit(hash: [UInt8], lag: Double, on link: Int, sinceStart: Double) {
        guard sinceStart < Timing.commitsClose, commits[link] == nil else { return }
        commits[link] = Commit(hash: hash, lag: lag)
    }

    mutating func noteReveal(
        _ trace: MotionTrace, salt: [UInt8], on link: LinkInfo, _ commitments: Commitments
    ) throws(WireError) {
        // A commitment that came late is no mistake, but what it reveals counts for nothing.
        guard let commit = commits[link.id], revealed == nil else { return }
        guard commit.hash == commitments.motion(trace, salt: salt, linkSecret: link.secret, byDialer: !link.isDialer)
        else { throw WireError("revealed a motion that it hadn't committed to") }
        revealed = (trace, commit.lag)
    }

    /// What is due on a link, given how much later than ours the peer's start seems.
    mutating func messages(
        for shake: OwnShake, lag: Double, on link: LinkInfo, committed: Bool, _ context: inout Context
    ) -> [Frame.Body] {
        guard let trace = shake.trace else { return [] }
        if !committed {
            guard context.now < shake.start + Timing.reveal else { return [] }
            if salt == nil { (salt, ownLag) = (context.commitments.randomToken(), lag) }
            let hash = context.commitments.motion(
                trace, salt: salt ?? [], linkSecret: link.secret, byDialer: link.isDialer)
            context.wake(at: shake.start + Timing.reveal)
            return [.commit(hash: hash, lag: ownLag)]
        }
        guard let salt, context.reached(shake.start + Timing.reveal), hasCandidate else { return [] }
        return [.reveal(trace, salt: salt)]
    }

    mutating func judge(_ shake: OwnShake, _ context: inout Context) {
        guard isTogether == nil, context.reached(shake.start + Timing.reveal) else { return }
        guard let trace = shake.trace, salt != nil, hasCandidate else {
            isTogether = false
            return
        }
        if let revealed {
            let offset = offset(theirLag: revealed.lag)
            isTogether =
                abs(offset) <= Timing.togetherStart
                && MotionComparison(trace, revealed.trace, offset: offset).together
        } else if context.reached(shake.start + Timing.revealsClose) {
            isTogether = false
        }
    }

    /// Whether the peer committed in time, and started near enough to be shown our motion.
    private var hasCandidate: Bool {
        commits.values.contains { abs(offset(theirLag: $0.lag)) <= Timing.togetherStart }
    }

    /// The peer's start minus ours. Each lag is too large by the delay one way, which cancels in the difference.
    private func offset(theirLag: Double) -> Double {
        (ownLag - theirLag) / 2
    }
}
