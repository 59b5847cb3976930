import Glibc

/// Where a recording with no shake came nearest to one, and what it lacked there.
package struct NearMiss: Equatable, Sendable {
    package enum Reason: String, Codable, Sendable {
        case tooWeak, tooBrief, tooSlow, likeWalking
    }

    package let time: Double
    package let reason: Reason

    package init(time: Double, reason: Reason) {
        self.time = time
        self.reason = reason
    }
}

/// Follows a detector's evaluations, and keeps the bout of motion that scored highest.
package struct NearMissFinder: Sendable {
    private var current: Bout?
    private var best: Bout?

    package init() {}

    package mutating func add(_ evaluation: Evaluation) {
        if let last = current?.last, abs(evaluation.time - last) > 2 * Evaluation.interval {
            best = nearestBout
            current = nil
        }
        if current == nil { current = Bout(nearest: evaluation, last: evaluation.time) }
        current?.add(evaluation)
    }

    /// Nil if nothing moved enough for an evaluation.
    package var nearest: NearMiss? { nearestBout.map { NearMiss(time: $0.nearest.time, reason: $0.reason) } }

    private var nearestBout: Bout? { [best, current].compactMap(\.self).max { $0.nearest.margin < $1.nearest.margin } }
}

/// Motion without a pause. These rules only explain a verdict; the network reaches it.
private struct Bout {
    /// In g, seconds, and strokes there and back a second.
    private static let firm = 0.75
    private static let brief = 0.85
    private static let lasting = 2.0
    private static let slow = 2.2
    private static let slowestSteps = 1.4

    var nearest: Evaluation
    var last: Double
    var strongest = 0.0
    var largestChange = 0.0
    /// Sums over its evaluations.
    var change = 0.0
    var energy = 0.0
    var verticalEnergy = 0.0

    mutating func add(_ evaluation: Evaluation) {
        if evaluation.margin > nearest.margin { nearest = evaluation }
        last = evaluation.time
        strongest = max(strongest, evaluation.strength)
        largestChange = max(largestChange, evaluation.change)
        change += evaluation.change
        energy += evaluation.energy
        verticalEnergy += evaluation.verticalEnergy
    }

    /// How long it would have lasted at its strongest, so that a faint tail counts for little.
    private var seconds: Double { change / largestChange * Evaluation.interval }

    /// That of the wave which changes as much from frame to frame.
    private var tempo: Double { asin(min(1, (change / energy).squareRoot() / 2)) / (.pi * MotionHistory.interval) }

    var reason: NearMiss.Reason {
        let isUpAndDown = verticalEnergy > 0.4 * energy
        if seconds >= Self.lasting, isUpAndDown, tempo >= Self.slowestSteps, !nearest.isAttempt { return .likeWalking }
        if strongest < Self.firm { return .tooWeak }
        if seconds < Self.brief { return .tooBrief }
        if tempo < Self.slow { return .tooSlow }
        if nearest.isAttempt { return .tooWeak }
        return seconds < Self.lasting ? .tooBrief : .likeWalking
    }
}
