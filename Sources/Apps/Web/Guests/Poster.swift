import ShakeMatch
import ShakeSystem

/// The guests' code on the owner's page, with what goes beside it.
@EventLoop
struct Poster {
    struct View: Encodable, Sendable {
        let url: String
        let willWarn: Bool
        let wifi: GuestServer.WiFi?
        let change: String?
        let guests: Int
        let exchanges: Int
    }

    let server: GuestServer

    var view: View? {
        server.code.map { code in
            View(
                url: code.url, willWarn: server.settings.certificate == nil, wifi: server.settings.wifi,
                change: server.change, guests: server.guests.presentCount, exchanges: server.guests.exchanges)
        }
    }

    /// `name` is the path after `guests/`.
    func respond(to method: String, at name: String) throws -> Response {
        switch (method, name) {
        case ("GET", "code"): return server.code.flatMap { QRCode($0.url.utf8) }.map(Response.init) ?? .notFound
        case ("GET", "wifi"): return server.settings.wifi?.code.map(Response.init) ?? .notFound
        case ("POST", "renew"):
            try server.renew()
            return .done
        default: return .notFound
        }
    }
}
