/// Lets replays that were started by hand agree on one moment for their first shakes. It has no socket and no clock.
///
/// A replay that is ready calls out. Whoever hears that while ready itself proposes a moment, and the proposal from the
/// lowest id wins. One that is still playing says so, and is waited for. If peers are near but none of them replays,
/// the replay starts alone. A recording with no shake is nobody's partner: it says nothing, and starts with any peer.
package struct Rendezvous {
    package struct Hint: Codable, Equatable {
        enum Phase: String, Codable { case ready, starting, playing }

        var version = 1
        var type = "replay"
        let phase: Phase
        /// Seconds from the start of the sender's recording to its first shake.
        var lead: Double?
        /// With `starting`: seconds from now to that shake.
        var shakeIn: Double?
    }

    package enum Event {
        case ready, woke
        /// The recording is over, and won't be played again for now.
        case retired
        case peerFound(String)
        case peerLost(String)
        case heard(Hint, from: String)
    }

    package enum Effect: Equatable {
        case announce(Hint, to: String?)
        case wake(at: Double)
        /// Play so that the recording's first sample falls on this moment. A later one replaces it.
        case play(from: Double)
    }

    private enum State {
        case retired
        case ready(since: Double)
        case playing(shakeAt: Double, proposer: String)
    }

    /// Time for a proposal to arrive before the playing starts.
    static let notice = 0.4
    /// How long a peer that says nothing about replaying is given before it is taken for a live device.
    static let patience = 6.0
    /// First shakes this close together are taken to be on one clock, as when two devices were held together.
    static let sameClock = 0.3
    static let longestLead = 3600.0

    private let id: String
    private let lead: Double
    private let hasShake: Bool
    private var state = State.retired
    private var peers: Set<String> = []
    private var quietSince = -Double.infinity

    /// `lead` is the time from the recording's start to its first shake, if it has one.
    package init(id: String, lead: Double?) {
        self.id = id
        self.lead = min(lead ?? 0, Self.longestLead)
        hasShake = lead != nil
    }

    /// How long before a common moment to start a recording, given its own lead and that of the one that it follows.
    package static func lead(_ own: Double, beside other: Double) -> Double {
        abs(other - own) < sameClock ? other : own
    }

    package mutating func handle(_ event: Event, at now: Double) -> [Effect] {
        switch event {
        case .ready:
            state = .ready(since: now)
            quietSince = now
            return call(at: now)
        case .retired:
            state = .retired
            return []
        case .woke:
            return call(at: now)
        case .peerFound(let peer):
            if peers.isEmpty { quietSince = now }
            peers.insert(peer)
            guard case .ready = state else { return [] }
            guard hasShake else { return playAlone(at: now) }
            return [.announce(Hint(phase: .ready, lead: lead), to: peer), .wake(at: now + 0.25)]
        case .peerLost(let peer):
            peers.remove(peer)
            return []
        case .heard(let hint, let peer):
            let times = [hint.lead, hint.shakeIn].compactMap { $0 }
            guard hint.type == "replay", times.allSatisfy((0...Self.longestLead + 1).contains) else { return [] }
            quietSince = now
            return hasShake ? hear(hint, from: peer, at: now) : playAlone(at: now)
        }
    }

    private mutating func call(at now: Double) -> [Effect] {
        guard case .ready(let since) = state else { return [] }
        if !peers.isEmpty, !hasShake || now - quietSince >= Self.patience { return playAlone(at: now) }
        guard hasShake else { return [] }
        // A call to everyone costs a broker's whole room a message, and newcomers call for themselves anyway.
        let pause = peers.isEmpty ? min(1 + (now - since) / 4, 10) : 0.25
        return [.announce(Hint(phase: .ready, lead: lead), to: nil), .wake(at: now + pause)]
    }

    private mutating func playAlone(at now: Double) -> [Effect] {
        guard case .ready = state else { return [] }
        state = .playing(shakeAt: now + lead, proposer: id)
        return [.play(from: now)]
    }

    private mutating func hear(_ hint: Hint, from peer: String, at now: Double) -> [Effect] {
        switch (state, hint.phase) {
        case (.ready, .ready):
            let shakeAt = now + Self.notice + max(lead, hint.lead ?? 0)
            state = .playing(shakeAt: shakeAt, proposer: id)
            return [
                .announce(Hint(phase: .starting, lead: lead, shakeIn: shakeAt - now), to: peer),
                .play(from: shakeAt - lead),
            ]
        case (.ready, .starting):
            return follow(hint, from: peer, at: now)
        case (.playing(let shakeAt, let proposer), .starting) where peer < proposer && now < shakeAt - lead:
            return follow(hint, from: peer, at: now)
        case (.playing(let shakeAt, _), .ready):
            let answer =
                now < shakeAt ? Hint(phase: .starting, lead: lead, shakeIn: shakeAt - now) : Hint(phase: .playing)
            return [.announce(answer, to: peer)]
        default:
            return []
        }
    }

    private mutating func follow(_ proposal: Hint, from peer: String, at now: Double) -> [Effect] {
        guard let shakeIn = proposal.shakeIn, let theirs = proposal.lead else { return [] }
        let start = now + shakeIn - Self.lead(lead, beside: theirs)
        state = .playing(shakeAt: start + lead, proposer: peer)
        return [.play(from: start)]
    }
}
