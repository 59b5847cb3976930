import ShakeMotion
import ShakeProfiles
import ShakeProtocol
import ShakeSimulator

/// One real matcher whose only peer, "mallory", is played by the test, message by message.
final class Subject {
    static let peerShake = "m1"
    static let nonce = [UInt8](repeating: 7, count: 32)

    let commitments: Commitments
    let link: LinkInfo
    private(set) var shake = "none"
    private(set) var sent: [Frame.Body] = []
    private(set) var effects: [Matcher.Effect] = []
    private var matcher: Matcher
    private var motion: [MotionSample] = []
    private var now = 0.0
    private var timer = Double.infinity

    init(_ mode: MatchMode, seed: UInt64 = 1, confirm: Bool = false, isDialer: Bool = true) {
        let chance = Chance(seed: seed)
        commitments = Commitments(chance.cryptography)
        link = LinkInfo(id: 1, peer: "mallory", key: "keyM", isDialer: isDialer, secret: chance.bytes(32))
        matcher = Matcher(
            settings: MatchSettings(runID: "alice", key: "keyA", mode: mode, confirm: confirm),
            cryptography: chance.cryptography)
        give(.offerChanged(Profile(userName: "Alice")))
        give(.census(settled: true, complete: true))
        give(.peerFound(link.peer))
    }

    var types: [String] { sent.map(\.type) }
    var gaveOrStored: Bool {
        types.contains("profile") || effects.contains { if case .store = $0 { true } else { false } }
    }

    var mistakes: [String] {
        effects.compactMap { if case .report(.mistake(_, let message)) = $0 { message } else { nil } }
    }

    /// Shakes from time 0, and lets the peer claim the same start.
    func shakeAndGreet(
        _ motion: [MotionSample] = [], peerMode: MatchMode = .together, room: String = "", takesAttachment: Bool = true
    ) {
        self.motion = motion
        wait(until: 0.6)
        give(.shakeBegan(start: 0, pressed: false))
        give(.linkOpened(link))
        let claim = ShakeClaim(id: Self.peerShake, age: now, mode: peerMode)
        say(
            .hello(
                .init(
                    claim: claim, room: room, confirm: false, pledge: commitments.pledge(Self.nonce),
                    takesAttachment: takesAttachment)))
    }

    func say(_ body: Frame.Body) {
        give(.received(link: link.id, bytes: Frame(shake: Self.peerShake, to: shake, body).bytes))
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
            case .announce(let hint, _): shake = hint.claim.id
            case .send(let bytes, _): sent += (try? [Frame(bytes: bytes).body]) ?? []
            case .wake(let time): timer = time
            default: break
            }
        }
        if new.contains(where: { if case .readMotion = $0 { true } else { false } }) { give(.motion(motion)) }
    }
}
