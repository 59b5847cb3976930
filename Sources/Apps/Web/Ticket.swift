import ShakeSystem

/// Stands in for the page's token for a minute. A browser's command line is readable by every user of the machine for
/// as long as it runs, so the token itself must never be there.
final class Ticket: Sendable {
    static let seconds = 60.0

    private let current = Locked<(text: String, expiry: Double)>(("", -.infinity))

    func issue(at now: Double = Clocks.monotonic) -> String {
        current.withLock { ticket in
            if now >= ticket.expiry { ticket.text = randomBytes(16).hexadecimal }
            ticket.expiry = now + Self.seconds
            return ticket.text
        }
    }

    func admits(_ text: String, at now: Double = Clocks.monotonic) -> Bool {
        current.withLock { now < $0.expiry && text.isSameSecret(as: $0.text) }
    }
}
