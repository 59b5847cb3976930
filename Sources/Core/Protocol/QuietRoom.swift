/// Tells when a peer's shake makes one of ours likely: when it is the only one for a while, and no answer to ours.
///
/// So a shake that was found only because it was expected makes nobody expect another, and carried devices can't keep
/// setting each other off.
struct QuietRoom {
    /// Seconds without a shake by anyone else.
    private static let quiet = 20.0
    /// Seconds from a peer's start, in which its partner shakes too.
    private static let before = 1.0
    private static let after = 3.0

    /// When this device's owner is likely to shake, or was.
    private(set) var expectedShake: ClosedRange<Double>?
    private var latest: (peer: String, heardAt: Double)?
    /// When any peer but the latest was last heard to begin.
    private var otherHeardAt = -Double.infinity

    /// - Parameter ownEnd: When this device's latest shake ended. It is infinite during one.
    mutating func note(new shake: Sighting, ownEnd: Double, _ context: Context) {
        if let latest, latest.peer != shake.name.peer { otherHeardAt = latest.heardAt }
        latest = (shake.name.peer, context.now)
        let start = shake.span.start
        let reach = Self.after + context.surroundings.hintDelay
        guard shake.isEligible, shake.mode.meets(context.settings.mode), context.now - otherHeardAt > Self.quiet,
            context.now - start < reach, start - ownEnd > context.seconds(of: .latePartner)
        else { return }
        expectedShake = start - Self.before...start + reach
    }
}
