import ShakeMatch
import ShakeSystem

/// The live page of one or more devices, on loopback.
@EventLoop
package final class WebServer {
    /// Holds this run's token, so whoever has it can read the contacts.
    package nonisolated let url: String
    private let stage = Stage()
    private nonisolated let server: HTTPServer

    /// Port 0 takes any free one.
    package init(port: UInt16) throws(SystemError) {
        let routes = Routes(stage: stage)
        server = try HTTPServer(port: port, site: routes)
        url = "http://127.0.0.1:\(server.port)/\(routes.gate.token)/"
    }

    /// Adds a device to the page. Call it before the device starts, so that no event is missed.
    package func show(_ engine: Engine) {
        stage.add(engine)
    }

    package func stop() async {
        // Requests that are under way need the event loop to finish, so the wait for them happens elsewhere.
        await withCheckedContinuation { continuation in
            startThread(named: "web-stop") { [server] in
                server.stop()
                continuation.resume()
            }
        }
    }
}
