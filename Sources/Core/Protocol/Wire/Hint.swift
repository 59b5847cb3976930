/// What a device says about one of its shakes, in a hint and again inside a link.
package struct ShakeClaim: Equatable, Sendable {
    package static let numbers = 1000...9999

    /// It names the shake, and is what the device shows when its partner must be picked.
    package var number: Int
    /// Seconds from the shake's start to the sending of the message, so that no two clocks have to agree.
    package var age: Double
    /// Known once the shake has ended.
    package var duration: Double?
    package var mode: MatchMode
    package var pressed: Bool

    package init(number: Int, age: Double, duration: Double? = nil, mode: MatchMode = .pair, pressed: Bool = false) {
        self.number = number
        self.age = age
        self.duration = duration
        self.mode = mode
        self.pressed = pressed
    }
}

/// What devices say to each other outside a link. Anyone can forge one, so it only ever leads to a link.
///
/// It takes five bytes, which every way can carry: the duration, a flag and the number, and then the kind and the age.
package enum Hint: Equatable, Sendable {
    case shake(ShakeClaim)
    /// The sender needs a link to finish the exchange of this shake, and may be unable to dial.
    case callBack(number: Int)
    /// A shake of a device that speaks version 1. It is only ever read.
    case older

    private static let size = 5
    private static let stillShaking: UInt8 = 255
    private static let pressedFlag = 0x8000
    /// Version 1 never sets it, and ignores a hint that has it.
    private static let versionFlag = 0x4000
    private static let lowBits = 0x3FFF
    /// By the two bits that stand for them. The fourth value is a call back.
    private static let modes = [MatchMode.pair, .together, .group]

    private struct VersionOne: Decodable {
        let v: Int
    }

    /// Nil for anything else, since other kinds of hint share the ways.
    package init?(bytes: [UInt8]) {
        guard bytes.count == Self.size else {
            guard let json: VersionOne = try? Wire.decode(bytes, limit: 1024), json.v == 1 else { return nil }
            self = .older
            return
        }
        let flagsAndNumber = Int(bytes[1]) << 8 | Int(bytes[2])
        let kindAndAge = Int(bytes[3]) << 8 | Int(bytes[4])
        let number = flagsAndNumber & Self.lowBits
        if flagsAndNumber & Self.versionFlag == 0 {
            self = .older
        } else if !ShakeClaim.numbers.contains(number) {
            return nil
        } else if kindAndAge >> 14 == Self.modes.count {
            self = .callBack(number: number)
        } else {
            let age = Double(kindAndAge & Self.lowBits) / 100
            let duration = bytes[0] == Self.stillShaking ? nil : min(age, Double(bytes[0]) / 10)
            self = .shake(
                ShakeClaim(
                    number: number, age: age, duration: duration, mode: Self.modes[kindAndAge >> 14],
                    pressed: flagsAndNumber & Self.pressedFlag != 0))
        }
    }

    package var bytes: [UInt8] {
        switch self {
        case .shake(let claim):
            let tenths = claim.duration.map { min(UInt8(clamping: Int(($0 * 10).rounded())), Self.stillShaking - 1) }
            // Rounding down makes a start look later, as delay does, so the earliest estimate stays the best.
            let age = min(max(Int(claim.age * 100), 0), Self.lowBits)
            let kind = Self.modes.firstIndex(of: claim.mode) ?? 0
            return Self.bytes(tenths, claim.number | (claim.pressed ? Self.pressedFlag : 0), kind << 14 | age)
        case .callBack(let number):
            return Self.bytes(nil, number, Self.modes.count << 14)
        case .older:
            return [UInt8](repeating: 0, count: Self.size)
        }
    }

    private static func bytes(_ tenths: UInt8?, _ flagsAndNumber: Int, _ kindAndAge: Int) -> [UInt8] {
        [tenths ?? stillShaking]
            + [flagsAndNumber | versionFlag, kindAndAge].flatMap { [UInt8($0 >> 8), UInt8($0 & 255)] }
    }
}
