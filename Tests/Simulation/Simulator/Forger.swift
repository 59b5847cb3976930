import ShakeProtocol

/// Rewrites frames on their way, for an impostor's own links or from between two honest devices.
package struct Forger {
    package enum Method: CaseIterable, Sendable {
        /// Passes everything on as it is, keys and motions too.
        case relay
        /// Says at once, under its own key, all that leads up to an exchange, and asks nobody.
        case rush
        /// The same, and sends a payload and a receipt without waiting for the match.
        case plant
    }

    private static let name = "forger"
    private static let nonce = [UInt8](repeating: 7, count: 32)

    let linkKey: String
    private let method: Method
    private let commitments: Commitments

    package init(_ method: Method, linkKey: String = "link of the forger", chance: Chance) {
        self.method = method
        self.linkKey = linkKey
        commitments = Commitments(chance.cryptography)
    }

    func rewrite(_ frame: Frame, for victim: Device) -> [Frame] {
        guard method != .relay else { return [frame] }
        switch frame.body {
        case .hello(var hello):
            hello.pledge = commitments.pledge(Self.nonce)
            let binding = Binding(
                sender: .init(linkKey: linkKey, number: frame.shake),
                recipient: .init(linkKey: victim.linkKey, number: frame.to))
            let publicKey = Array(Self.name.utf8)
            let proof = Frame.KeyProof(
                publicKey: publicKey, signature: Chance.mix(publicKey + commitments.keyClaim(binding)))
            var bodies: [Frame.Body] = [
                .hello(hello), .stance(.picked), .nonce(Self.nonce), .accepted(.init()), .key(proof), .matched,
            ]
            if method == .plant { bodies += [.payload(.init(text: 1)), .part(offset: 0, bytes: .init([0])), .receipt] }
            return bodies.map { Frame(shake: frame.shake, to: frame.to, $0) }
        case .nonce, .key, .noMatch:
            return []
        default:
            return [frame]
        }
    }
}
