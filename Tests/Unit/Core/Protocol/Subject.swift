import FoundationEssentials
import ShakeMotion
import ShakeProtocol
import ShakeSimulator

/// One real matcher whose only peer, "mallory", is played by the test, message by message.
final class Subject {
    static let peerNumber = 1234
    static let nonce = [UInt8](repeating: 7, count: 32)

    let commitments: Commitments
    let link = LinkInfo(id: 1, peer: "mallory", linkKey: "link M")
    private(set) var number = 1000
    private(set) var sent: [Frame.Body] = []
    private(set) var effects: [Matcher.Effect] = []
    private let linkKey: String
    private var matcher: Matcher
    private var motion: [MotionSample] = []
    private var now = 0.0
    private var timer = Double.infinity

    init(_ mode: MatchMode, seed: UInt64 = 1, asks: Bool = false) {
        let chance = Chance(seed: seed)
        commitments = Commitments(chance.cryptography)
        linkKey = "link \(seed)"
        matcher = Matcher(
            settings: MatchSettings(runID: "alice", linkKey: linkKey, mode: mode, asks: asks),
            cryptography: chance.cryptography,
            disclosure: Chance.disclosure(Payload(text: Data("Alice".utf8)), by: "alice"))
        give(.surroundingsChanged(Surroundings(size: .onePeer)))
    }

    var types: [String] { sent.map(\.type) }
    var gaveOrStored: Bool {
        types.contains("payload") || effects.contains { if case .store = $0 { true } else { false } }
    }

    var mistakes: [String] {
        effects.compactMap { if case .report(.mistake(_, let message)) = $0 { message } else { nil } }
    }

    /// Of what the peer sends.
    var binding: Binding {
        Binding(
            sender: .init(linkKey: link.linkKey, number: Self.peerNumber),
            recipient: .init(linkKey: linkKey, number: number))
    }

    var peersKey: Frame.Body {
        let key = Array("mallory".utf8)
        return .key(.init(publicKey: key, signature: Chance.mix(key + commitments.keyClaim(binding))))
    }

    /// Shakes from time 0, and lets the peer claim the same start.
    func shakeAndGreet(_ motion: [MotionSample] = [], peerMode: MatchMode = .together, room: String = "") {
        self.motion = motion
        wait(until: 0.6)
        give(.shakeBegan(start: 0, pressed: false))
        give(.linkOpened(link))
        let claim = ShakeClaim(number: Self.peerNumber, age: now, mode: peerMode)
        say(.hello(.init(claim: claim, room: room, asks: false, pledge: commitments.pledge(Self.nonce))))
    }

    /// All that an honest peer says before its payload.
    func agree() {
        for body in [.stance(.proposed), .nonce(Self.nonce), .accepted(.init()), peersKey, .matched] { say(body) }
    }

    func say(_ body: Frame.Body) {
        give(Matcher.Event(bytes: Frame(shake: Self.peerNumber, to: number, body).bytes, link: link.id))
    }

    func wait(until time: Double) {
        while timer <= time {
            now = timer
            timer = .infinity
            give(.woke)
        }
        now = time
    }

    func give(_ event: Matcher.Event) {
        let new = matcher.handle(event, at: now)
        effects += new
        for effect in new {
            switch effect {
            case .announce(let shake): if case .shake(let claim) = shake?.hint(at: now) { number = claim.number }
            case .send(let frame, _): sent.append(frame.body)
            case .wake(let time): timer = time
            default: break
            }
        }
        if new.contains(where: { if case .readMotion = $0 { true } else { false } }) { give(.motion(motion)) }
    }
}
