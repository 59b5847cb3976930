import ShakeSystem

/// Who a page is for. Each has its own token, so a public screen's address never leads to the contacts.
enum Audience: String, Encodable, Sendable {
    /// May see and change everything.
    case owner
    /// Visitors at a public screen, who use the device but see none of its contacts.
    case kiosk
    /// The room, which sees only the guests' code and the counts.
    case wall
}

/// Keeps out other sites, and other users of this machine.
///
/// The token is the first part of every path. A cookie wouldn't do: browsers send it to every port of a host.
final class AccessTokens: Sendable {
    private static let ticketSeconds = 60.0

    /// The token of the page that shows the devices: the owner's page, or else the kiosk.
    let main = randomBytes(16).hexadecimal
    let wall = randomBytes(16).hexadecimal

    private let mainAudience: Audience
    private let tickets = Locked<[(text: String, expiry: Double)]>([])

    init(isKiosk: Bool) {
        mainAudience = isKiosk ? .kiosk : .owner
    }

    /// A ticket leads to the main page once. It goes on a browser's command line, where every user can read it.
    func issueTicket(at now: Double = Clocks.monotonic) -> String {
        let text = randomBytes(16).hexadecimal
        tickets.withLock { $0 = $0.filter { now < $0.expiry } + [(text, now + Self.ticketSeconds)] }
        return text
    }

    func redeemTicket(_ text: String, at now: Double = Clocks.monotonic) -> Bool {
        tickets.withLock { tickets in
            guard let index = tickets.firstIndex(where: { text.isSameSecret(as: $0.text) }) else { return false }
            return now < tickets.remove(at: index).expiry
        }
    }

    /// Throws a refusal, or a redirection if the request shows a ticket.
    func audience(of request: Request) throws(Response) -> Audience {
        // A site that points its own name at 127.0.0.1 still sends that name. The port may differ, behind `ssh -L`.
        guard let host = request.host, isLoopback(host) else {
            throw Response(403, "The page answers only at 127.0.0.1 and localhost.")
        }
        try request.checkOrigin(scheme: "http")
        if request.token.isSameSecret(as: main) { return mainAudience }
        if request.token.isSameSecret(as: wall) { return .wall }
        if redeemTicket(request.token) { throw .redirect(to: "/\(main)/") }
        throw Response(
            403, "This address doesn’t work, or no longer does. Run `shakematch open`, or open all that it printed.")
    }

    private func isLoopback(_ host: String) -> Bool {
        ["127.0.0.1", "localhost", "[::1]"].contains { name in
            host == name || (host.hasPrefix(name + ":") && UInt16(host.dropFirst(name.count + 1)) != nil)
        }
    }
}

extension String {
    /// Takes the same time wherever the two differ.
    func isSameSecret(as other: String) -> Bool {
        utf8.count == other.utf8.count && zip(utf8, other.utf8).reduce(0) { $0 | ($1.0 ^ $1.1) } == 0
    }
}
