/// What every part of the matcher needs while it handles one event, and where its effects collect.
struct Context {
    let settings: MatchSettings
    let commitments: Commitments
    /// What a yes gives, unless it names something else.
    var disclosure: Disclosure
    var surroundings = Surroundings()
    var storeRequests = 0
    var now = 0.0
    /// How much longer to wait for a peer, because other exchanges are under way.
    var slack = 0.0
    /// When a frame last came on any link.
    var lastHeard = -Double.infinity
    var effects: [Matcher.Effect] = []
    /// The earliest time still awaited, of those asked about during this event.
    var nextWake = Double.infinity

    func seconds(of wait: Wait) -> Double {
        wait.seconds(in: surroundings, slack: slack)
    }

    /// Whether that time has come. If not, the matcher will be woken then, so no deadline can be forgotten.
    mutating func reached(_ time: Double) -> Bool {
        if now < time { nextWake = min(nextWake, time) }
        return now >= time
    }

    mutating func hasWaited(for wait: Wait, since start: Double) -> Bool {
        reached(start + seconds(of: wait))
    }

    mutating func wake(at time: Double) {
        nextWake = min(nextWake, max(now, time))
    }

    mutating func report(_ report: Matcher.Report) {
        effects.append(.report(report))
    }

    mutating func send(_ frame: Frame, on link: Int) {
        effects.append(.send(frame, link: link))
    }
}
