import FoundationEssentials
import PeerLinks
import ShakeSystem

/// The opening of a link between two peers: names, the check code, and a yes from each.
///
/// The callee commits to its nonce, the caller gives one, and the callee reveals. So each side's nonce is fixed before
/// the other's is known, and a relay gets one guess in a million for each invitation that an application sees.
@EventLoop
final class Negotiation {
    /// What is known once the nonces are out.
    struct Terms {
        let peer: Peer
        let hello: Hello
        let checkCode: String
        let context: Data
    }

    enum Step {
        case revealed(Terms)
        case agreed(Terms)
        case refused(Refusal)
        case failed(NearbyError)
    }

    private enum Phase {
        case awaitingHello(context: Data)
        case awaitingReveal(Hello)
        case awaitingNonce(Hello)
        case deciding(Terms)
        case over
    }

    private static let nonceSize = 32

    let link: Link
    let isCaller: Bool
    /// From here on the other side can work out the check code, so a quiet second try would give a relay a second guess.
    private(set) var hasShownNonce = false
    private let nonce = randomBytes(nonceSize)
    private let onStep: @EventLoop (Step) -> Void
    private var phase: Phase
    private var hasAccepted = false
    private var peerHasAccepted = false
    private var timer: LoopTimer?

    /// Calls with `context`, unless the peer has called and said `theirs`.
    init(
        on link: Link, saying ours: Hello, to theirs: Hello?, context: Data, onStep: @escaping @EventLoop (Step) -> Void
    ) {
        (self.link, self.onStep) = (link, onStep)
        isCaller = theirs == nil
        phase = theirs.map(Phase.awaitingNonce) ?? .awaitingHello(context: context)
        var ours = ours
        if !isCaller { ours.commitment = sha256(nonce).hexadecimal }
        link.send(Frame(.hello, json: ours))
        link.listen { [weak self] in
            self?.receive($0)
        } onClose: { [weak self] in
            self?.end(.failed($0))
        }
        if !isCaller { timer = LoopTimer(after: 20) { [weak self] in self?.end(.failed(.timedOut)) } }
    }

    func accept() {
        guard case .deciding(let terms) = phase, !hasAccepted else { return }
        hasAccepted = true
        link.send(Frame(.accept))
        if peerHasAccepted { end(.agreed(terms)) }
    }

    /// No step follows.
    func refuse(_ refusal: Refusal) {
        if case .over = phase { return }
        (phase, timer) = (.over, nil)
        link.refuse(refusal)
    }

    private func receive(_ frame: Frame) {
        switch (phase, frame.kind) {
        case (_, nil):
            break
        case (_, .refuse):
            end(.refused(Refusal(frame)))
        case (.awaitingHello(let context), .hello):
            guard let hello = frame.json(Hello.self) else { return end(.failed(.brokeProtocol)) }
            (phase, hasShownNonce) = (.awaitingReveal(hello), true)
            link.send(Frame(.nonce, nonce + context))
        case (.awaitingReveal(let hello), .reveal)
        where frame.body.count == Self.nonceSize && sha256(Array(frame.body)).hexadecimal == hello.commitment:
            reveal(hello, nonces: nonce + frame.body, context: Data())
        case (.awaitingNonce(let hello), .nonce)
        where (0...Frame.contextLimit).contains(frame.body.count - Self.nonceSize):
            hasShownNonce = true
            link.send(Frame(.reveal, nonce))
            let context = Data(frame.body.dropFirst(Self.nonceSize))
            reveal(hello, nonces: frame.body.prefix(Self.nonceSize) + nonce, context: context)
        case (.deciding(let terms), .accept):
            peerHasAccepted = true
            if hasAccepted { end(.agreed(terms)) }
        default:
            end(.failed(.brokeProtocol))
        }
    }

    private func reveal(_ hello: Hello, nonces: [UInt8], context: Data) {
        guard let peer = Peer(id: link.fingerprint, displayName: hello.name), hello.messageLimit >= 0 else {
            return end(.failed(.brokeProtocol))
        }
        let digest = sha256(link.exportedSecret(label: "EXPORTER-nearbypeers-check", count: 32) + nonces)
        let number = digest.prefix(8).reduce(UInt64(0)) { $0 << 8 | UInt64($1) } % 1_000_000
        let code = String(String(1_000_000 + number).dropFirst())
        let terms = Terms(peer: peer, hello: hello, checkCode: code, context: context)
        (phase, timer) = (.deciding(terms), nil)
        onStep(.revealed(terms))
    }

    private func end(_ step: Step) {
        if case .over = phase { return }
        (phase, timer) = (.over, nil)
        if case .agreed = step {} else { link.close() }
        onStep(step)
    }
}
