import PeerLinks

/// How a device decides, which stays the same for as long as it runs.
package struct Rules: Sendable {
    package var app = App.contacts
    package var sensitivity = Sensitivity.normal
    package var match = MatchMode.pair
    /// Empty for the default room.
    package var room = ""
    /// Whether nothing is sent until the user accepts the check code.
    package var confirm = false

    package init() {}

    package var place: Way.Place { Way.Place(application: app.name, room: room) }
    /// The room as the local network and the `hello` know it.
    package var scope: String { app.roomPrefix + room }
}

/// What keeps one app's devices apart from another's: at discovery, in TLS, and again in the `hello`.
package struct App: Sendable {
    package static let contacts = App(name: "shakematch", family: "shakematch", roomPrefix: "", payload: Profile.self)

    let name: String
    /// All apps but the contacts' share one service type, since DNS-SD allows those only 15 characters.
    let family: String
    let roomPrefix: String
    let payload: any Payload.Type

    package var serviceType: String { "_\(family)._tcp" }
    var protocolName: String { "\(family)/\(Wire.version)" }
}
