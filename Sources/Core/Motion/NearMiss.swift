/// Where a recording with no shake came nearest to one, and what it lacked there.
package struct NearMiss: Equatable, Sendable {
    package enum Reason: String, Codable, Sendable {
        case tooWeak, tooBrief, tooSlow, likeWalking
        /// Firm, quick and long enough, but not steadily to and fro.
        case irregular
    }

    package let time: Double
    package let reason: Reason

    package init(time: Double, reason: Reason) {
        self.time = time
        self.reason = reason
    }

    /// For motion that never changed enough to be evaluated. A machine's vibration or a steady turn may still be hard.
    package init(faintMotionPeakingAt peak: Double, time: Double) {
        self.init(time: time, reason: peak < Bout.hardPeak ? .tooWeak : .irregular)
    }
}

/// Follows a detector's evaluations, and keeps the bout of motion that scored highest.
package struct NearMissFinder: Sendable {
    private var current: Bout?
    private var best: Bout?

    package init() {}

    package mutating func add(_ evaluation: Evaluation) {
        if let last = current?.last, abs(evaluation.time - last) > ShakeDetector.longestPause {
            best = nearestBout
            current = nil
        }
        if current == nil { current = Bout(evaluation) } else { current?.add(evaluation) }
    }

    /// Nil if nothing moved enough for an evaluation.
    package var nearest: NearMiss? {
        nearestBout.map { NearMiss(time: $0.nearest.time, reason: $0.lack(isOver: true)) }
    }

    private var nearestBout: Bout? { [best, current].compactMap(\.self).max { $0.nearest.margin < $1.nearest.margin } }
}
