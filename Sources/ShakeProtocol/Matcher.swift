/// Decides who gets this device's profile: events in, effects out, with no socket, device or clock.
package struct Matcher {
    package init(settings: MatchSettings, cryptography: Cryptography) {}

    /// Whether a peer has any reason to open a link now.
    package var wantsLinks: Bool { false }
    /// Whether the user has a check code to answer.
    package var awaitsAnswer: Bool { false }
    /// Whether a shake or an exchange is still under way.
    package var isBusy: Bool { false }

    package mutating func handle(_ event: Event, at now: Double) -> [Effect] { [] }
}
