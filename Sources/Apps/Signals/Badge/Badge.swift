import ShakeMatch

/// Turns each status into what a light and a motor should do.
package struct Badge {
    private var shown = Status()
    private var quietAt = -Double.infinity

    package init() {}

    /// Between signals, the light stays on while a match is under way.
    package var isLit: Bool { [.seeking, .choosing, .matched].contains(shown.phase) }

    /// Returns the signal to play now, in place of any that is playing.
    package mutating func show(_ status: Status, at now: Double) -> Signal? {
        defer { shown = status }
        guard let signal = Signal(from: shown, to: status) else { return nil }
        // The tail of a shake, or the motors themselves, may look like a weak one.
        if signal == .harder, now < quietAt { return nil }
        quietAt = now + signal.rhythm.duration + 1
        return signal
    }
}
