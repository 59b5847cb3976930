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
        /// False from the first release, which takes a payload only in one piece.
        package var takesAttachment: Bool

        package init(claim: ShakeClaim, room: String, confirm: Bool, pledge: [UInt8], takesAttachment: Bool = true) {
            self.claim = claim
            self.room = room
            self.confirm = confirm
            self.pledge = pledge
            self.takesAttachment = takesAttachment
        }
    }

    package enum Body: Equatable, Sendable {
        case hello(Hello)
        /// `lag` is the receiver's start minus the sender's, as the sender heard it: too large by the network's delay.
        case commit(hash: [UInt8], lag: Double)
        case reveal(MotionTrace, salt: [UInt8])
        case picked(nonce: [UInt8])
        case matched
        /// The payload, under the name that it has on the wire. Nil from a device that gives nothing.
        case profile(Parcel?)
        case part(offset: Int, bytes: Data)
        /// How much of the receiver's attachment the sender has.
        case progress(bytes: Int)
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
            case .part: "part"
            case .progress: "progress"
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

    package init(
        bytes: [UInt8], limit: Int = Wire.frameBytes, carrying type: any Payload.Type = Profile.self
    ) throws(WireError) {
        if bytes.first == Self.partMarker {
            try self.init(part: bytes)
        } else {
            self = try Wire.decode(bytes, limit: limit) {
                try JSONDecoder().decode(Frame.self, from: $0, configuration: type)
            }
        }
    }

    package var bytes: [UInt8] {
        if case .part(let offset, let part) = body { partBytes(part, at: offset) } else { Wire.encode(self) }
    }
}

extension Frame: Encodable, DecodableWithConfiguration {
    private static let attachmentFeature = "attachment"

    package init(from decoder: any Decoder, configuration type: any Payload.Type) throws {
        let keys = try decoder.container(keyedBy: Wire.Key.self)
        try keys.checkVersion()
        self.init(shake: try keys.shakeID(.shake), to: try keys.shakeID(.to), try Self.body(keys, carrying: type))
    }

    private static func body(_ keys: KeyedDecodingContainer<Wire.Key>, carrying type: any Payload.Type) throws -> Body {
        switch try keys.decode(String.self, forKey: .type) {
        case "hello":
            .hello(
                Hello(
                    claim: try ShakeClaim(keys), room: try keys.decodeIfPresent(String.self, forKey: .room) ?? "",
                    confirm: try keys.flag(.confirm), pledge: try keys.token(.pledge),
                    takesAttachment: try keys.decodeIfPresent([String].self, forKey: .features)?.contains(
                        attachmentFeature) == true))
        case "commit": .commit(hash: try keys.token(.hash), lag: try keys.seconds(.lag, in: -60...60))
        case "reveal": .reveal(try keys.decode(MotionTrace.self, forKey: .motion), salt: try keys.token(.salt))
        case "picked": .picked(nonce: try keys.token(.nonce))
        case "matched": .matched
        case "profile": .profile(try parcel(keys, of: type))
        case "progress": .progress(bytes: try keys.byteCount(.bytes))
        case "receipt": .receipt
        case "storeFailed":
            .storeFailed(StoreFailure(rawValue: try keys.decode(String.self, forKey: .reason)) ?? .other)
        case "noMatch": .noMatch(NoMatchReason(rawValue: try keys.decode(String.self, forKey: .reason)) ?? .declined)
        default: .unknown
        }
    }

    private static func parcel<Kind: Payload>(
        _ keys: KeyedDecodingContainer<Wire.Key>, of type: Kind.Type
    ) throws -> Parcel? {
        guard let payload = try keys.decode(Kind?.self, forKey: .profile) else { return nil }
        do {
            try payload.validate()
        } catch {
            throw WireError("sent a profile past the limits (\("\(error)".prefix { $0 != "." }))")
        }
        return Parcel(payload, missingBytes: keys.contains(.attachment) ? try keys.byteCount(.attachment) : 0)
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
            if hello.takesAttachment { try keys.encode([Self.attachmentFeature], forKey: .features) }
        case .commit(let hash, let lag):
            try keys.encode(Data(hash), forKey: .hash)
            try keys.encode(seconds: lag, forKey: .lag)
        case .reveal(let trace, let salt):
            try keys.encode(trace, forKey: .motion)
            try keys.encode(Data(salt), forKey: .salt)
        case .picked(let nonce): try keys.encode(Data(nonce), forKey: .nonce)
        case .profile(nil): try keys.encodeNil(forKey: .profile)
        case .profile(let parcel?):
            try keys.encode(parcel.payload, forKey: .profile)
            if !parcel.isWhole { try keys.encode(parcel.missingBytes, forKey: .attachment) }
        case .progress(let bytes): try keys.encode(bytes, forKey: .bytes)
        case .storeFailed(let failure): try keys.encode(failure.rawValue, forKey: .reason)
        // The first release would take a reason that it doesn't know for `declined`.
        case .noMatch(let reason): try keys.encode(reason == .slowNetwork ? .unreachable : reason, forKey: .reason)
        case .matched, .part, .receipt, .unknown: break
        }
    }
}
