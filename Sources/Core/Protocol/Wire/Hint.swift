import FoundationEssentials

/// What a device says about one of its shakes, in a hint and again inside a link.
package struct ShakeClaim: Equatable, Sendable {
    package var id: String
    /// Seconds from the shake's start to the sending of the message, so that no two clocks have to agree.
    package var age: Double
    /// Known once the shake has ended.
    package var duration: Double?
    package var mode: MatchMode
    package var pressed: Bool

    package init(id: String, age: Double, duration: Double? = nil, mode: MatchMode = .pair, pressed: Bool = false) {
        self.id = id
        self.age = age
        self.duration = duration
        self.mode = mode
        self.pressed = pressed
    }

    init(_ keys: KeyedDecodingContainer<Wire.Key>) throws {
        let age = try keys.seconds(.age)
        let hasEnded = try keys.contains(.duration) && !keys.decodeNil(forKey: .duration)
        self.init(
            id: try keys.shakeID(.shake), age: age, duration: hasEnded ? min(age, try keys.seconds(.duration)) : nil,
            mode: try keys.decode(MatchMode.self, forKey: .mode), pressed: try keys.flag(.pressed))
    }

    /// Writes all but the id, which a frame's envelope holds already.
    func encodeDetails(to keys: inout KeyedEncodingContainer<Wire.Key>) throws {
        try keys.encode(seconds: age, forKey: .age)
        if let duration { try keys.encode(seconds: duration, forKey: .duration) }
        try keys.encode(mode, forKey: .mode)
        if pressed { try keys.encode(true, forKey: .pressed) }
    }
}

/// A `shaking` or `notShaking` datagram. Anyone can forge one, so it only ever leads to a link.
package struct Hint: Equatable, Sendable {
    package var claim: ShakeClaim
    /// The sender needs a link to finish an exchange, and may be unable to dial.
    var asksForCall: Bool
    /// It is for a radio, and takes five bytes in place of JSON.
    var isCompact: Bool

    package init(_ claim: ShakeClaim, asksForCall: Bool = false, isCompact: Bool = false) {
        self.claim = claim
        self.asksForCall = asksForCall
        self.isCompact = isCompact
    }

    /// Nil for anything else, since hints of other types and versions share the way.
    package init?(bytes: [UInt8]) {
        let hint =
            bytes.count == Self.compactSize
            ? Hint(compact: bytes)
            : try? Wire.decode(bytes, limit: Wire.hintBytes) { try JSONDecoder().decode(Hint.self, from: $0) }
        guard let hint else { return nil }
        self = hint
    }

    package var bytes: [UInt8] { isCompact ? compactBytes : Wire.encode(self) }

    /// The bytes, if it is meant for a way whose hints hold this many.
    package func bytes(atMost limit: Int) -> [UInt8]? {
        isCompact == (limit < Wire.hintBytes) ? bytes : nil
    }
}

/// The shake's number, its age with two flags, and its duration. The mode is always `pair`.
extension Hint {
    private static let compactSize = 5
    private static let ticksPerSecond = 100.0
    private static let mostTicks = 0x3FFF
    private static let pressedFlag = 0x8000
    /// A later version sets it on hints that this one must not take for a shake.
    private static let otherKindFlag = 0x4000
    private static let stillShaking = 0xFFFF

    static func shakeID(_ number: UInt8) -> String {
        String(number >> 4, radix: 16) + String(number & 15, radix: 16)
    }

    private init?(compact bytes: [UInt8]) {
        let flagsAndAge = Int(bytes[1]) << 8 | Int(bytes[2])
        let ticks = Int(bytes[3]) << 8 | Int(bytes[4])
        guard flagsAndAge & Self.otherKindFlag == 0 else { return nil }
        let age = Double(flagsAndAge & Self.mostTicks) / Self.ticksPerSecond
        let duration = ticks == Self.stillShaking ? nil : min(age, Double(ticks) / Self.ticksPerSecond)
        let claim = ShakeClaim(
            id: Self.shakeID(bytes[0]), age: age, duration: duration, pressed: flagsAndAge & Self.pressedFlag != 0)
        self.init(claim, isCompact: true)
    }

    private var compactBytes: [UInt8] {
        let ticks = { (seconds: Double) in
            Int(min(max(seconds * Self.ticksPerSecond, 0), Double(Self.mostTicks)).rounded())
        }
        let words = [
            ticks(claim.age) | (claim.pressed ? Self.pressedFlag : 0), claim.duration.map(ticks) ?? Self.stillShaking,
        ]
        return [UInt8(claim.id, radix: 16) ?? 0] + words.flatMap { [UInt8($0 >> 8), UInt8($0 & 255)] }
    }
}

extension Hint: Codable {
    package init(from decoder: any Decoder) throws {
        let keys = try decoder.container(keyedBy: Wire.Key.self)
        try keys.checkVersion()
        guard ["shaking", "notShaking"].contains(try keys.decode(String.self, forKey: .type)) else {
            throw WireError("sent a hint of another type")
        }
        self.init(try ShakeClaim(keys), asksForCall: try keys.flag(.callBack))
    }

    package func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: Wire.Key.self)
        try keys.encode(Wire.version, forKey: .v)
        try keys.encode(claim.duration == nil ? "shaking" : "notShaking", forKey: .type)
        try keys.encode(claim.id, forKey: .shake)
        try claim.encodeDetails(to: &keys)
        if asksForCall { try keys.encode(true, forKey: .callBack) }
    }
}
