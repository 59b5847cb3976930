/// What keeps one app's devices apart from another's: at discovery, in TLS, and again in the `hello`.
package struct App: Sendable {
    package static let contacts = App(name: "shakematch", family: "shakematch", roomPrefix: "")

    let name: String
    /// All apps but the contacts' share one service type, since DNS-SD allows those only 15 characters.
    let family: String
    let roomPrefix: String

    package var serviceType: String { "_\(family)._tcp" }
    var protocolName: String { "\(family)/\(Wire.version)" }

    /// A room as the local network and the `hello` know it.
    func scope(of room: String) -> String { roomPrefix + room }
}
