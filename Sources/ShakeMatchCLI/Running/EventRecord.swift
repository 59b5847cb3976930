import ShakeMatch

/// An event as `--json` prints it and `--on-event` gets it. Docs/commands.md lists the keys.
struct EventRecord: Encodable, Sendable {
    let event: String
    let time: Double
    let device: String?
    private var address, peer, state, code, reason: String?
    private var needsAnswer, new: Bool?
    private var id: Int?
    /// Doubly optional, so that a name that wasn't shared is `null` and not absent.
    private var userName: String??

    /// Nil for a notice, which goes to standard error instead.
    init?(_ timed: TimedEvent, device: String?) {
        time = timed.time.rounded(decimals: 6)
        self.device = device
        switch timed.event {
        case .ready(let address):
            (event, self.address) = ("ready", address)
        case .peerFound(let peer):
            (event, self.peer) = ("peerFound", peer)
        case .peerLost(let peer):
            (event, self.peer) = ("peerLost", peer)
        case .shakeBegan:
            event = "shakeBegan"
        case .shakeEnded:
            event = "shakeEnded"
        case .state(let state, let peer):
            (event, self.peer, self.state) = ("state", peer, state.rawValue)
        case .confirm(let code, let peer, let needsAnswer):
            (event, self.peer, self.code, self.needsAnswer) = ("confirm", peer, code, needsAnswer)
        case .received(let contact, let peer, let isNew):
            (event, self.peer, id, userName, new) = (
                "received", peer, contact.id, .some(contact.profile.userName), isNew
            )
        case .noMatch(let reason):
            (event, self.reason) = ("noMatch", reason.rawValue)
        case .shakeAgain:
            event = "shakeAgain"
        case .failed(let failure, let peer):
            (event, self.peer) = (failure.rawValue, peer)
        case .notice:
            return nil
        }
    }
}
