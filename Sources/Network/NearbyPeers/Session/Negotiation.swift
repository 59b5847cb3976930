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

    /// Calls with `context`, unless the peer has called and said `theirs`.
    init(
        on link: Link, saying ours: Hello, to theirs: Hello?, context: Data, onStep: @escaping @EventLoop (Step) -> Void
    ) {
        self.link = link
        self.onStep = onStep
        isCaller = theirs == nil
        phase = theirs.map(Phase.awaitingNonce) ?? .awaitingHello(context: context)
        var ours = ours
        if !isCaller { ours.commitment = sha256(nonce).hexadecimal }
        link.send(Packet(.hello, json: ours))
        link.listen { [weak self] in
            self?.receive($0)
        } onClose: { [weak self] in
            self?.end(.failed($0))
        }
    }

    func accept() {
        guard case .deciding(let terms) = phase, !hasAccepted else { return }
        hasAccepted = true
        link.send(Packet(.accept))
        if peerHasAccepted { end(.agreed(terms)) }
    }

    /// No step follows.
    func refuse(_ refusal: Refusal) {
        if case .over = phase { return }
        phase = .over
        link.refuse(refusal)
    }

    private func receive(_ packet: Packet) {
        switch (phase, packet.kind) {
        case (_, nil):
            break
        case (_, .refuse):
            end(.refused(Refusal(packet)))
        case (.awaitingHello(let context), .hello):
            guard let hello = packet.json(Hello.self) else { return end(.failed(.brokeProtocol)) }
            phase = .awaitingReveal(hello)
            hasShownNonce = true
            link.send(Packet(.nonce, nonce + context))
        case (.awaitingReveal(let hello), .reveal)
        where packet.body.count == Self.nonceSize && sha256(Array(packet.body)).hexadecimal == hello.commitment:
            reveal(hello, nonces: nonce + packet.body, context: Data())
        case (.awaitingNonce(let hello), .nonce)
        where (0...Packet.contextLimit).contains(packet.body.count - Self.nonceSize):
            hasShownNonce = true
            link.send(Packet(.reveal, nonce))
            let context = Data(packet.body.dropFirst(Self.nonceSize))
            reveal(hello, nonces: packet.body.prefix(Self.nonceSize) + nonce, context: context)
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
        let number = UInt64(bigEndian: digest, at: 0) % 1_000_000
        let code = String(String(1_000_000 + number).dropFirst())
        let terms = Terms(peer: peer, hello: hello, checkCode: code, context: context)
        phase = .deciding(terms)
        onStep(.revealed(terms))
    }

    private func end(_ step: Step) {
        if case .over = phase { return }
        phase = .over
        if case .agreed = step {} else { link.close() }
        onStep(step)
    }
}
