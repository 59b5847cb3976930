extension OwnShake {
    private static let turns = 5

    /// When to tell the user to shake again, given the others' recent shakes.
    ///
    /// Two devices alone in a quiet room share a random wait. In a busy one no device can know its partner, and a wait
    /// shared with a stranger would bring the two together again, which is just what the two-shake rule takes for
    /// proof. So shakes that collided take turns, and two people go by whichever of their devices comes first.
    func cueTime(among others: [Sighting], _ context: Context) -> Double {
        let earliest = context.now + 0.5
        if let other = others.last, isNear(other), others.allSatisfy({ $0.name.peer == other.name.peer }) {
            let fraction = context.commitments.sharedFraction([id, other.name.shake])
            return max(earliest, max(start, other.span.start) + Timing.firstCue + fraction * Timing.turn)
        }
        return max(earliest, start + Timing.firstCue) + Double(place(among: others) % Self.turns) * Timing.turn
    }

    /// How many shakes come before this one in an unbroken chain of near starts. Every device in the chain hears the
    /// same starts, so neighbours in it get different places.
    private func place(among others: [Sighting]) -> Int {
        let earlier = others.filter { other in
            let lead = start - other.span.start
            return abs(lead) < Timing.sameStart ? other.name.shake < id : lead > 0
        }
        let starts = [start] + earlier.map(\.span.start).sorted(by: >)
        return earlier.indices.first { starts[$0] - starts[$0 + 1] > Timing.nearStart } ?? earlier.count
    }
}
