import ShakeMotion

/// Everything that the protocol hashes. Each use has its own label, so that no hash can stand in for another.
package struct Commitments {
    static let tokenBytes = 32

    private let cryptography: Cryptography

    package init(_ cryptography: Cryptography) {
        self.cryptography = cryptography
    }

    /// Binds a motion to one link and one end of it, so that it can be neither echoed nor passed on.
    package func motion(_ trace: MotionTrace, salt: [UInt8], linkSecret: [UInt8], byDialer: Bool) -> [UInt8] {
        hash("motion", linkSecret + [byDialer ? 1 : 0] + salt + trace.bytes)
    }

    package func pledge(_ nonce: [UInt8]) -> [UInt8] {
        hash("pledge", nonce)
    }

    /// Six digits. Both nonces were pledged before either was shown, so nobody in between can steer them.
    package func checkCode(_ ends: [(key: String, nonce: [UInt8])]) -> String {
        let parts = ends.map { Array($0.key.utf8) + $0.nonce }.sorted { $0.lexicographicallyPrecedes($1) }
        let digits = String(Self.number(hash("code", Array(parts.joined()))) % 1_000_000)
        return String(repeating: "0", count: 6 - digits.count) + digits
    }

    /// From 0 to 1, and the same for everyone who gives the same shake ids.
    func sharedFraction(_ shakes: [String]) -> Double {
        Double(Self.number(hash("cue", Array(shakes.sorted().joined(separator: " ").utf8)))) / 0x1p32
    }

    func randomToken() -> [UInt8] {
        cryptography.randomBytes(Self.tokenBytes)
    }

    func randomShakeID() -> String {
        cryptography.randomBytes(6).map { String($0 >> 4, radix: 16) + String($0 & 15, radix: 16) }.joined()
    }

    private func hash(_ label: String, _ bytes: [UInt8]) -> [UInt8] {
        cryptography.sha256(Array("shakematch 1 \(label)\0".utf8) + bytes)
    }

    private static func number(_ hash: [UInt8]) -> UInt32 {
        hash.prefix(4).reduce(0) { $0 << 8 | UInt32($1) }
    }
}
