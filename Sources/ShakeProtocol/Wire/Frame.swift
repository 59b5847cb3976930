import FoundationEssentials
import ShakeMotion
import ShakeProfiles

/// One message inside a link. It names both shakes, so that one that comes late can't touch a later match.
package struct Frame: Equatable, Sendable {
    package struct Hello: Equatable, Sendable {
        package var claim: ShakeClaim
        package var room: String
        package var confirm: Bool
        /// The hash of the nonce that goes into the check code.
        package var pledge: [UInt8]

        package init(claim: ShakeClaim, room: String, confirm: Bool, pledge: [UInt8]) {
            self.claim = claim
            self.room = room
            self.confirm = confirm
            self.pledge = pledge
        }
    }

    package enum Body: Equatable, Sendable {
        case hello(Hello)
        /// `lag` is the receiver's start minus the sender's, as the sender heard it: too large by the network's delay.
        case commit(hash: [UInt8], lag: Double)
        case reveal(MotionTrace, salt: [UInt8])
        case picked(nonce: [UInt8])
        case matched
        /// Nil from a device that gives nothing.
        case profile(Profile?)
        case receipt
        case storeFailed(StoreFailure)
        case noMatch(NoMatchReason)
        /// A type from a later version, to be skipped.
        case unknown

        package var type: String {
            switch self {
            case .hello: "hello"
            case .commit: "commit"
            case .reveal: "reveal"
            case .picked: "picked"
            case .matched: "matched"
            case .profile: "profile"
            case .receipt: "receipt"
            case .storeFailed: "storeFailed"
            case .noMatch: "noMatch"
            case .unknown: "unknown"
            }
        }
    }

    /// The sender's shake.
    package var shake: String
    /// The receiver's shake.
    package var to: String
    package var body: Body

    package init(shake: String, to: String, _ body: Body) {
        self.shake = shake
        self.to = to
        self.body = body
    }

    package init(bytes: [UInt8], limit: Int = Wire.frameBytes) throws(WireError) {
        self = try Wire.decode(bytes, limit: limit)
    }

    package var bytes: [UInt8] { Wire.encode(self) }
}

extension Frame: Codable {
    package init(from decoder: any Decoder) throws {
        let keys = try decoder.container(keyedBy: Wire.Key.self)
        try keys.checkVersion()
        self.init(shake: try keys.shakeID(.shake), to: try keys.shakeID(.to), try Self.body(keys))
    }

    private static func body(_ keys: KeyedDecodingContainer<Wire.Key>) throws -> Body {
        switch try keys.decode(String.self, forKey: .type) {
        case "hello":
            .hello(
                Hello(
                    claim: try ShakeClaim(keys), room: try keys.decodeIfPresent(String.self, forKey: .room) ?? "",
                    confirm: try keys.flag(.confirm), pledge: try keys.token(.pledge)))
        case "commit": .commit(hash: try keys.token(.hash), lag: try keys.seconds(.lag, in: -60...60))
        case "reveal": .reveal(try keys.decode(MotionTrace.self, forKey: .motion), salt: try keys.token(.salt))
        case "picked": .picked(nonce: try keys.token(.nonce))
        case "matched": .matched
        case "profile": .profile(try validProfile(keys))
        case "receipt": .receipt
        case "storeFailed":
            .storeFailed(StoreFailure(rawValue: try keys.decode(String.self, forKey: .reason)) ?? .other)
        case "noMatch": .noMatch(NoMatchReason(rawValue: try keys.decode(String.self, forKey: .reason)) ?? .declined)
        default: .unknown
        }
    }

    private static func validProfile(_ keys: KeyedDecodingContainer<Wire.Key>) throws -> Profile? {
        let profile = try keys.decode(Profile?.self, forKey: .profile)
        do {
            try profile?.validate()
        } catch {
            throw WireError("sent a profile past the limits (\(error.description.prefix { $0 != "." }))")
        }
        return profile
    }

    package func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: Wire.Key.self)
        try keys.encode(Wire.version, forKey: .v)
        try keys.encode(body.type, forKey: .type)
        try keys.encode(shake, forKey: .shake)
        try keys.encode(to, forKey: .to)
        switch body {
        case .hello(let hello):
            try hello.claim.encodeDetails(to: &keys)
            try keys.encode(hello.room, forKey: .room)
            try keys.encode(hello.confirm, forKey: .confirm)
            try keys.encode(Data(hello.pledge), forKey: .pledge)
            try keys.encode([String](), forKey: .requires)
        case .commit(let hash, let lag):
            try keys.encode(Data(hash), forKey: .hash)
            try keys.encode(seconds: lag, forKey: .lag)
        case .reveal(let trace, let salt):
            try keys.encode(trace, forKey: .motion)
            try keys.encode(Data(salt), forKey: .salt)
        case .picked(let nonce): try keys.encode(Data(nonce), forKey: .nonce)
        case .profile(let profile): try keys.encode(profile, forKey: .profile)
        case .storeFailed(let failure): try keys.encode(failure.rawValue, forKey: .reason)
        case .noMatch(let reason): try keys.encode(reason, forKey: .reason)
        case .matched, .receipt, .unknown: break
        }
    }
}
