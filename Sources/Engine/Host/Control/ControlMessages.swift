import PeerLinks

/// What a command asks of the running device. Each is one JSON object on the socket in the data folder.
package struct ControlRequest: Codable, Sendable {
    enum Action: String, Codable { case shake, accept, decline, pick, reload, status, pause, resume, page, stop }

    var version = 1
    let action: Action
    var seconds: Double?
    /// A code or a number.
    var digits: String?
    var giving: CardChoice?

    package static let reload = ControlRequest(action: .reload)
    static let status = ControlRequest(action: .status)
    package static let pause = ControlRequest(action: .pause)
    package static let resume = ControlRequest(action: .resume)
    package static let page = ControlRequest(action: .page)

    package static func shake(seconds: Double) -> ControlRequest { ControlRequest(action: .shake, seconds: seconds) }
    package static func accept(code: String?, giving choice: CardChoice = CardChoice()) -> ControlRequest {
        ControlRequest(action: .accept, digits: code, giving: choice)
    }
    package static func decline(code: String?) -> ControlRequest { ControlRequest(action: .decline, digits: code) }
    package static func pick(number: String) -> ControlRequest { ControlRequest(action: .pick, digits: number) }
}

package struct ControlReply: Codable, Sendable {
    /// Why the device didn't do it.
    var refusal: String?
    var report: HostReport?
    package var page: PageAddress?
}

/// The reply to `status`.
package struct HostReport: Codable, Sendable {
    /// Nil for a host with no device of its own.
    package var status: Status?
    /// Whether the owner has paused the device. It also waits, unseen, while it `needsCard`.
    package var isPaused = false
    package var needsCard = false
    /// How many phones are present. Nil unless it hosts them.
    package var guests: Int?
    package var network: NetworkReport?
    /// Empty for the default room.
    package var room = ""
}

package struct PageAddress: Codable, Sendable {
    /// Holds the run's token.
    package let url: String
    /// Leads there once, and so may stand on a command line, which other users can read.
    package let launchURL: String

    package init(url: String, launchURL: String) {
        self.url = url
        self.launchURL = launchURL
    }
}
