import ShakeMatch
import ShakeSystem

/// An event as `--json` prints it and `--on-event` gets it. Docs/commands.md lists the keys.
struct EventRecord: Encodable, Sendable {
    let event: String
    let time: Double
    let device: String?
    private var address, url, peer, state, code, colour, number, reason, advice, card: String?
    private var needsAnswer, movedTogether, new: Bool?
    private var candidates: [String]?
    private var id, devices: Int?
    private var fraction: Double?
    /// Doubly optional, so that a name that wasn't shared is `null` and not absent.
    private var userName: String??

    /// The one event that is a host's, and not a device's.
    init(guestsURL: String) {
        event = "guests"
        time = Clocks.unix.rounded(decimals: 6)
        device = nil
        url = guestsURL
    }

    /// Nil for a notice, which goes to standard error instead, and for what other events have said already.
    init?(_ timed: TimedEvent, with status: Status, device: String?) {
        time = timed.time.rounded(decimals: 6)
        self.device = device
        switch timed.event {
        case .ready(let address):
            event = "ready"
            self.address = address
        case .peerFound(let peer):
            event = "peerFound"
            self.peer = peer
        case .peerLost(let peer):
            event = "peerLost"
            self.peer = peer
        case .shakeBegan:
            event = "shakeBegan"
        case .shakeEnded:
            event = "shakeEnded"
        case .nudge(let nudge):
            event = "nudge"
            advice = nudge.rawValue
        case .state(let state, let peer):
            event = "state"
            self.peer = peer
            self.state = state.rawValue
        case .confirm(let code, let peer, let needsAnswer):
            event = "confirm"
            self.peer = peer.id
            self.code = code
            self.needsAnswer = needsAnswer
            let prompt = status.prompts.first { $0.code == code }
            card = status.gives?.name
            colour = prompt?.colour
            devices = prompt?.devices
            movedTogether = prompt?.movedTogether
        case .choose(let choice):
            event = "choose"
            number = choice.number
            candidates = choice.candidates
            reason = choice.refusal?.rawValue
        case .received(let contact, let peer, let isNew):
            event = "received"
            self.peer = peer
            id = contact.id
            userName = .some(contact.profile.userName)
            new = isNew
        case .textReceived(let contact, let peer):
            event = "textReceived"
            self.peer = peer
            id = contact.id
            userName = .some(contact.profile.userName)
        case .progress(let fraction, let peer):
            event = "progress"
            self.peer = peer
            self.fraction = fraction
        case .noMatch(let reason):
            event = "noMatch"
            self.reason = reason.rawValue
        case .failed(let failure, let peer):
            event = failure.rawValue
            self.peer = peer
        case .notice, .finished:
            return nil
        }
    }
}
