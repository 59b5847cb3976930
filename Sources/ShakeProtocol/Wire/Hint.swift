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

    package init(_ claim: ShakeClaim, asksForCall: Bool = false) {
        self.claim = claim
        self.asksForCall = asksForCall
    }

    /// Nil for anything else, since hints of other types and versions share the way.
    package init?(bytes: [UInt8]) {
        guard let hint: Hint = try? Wire.decode(bytes, limit: Wire.hintBytes) else { return nil }
        self = hint
    }

    package var bytes: [UInt8] { Wire.encode(self) }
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
