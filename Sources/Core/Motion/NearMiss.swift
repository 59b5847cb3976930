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

/// Follows a detector's looks, and keeps the bout of motion that scored highest.
package struct NearMissFinder: Sendable {
    private var current: Bout?
    private var best: Bout?

    package init() {}

    package mutating func add(_ look: Look) {
        if let last = current?.last, abs(look.time - last) > 2 * Look.interval {
            best = nearestBout
            current = nil
        }
        if current == nil { current = Bout(nearest: look, last: look.time) }
        current?.add(look)
    }

    /// Nil if nothing moved enough for a look.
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

    var nearest: Look
    var last: Double
    var strongest = 0.0
    var largestChange = 0.0
    /// Sums over its looks.
    var change = 0.0
    var energy = 0.0
    var verticalEnergy = 0.0

    mutating func add(_ look: Look) {
        if look.margin > nearest.margin { nearest = look }
        last = look.time
        strongest = max(strongest, look.strength)
        largestChange = max(largestChange, look.change)
        change += look.change
        energy += look.energy
        verticalEnergy += look.verticalEnergy
    }

    /// How long it would have lasted at its strongest, so that a faint tail counts for little.
    private var seconds: Double { change / largestChange * Look.interval }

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
