/// The shakes that overlap one of ours. It keeps only as many as a decision needs, so a crowd's hints cost little.
struct Candidates {
    /// Those that timing suggests as the partner, or in `group` mode as a member. Each peer's latest shake counts.
    private(set) var rivals: [Sighting] = []
    /// Those that started close enough to have moved with us, where either of the two is in `together` mode.
    private(set) var close: [Sighting] = []
    /// Whether some overlapping shake could have matched by motion alone.
    private(set) var includeOneThatNeedsMotion = false

    private let mode: MatchMode
    private let asks: Bool

    init(_ settings: MatchSettings) {
        mode = settings.mode
        asks = settings.asks
    }

    var areTooManyToCompare: Bool { close.count > Attempt.motionLimit }

    /// Returns whether that changes the candidates.
    mutating func consider(_ other: Sighting, beside shake: OwnShake) -> Bool {
        guard other.isEligible, shake.overlaps(other), other.mode.meets(mode) else { return false }
        var isNews = false
        if mode == .together || other.mode == .together {
            includeOneThatNeedsMotion = true
            if shake.isClose(to: other) { isNews = Self.add(other, to: &close, limit: Attempt.motionLimit + 1) }
        }
        // A person can't pick a device that matches only by motion, but it does make a standing yes unsure.
        guard mode != .pair || other.mode == .pair || !asks else { return isNews }
        let limit = mode == .group ? Attempt.pairingLimit : 2 * Choice.listLimit + Attempt.codeLimit
        return Self.add(other, to: &rivals, limit: limit) || isNews
    }

    private static func add(_ other: Sighting, to list: inout [Sighting], limit: Int) -> Bool {
        guard list.count < limit else { return false }
        guard let index = list.firstIndex(where: { $0.name.peer == other.name.peer }) else {
            list.append(other)
            return true
        }
        defer { list[index] = other }
        return list[index].name != other.name
    }
}
