import ShakeMatch
import ShakeSystem

/// The live page of one or more devices, on loopback.
@EventLoop
package final class WebServer {
    /// Holds this run's token, so whoever has it can read the contacts.
    package nonisolated let url: String
    private let site: OwnerSite
    private let server: HTTPServer

    /// Port 0 takes any free one.
    package init(port: UInt16, isKiosk: Bool = false) throws(SystemError) {
        site = OwnerSite(isKiosk: isKiosk)
        server = try HTTPServer(port: port, site: site)
        url = Self.url(port: server.port, token: site.tokens.main)
    }

    /// The page with only the guests' code, where the main one lists contacts.
    package var wallURL: String? {
        site.dashboard.needsWall ? Self.url(port: server.port, token: site.tokens.wall) : nil
    }

    /// Each has a new `launchURL`, which works once.
    package var address: PageAddress {
        PageAddress(url: url, launchURL: Self.url(port: server.port, token: site.tokens.issueTicket()))
    }

    /// Adds a host's own device to the page.
    package func show(_ host: Host) {
        site.dashboard.add(host)
    }

    /// Adds the code that lets phones join.
    package func show(_ guests: GuestServer) {
        site.dashboard.guests = guests
    }

    /// Sets how "Play again" starts recordings that wait to be told.
    package func onPlayAgain(_ start: @escaping @EventLoop () -> Void) {
        site.dashboard.onPlayAgain = start
    }

    package func stop() async {
        server.stop()
    }

    private static func url(port: UInt16, token: String) -> String { "http://127.0.0.1:\(port)/\(token)/" }
}
