/// Equal pulses, for a light or a motor. Each follows a gap, which also parts the first from whatever went before.
package struct Rhythm: Equatable, Sendable {
    /// What a controller gives after an exchange, unless it is told more.
    package static let buzz = Rhythm(pulses: 1, length: 0.3, gap: 0)

    package let pulses: Int
    /// In seconds, like the gap.
    package let length: Double
    package let gap: Double

    package init(pulses: Int, length: Double, gap: Double) {
        self.pulses = pulses
        self.length = length
        self.gap = gap
    }

    package var duration: Double { Double(pulses) * (gap + length) }

    /// Each stretch of off or on, in order.
    package var steps: [(isOn: Bool, seconds: Double)] {
        let pulse = [(isOn: false, seconds: gap), (isOn: true, seconds: length)].filter { $0.seconds > 0 }
        return Array(repeatElement(pulse, count: pulses).joined())
    }
}
