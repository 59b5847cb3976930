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

    private struct Commit {
        var hash: [UInt8]
        var lag: Double
    }

    /// The peer's commitments that came in time, by link.
    private var commits: [Int: Commit] = [:]
    private var hasLateCommit = false
    /// Ours, once we have committed.
    private var own: (salt: [UInt8], lag: Double)?
    private var revealed: (trace: MotionTrace, lag: Double)?
    private(set) var verdict: Verdict?

    mutating func noteCommit(hash: [UInt8], lag: Double, on link: Int, sinceStart: Double) {
        if sinceStart >= Timing.commitsClose {
            hasLateCommit = true
        } else if commits[link] == nil {
            commits[link] = Commit(hash: hash, lag: lag)
        }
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
            let own = own ?? (salt: context.commitments.randomToken(), lag: lag)
            self.own = own
            let hash = context.commitments.motion(
                trace, salt: own.salt, linkSecret: link.secret, byDialer: link.isDialer)
            context.wake(at: shake.start + Timing.reveal)
            return [.commit(hash: hash, lag: own.lag)]
        }
        guard let own, context.reached(shake.start + Timing.reveal), hasCandidate else { return [] }
        return [.reveal(trace, salt: own.salt)]
    }

    mutating func judge(_ shake: OwnShake, _ context: inout Context) {
        guard verdict == nil, context.reached(shake.start + Timing.reveal) else { return }
        verdict = weigh(shake, &context)
    }

    /// Nil while the peer's motion may still come.
    private func weigh(_ shake: OwnShake, _ context: inout Context) -> Verdict? {
        guard let trace = shake.trace else { return .apart }
        guard own != nil, !commits.isEmpty else { return hasLateCommit ? .late : .unheard }
        guard hasCandidate else { return .apart }
        guard let revealed else { return context.reached(shake.start + Timing.revealsClose) ? .late : nil }
        let offset = offset(theirLag: revealed.lag)
        let isOne =
            abs(offset) <= Timing.togetherStart && MotionComparison(trace, revealed.trace, offset: offset).together
        return isOne ? .together : .apart
    }

    /// Whether the peer committed in time, and started near enough to be shown our motion.
    private var hasCandidate: Bool {
        commits.values.contains { abs(offset(theirLag: $0.lag)) <= Timing.togetherStart }
    }

    /// The peer's start minus ours. Each lag is too large by the delay one way, which cancels in the difference.
    private func offset(theirLag: Double) -> Double {
        ((own?.lag ?? 0) - theirLag) / 2
    }
}
