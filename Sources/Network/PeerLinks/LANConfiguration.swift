/// How to meet on the local network. It is here, and not with the LAN, because a report carries it.
package struct LANConfiguration: Codable, Equatable, Sendable {
    /// Such as `_shakematch._tcp`.
    package var serviceType: String
    /// The room. Only devices with equal scopes meet.
    package var scope: String
    /// "HOST:PORT", ":PORT" or "PORT". Nil takes any free port, on every address.
    package var listen: String?
    /// "HOST:PORT" of each device to greet, whether or not it is discovered.
    package var peers: [String]
    /// Whether to use Avahi at all.
    package var discovery: Bool
    package var allowedInterfaces: [String]
    package var deniedInterfaces: [String]
    /// More to advertise. Each key, an equals sign and its value must fit in 253 bytes.
    package var info: [String: String] = [:]
    package var advertises = true
    package var browses = true
    /// Looks at who is there, without being advertised or found.
    package var isObserver = false

    package init(
        serviceType: String, scope: String = "", listen: String? = nil, peers: [String] = [],
        discovery: Bool = true, allowedInterfaces: [String] = [], deniedInterfaces: [String] = []
    ) {
        self.serviceType = serviceType
        self.scope = scope
        self.listen = listen
        self.peers = peers
        self.discovery = discovery
        self.allowedInterfaces = allowedInterfaces
        self.deniedInterfaces = deniedInterfaces
    }
}
