import ShakeMotion

/// One direction of one pairing. What is hashed or signed with it can be neither echoed nor passed on.
package struct Binding {
    package struct End {
        let linkKey: String
        let number: Int

        package init(linkKey: String, number: Int) {
            self.linkKey = linkKey
            self.number = number
        }
    }

    fileprivate let bytes: [UInt8]

    package init(sender: End, recipient: End) {
        bytes = Array("\(sender.linkKey) \(sender.number) \(recipient.linkKey) \(recipient.number)".utf8)
    }
}

/// Everything that the protocol hashes or signs. Each use has its own label, so that none can stand in for another.
package struct Commitments {
    static let tokenBytes = 32

    private let cryptography: Cryptography

    package init(_ cryptography: Cryptography) {
        self.cryptography = cryptography
    }

    package func motion(_ trace: MotionTrace, salt: [UInt8], _ binding: Binding) -> [UInt8] {
        hash("motion", binding.bytes + salt + trace.bytes)
    }

    package func pledge(_ nonce: [UInt8]) -> [UInt8] {
        hash("pledge", nonce)
    }

    /// Both nonces were pledged before either was shown, so nobody in between can steer the digits.
    package func code(_ ends: [(linkKey: String, nonce: [UInt8])]) -> String {
        sixDigits("code", ends.map { Array($0.linkKey.utf8) + $0.nonce })
    }

    /// The same on every device that counts the same members. It names the question, and proves nothing.
    func groupCode(_ members: [PeerShake]) -> String {
        sixDigits("group", members.map { Array("\($0.peer) \($0.number)".utf8) })
    }

    /// What a lasting key signs, to show that it is the sender's.
    package func keyClaim(_ binding: Binding) -> [UInt8] {
        labelled("key", binding.bytes)
    }

    func fingerprint(provedBy proof: Frame.KeyProof, _ binding: Binding) throws(WireError) -> String {
        guard cryptography.verify(proof.signature, keyClaim(binding), proof.publicKey) else {
            throw WireError("showed a key that it couldn't prove")
        }
        return fingerprint(of: proof.publicKey)
    }

    package func fingerprint(of publicKey: [UInt8]) -> String {
        cryptography.sha256(publicKey).map { String($0 >> 4, radix: 16) + String($0 & 15, radix: 16) }.joined()
    }

    func randomToken() -> [UInt8] {
        cryptography.randomBytes(Self.tokenBytes)
    }

    func randomIndex(below count: Int) -> Int {
        Self.number(cryptography.randomBytes(4)) % count
    }

    private func sixDigits(_ label: String, _ parts: [[UInt8]]) -> String {
        let joined = Array(parts.sorted { $0.lexicographicallyPrecedes($1) }.joined())
        let digits = String(Self.number(hash(label, joined)) % 1_000_000)
        return String(repeating: "0", count: 6 - digits.count) + digits
    }

    private func hash(_ label: String, _ bytes: [UInt8]) -> [UInt8] {
        cryptography.sha256(labelled(label, bytes))
    }

    private func labelled(_ label: String, _ bytes: [UInt8]) -> [UInt8] {
        Array("shakematch \(Wire.version) \(label)\0".utf8) + bytes
    }

    private static func number(_ bytes: [UInt8]) -> Int {
        bytes.prefix(4).reduce(0) { $0 << 8 | Int($1) }
    }
}
