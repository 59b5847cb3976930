import FoundationEssentials
import ShakeMotion

extension Frame: Codable {
    private typealias Keys = KeyedDecodingContainer<Wire.Key>

    /// More than a P-256 key or signature takes.
    private static let keyBytes = 1...256

    package init(from decoder: any Decoder) throws {
        let keys = try decoder.container(keyedBy: Wire.Key.self)
        try keys.checkVersion()
        let shake = try keys.integer(.shake, in: ShakeClaim.numbers)
        self.init(shake: shake, to: try keys.integer(.to, in: ShakeClaim.numbers), try Self.body(keys, of: shake))
    }

    private static func body(_ keys: Keys, of shake: Int) throws -> Body {
        switch try keys.decode(String.self, forKey: .type) {
        case "hello": .hello(try hello(keys, of: shake))
        case "commit": .commit(hash: try keys.bytes(.hash), lag: try keys.seconds(.lag, in: -60...60))
        case "reveal": .reveal(try keys.decode(MotionTrace.self, forKey: .motion), salt: try keys.bytes(.salt))
        case "proposed": .stance(.proposed)
        case "unsure": .stance(.unsure)
        case "picked": .stance(.picked)
        case "nonce": .nonce(try keys.bytes(.nonce))
        case "accepted": .accepted(Acceptance(wantsKeyFirst: try keys.flag(.keyFirst)))
        case "key":
            .key(
                KeyProof(
                    publicKey: try keys.bytes(.key, count: keyBytes),
                    signature: try keys.bytes(.signature, count: keyBytes)))
        case "matched": .matched
        case "payload": .payload(try size(keys))
        case "progress": .progress(bytes: try keys.integer(.bytes, in: 0...2 * Payload.mostBytes))
        case "receipt": .receipt
        case "storeFailed":
            .storeFailed(StoreFailure(rawValue: try keys.decode(String.self, forKey: .reason)) ?? .other)
        case "noMatch": .noMatch(NoMatchReason(rawValue: try keys.decode(String.self, forKey: .reason)) ?? .declined)
        default: .unknown
        }
    }

    private static func hello(_ keys: Keys, of shake: Int) throws -> Hello {
        let age = try keys.seconds(.age)
        let claim = ShakeClaim(
            number: shake, age: age, duration: keys.contains(.duration) ? min(age, try keys.seconds(.duration)) : nil,
            mode: try keys.decode(MatchMode.self, forKey: .mode), pressed: try keys.flag(.pressed))
        return Hello(
            claim: claim, room: try keys.decodeIfPresent(String.self, forKey: .room) ?? "", asks: try keys.flag(.asks),
            pledge: try keys.bytes(.pledge))
    }

    private static func size(_ keys: Keys) throws -> Size? {
        guard keys.contains(.text) else { return nil }
        return Size(
            text: try keys.integer(.text, in: 1...Payload.mostBytes),
            attachment: keys.contains(.attachment) ? try keys.integer(.attachment, in: 0...Payload.mostBytes) : 0)
    }

    package func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: Wire.Key.self)
        try keys.encode(Wire.version, forKey: .v)
        try keys.encode(body.type, forKey: .type)
        try keys.encode(shake, forKey: .shake)
        try keys.encode(to, forKey: .to)
        switch body {
        case .hello(let hello):
            try keys.encode(seconds: hello.claim.age, forKey: .age)
            if let duration = hello.claim.duration { try keys.encode(seconds: duration, forKey: .duration) }
            try keys.encode(hello.claim.mode, forKey: .mode)
            try keys.encode(hello.claim.pressed, forKey: .pressed)
            try keys.encode(hello.room, forKey: .room)
            try keys.encode(hello.asks, forKey: .asks)
            try keys.encode(Data(hello.pledge), forKey: .pledge)
        case .commit(let hash, let lag):
            try keys.encode(Data(hash), forKey: .hash)
            try keys.encode(seconds: lag, forKey: .lag)
        case .reveal(let trace, let salt):
            try keys.encode(trace, forKey: .motion)
            try keys.encode(Data(salt), forKey: .salt)
        case .nonce(let nonce): try keys.encode(Data(nonce), forKey: .nonce)
        case .accepted(let acceptance): try keys.encode(acceptance.wantsKeyFirst, forKey: .keyFirst)
        case .key(let proof):
            try keys.encode(Data(proof.publicKey), forKey: .key)
            try keys.encode(Data(proof.signature), forKey: .signature)
        case .payload(let size):
            try keys.encodeIfPresent(size?.text, forKey: .text)
            try keys.encodeIfPresent(size?.attachment, forKey: .attachment)
        case .progress(let bytes): try keys.encode(bytes, forKey: .bytes)
        case .storeFailed(let failure): try keys.encode(failure.rawValue, forKey: .reason)
        case .noMatch(let reason): try keys.encode(reason, forKey: .reason)
        case .stance, .matched, .part, .receipt, .unknown: break
        }
    }
}
