import ShakeMatch

/// Where one device stands, gathered from its events, so that a page opened at any moment shows the truth.
struct Progress: Encodable {
    enum Phase: String, Encodable {
        case ready, seeking, matched, exchanged, noMatch, shakeAgain, failed
    }

    struct Prompt: Encodable {
        let peer: String
        let code: String
        var needsAnswer: Bool
    }

    struct Arrival: Encodable {
        let contact: Int
        let isNew: Bool
    }

    /// Advice on a shake that failed is of no use to whoever comes by later.
    private static let adviceSeconds = 20.0

    private(set) var phase = Phase.ready
    private(set) var isShaking = false
    private(set) var peers: [String: PeerState] = [:]
    private(set) var prompts: [Prompt] = []
    /// The latest card since the last shake, and how many have come in all.
    private(set) var arrival: Arrival?
    private(set) var arrivals = 0
    /// Whether a peer has confirmed that it holds this device's profile.
    private(set) var isDelivered = false
    private(set) var advice: String?
    private(set) var notice: String?
    private var phaseBegan = 0.0

    mutating func take(_ event: ShakeDevice.Event, at now: Double, awaitsAnswer: Bool) {
        switch event {
        case .ready: break
        case .peerFound(let peer): peers[peer] = .notShaking
        case .peerLost(let peer): peers[peer] = nil
        case .shakeBegan:
            (isShaking, isDelivered, arrival, notice) = (true, false, nil, nil)
            enter(.seeking, at: now)
        case .shakeEnded: isShaking = false
        case .state(let state, let peer):
            if peers[peer] != nil { peers[peer] = state }
            guard state == .matched || state == .sent else { return }
            prompts.removeAll { $0.peer == peer }
            if state == .sent { isDelivered = true }
            if phase != .failed, phase != .exchanged { enter(state == .sent ? .exchanged : .matched, at: now) }
        case .confirm(let code, let peer, let needsAnswer):
            prompts.removeAll { $0.peer == peer }
            prompts.append(Prompt(peer: peer, code: code, needsAnswer: needsAnswer))
        case .received(let contact, _, let isNew):
            arrival = Arrival(contact: contact.id, isNew: isNew)
            arrivals += 1
            if phase != .failed { enter(.exchanged, at: now) }
        case .noMatch(let reason):
            prompts.removeAll { !$0.needsAnswer || !awaitsAnswer }
            enter(.noMatch, at: now, advice: reason.advice)
        case .shakeAgain: enter(.shakeAgain, at: now)
        case .failed(let failure, _): enter(.failed, at: now, advice: failure.explanation)
        case .notice(let text): notice = text.safeForFiles
        }
    }

    mutating func answered(peer: String, accept: Bool) {
        for index in prompts.indices where prompts[index].peer == peer { prompts[index].needsAnswer = false }
        if !accept { prompts.removeAll { $0.peer == peer } }
    }

    /// Catches up with what raises no event: time passing, and an answer given at the terminal.
    mutating func refresh(at now: Double, awaitsAnswer: Bool, isBusy: Bool) {
        if !awaitsAnswer { for index in prompts.indices { prompts[index].needsAnswer = false } }
        if !isBusy { prompts = [] }
        let isStale = [.noMatch, .shakeAgain].contains(phase) && now - phaseBegan > Self.adviceSeconds
        if isStale || (phase == .seeking && !isBusy && !isShaking) { enter(.ready, at: now) }
        if phase == .matched, !isBusy { enter(.exchanged, at: now) }
    }

    private mutating func enter(_ next: Phase, at now: Double, advice: String? = nil) {
        (phase, phaseBegan, self.advice) = (next, now, advice)
    }
}
