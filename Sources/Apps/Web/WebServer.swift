import ShakeMatch
import ShakeSystem

/// The live page of one or more devices, on loopback.
@EventLoop
package final class WebServer {
    /// Holds this run's token, so whoever has it can read the contacts.
    package nonisolated let url: String
    private let stage = Stage()
    private let ticket: Ticket
    private nonisolated let server: HTTPServer

    /// Port 0 takes any free one.
    package init(port: UInt16, isKiosk: Bool = false) throws(SystemError) {
        if isKiosk { stage.kiosk = Kiosk() }
        let routes = Routes(stage: stage)
        ticket = routes.gate.ticket
        server = try HTTPServer(port: port, site: routes)
        url = "http://127.0.0.1:\(server.port)/\(routes.gate.token)/"
    }

    package var address: PageAddress {
        PageAddress(url: url, launchURL: "http://127.0.0.1:\(server.port)/\(ticket.issue())/")
    }

    /// Adds a host's own device to the page.
    package func show(_ host: Host) {
        stage.add(host)
    }

    /// Adds the code that lets phones join.
    package func show(_ guests: GuestServer) {
        stage.poster = Poster(server: guests)
    }

    /// Sets what "Play again" does for recordings that wait for a cue.
    package func onPlayAgain(_ conduct: @escaping @EventLoop () -> Void) {
        stage.conduct = conduct
    }

    package func stop() async {
        server.stop()
    }
}
