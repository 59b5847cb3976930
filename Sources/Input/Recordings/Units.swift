import ShakeMotion

/// The units that `--unit` names.
package enum AccelerationUnit: String, CaseIterable, Sendable {
    case g
    case milliG = "mg"
    case metresPerSecondSquared = "m/s2"

    /// Reads any usual spelling, such as `G`, `m/s^2` or `m/s²`.
    package init?(spelled text: String) {
        guard case .acceleration(let unit) = Unit(spelled: text) else { return nil }
        self = unit
    }

    var inG: Double {
        switch self {
        case .g: 1
        case .milliG: 0.001
        case .metresPerSecondSquared: 1 / 9.80665
        }
    }
}

/// The scale of a sensor's raw numbers, which `--counts` gives.
package struct Counts: Equatable, Sendable {
    package static let possiblePerG = 0.001...1e9

    package let perG: Double
    /// What each axis reads at 0 g.
    package let zero: Double

    package init(perG: Double, zero: Double = 0) {
        self.perG = perG
        self.zero = zero
    }
}

/// A unit in a column's name.
enum Unit: Hashable {
    case acceleration(AccelerationUnit)
    case rotation(radiansPerSecond: Double)
    case time(seconds: Double)

    static let seconds = Unit.time(seconds: 1)
    static let milliseconds = Unit.time(seconds: 1e-3)
    static let microseconds = Unit.time(seconds: 1e-6)
    static let nanoseconds = Unit.time(seconds: 1e-9)
    static let radiansPerSecond = Unit.rotation(radiansPerSecond: 1)
    static let degreesPerSecond = Unit.rotation(radiansPerSecond: radiansPerDegree)

    private static let spellings: [Unit: [String]] = [
        .acceleration(.g): ["g", "gs", "g's", "gforce"],
        .acceleration(.milliG): ["mg", "millig"],
        .acceleration(.metresPerSecondSquared): [
            "m/s2", "m/s/s", "m/ss", "ms2", "mps2", "mss", "m/sec2", "м/с2", "米/秒2",
        ],
        .radiansPerSecond: ["rad/s", "rad/sec", "rads", "rads1", "radps", "рад/с"],
        .degreesPerSecond: ["deg/s", "deg/sec", "degs", "degrees/s", "°/s", "º/s", "dps"],
        .seconds: ["s", "sec", "secs", "second", "seconds", "с", "秒", "초"],
        .milliseconds: ["ms", "msec", "milli", "millis", "milliseconds", "мс"],
        .microseconds: ["us", "µs", "μs", "usec", "micro", "micros", "microseconds"],
        .nanoseconds: ["ns", "nsec", "nano", "nanos", "nanoseconds"],
        .time(seconds: 60): ["min", "minutes"],
    ]

    init?(spelled text: some StringProtocol) {
        let plain = String(text.lowercased().map { $0 == "²" ? "2" : $0 }.filter { !" ^*·.-⁻_".contains($0) })
        guard let match = Self.spellings.first(where: { $0.value.contains(plain) }) else { return nil }
        self = match.key
    }

    /// What to multiply by for g, radians a second or seconds.
    var scale: Double {
        switch self {
        case .acceleration(let unit): unit.inG
        case .rotation(let scale), .time(let scale): scale
        }
    }

    var quantity: Quantity {
        switch self {
        case .acceleration: .acceleration
        case .rotation: .rotation
        case .time: .time
        }
    }
}

enum Quantity {
    case time
    case acceleration
    case rotation
}
