import ShakeSystem

/// What a screen shows beside the guests' code.
struct Poster: Encodable, Sendable {
    let url: String
    /// Whether browsers will warn about the certificate.
    let willWarn: Bool
    let wifi: GuestServer.WiFi?
    /// Why codes that were printed earlier no longer work.
    let change: String?
    let guests: Int
    let exchanges: Int

    /// Nil until phones can join.
    @EventLoop
    init?(of server: GuestServer) {
        guard let code = server.code else { return nil }
        url = code.url
        willWarn = server.settings.certificate == nil
        wifi = server.settings.wifi
        change = server.change
        guests = server.guests.presentCount
        exchanges = server.guests.exchanges
    }
}
