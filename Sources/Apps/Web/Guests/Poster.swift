import ShakeSystem

/// What a screen or a sheet of paper shows beside the guests' code.
package struct Poster: Encodable, Sendable {
    /// In English, as the catalogues' keys are.
    struct Step: Encodable, Sendable {
        let text: String
        var hint: String?
    }

    static let slogan = "Shake phones to swap cards"

    var url: String
    var title: String?
    var wifi: GuestServer.WiFi?
    var steps: [Step]
    /// One or two, for the sheet.
    var languages: [String]
    /// Why codes that were printed earlier no longer work.
    var change: String?
    var guests = 0
    var exchanges = 0

    /// - Parameter willWarn: Whether browsers will warn about the certificate.
    static func steps(hasWiFiCode: Bool, willWarn: Bool) -> [Step] {
        let warning = "The browser will warn once. Choose Advanced or Show Details, and go on."
        return [
            Step(
                text: hasWiFiCode ? "Scan the Wi-Fi code" : "Join this event’s Wi-Fi",
                hint: "If Android says that it has no internet, choose to stay connected, or turn mobile data off."),
            Step(text: "Scan the large code, and type your name", hint: willWarn ? warning : nil),
            Step(text: "Shake at the same time as someone", hint: "Say yes if both phones show the same six digits."),
            Step(text: "Save your contacts before you leave", hint: "The page may not open once you have left."),
        ]
    }
}

extension Poster {
    /// Nil until phones can join.
    @EventLoop
    package init?(of server: GuestServer) {
        guard let code = server.code else { return nil }
        let settings = server.settings
        self.init(
            url: code.url, title: settings.title, wifi: settings.wifi,
            steps: Self.steps(
                hasWiFiCode: settings.wifi != nil, willWarn: settings.certificate?.covers(code.host) != true),
            languages: settings.languages, change: server.change, guests: server.guests.presentCount,
            exchanges: server.guests.exchanges)
    }
}
