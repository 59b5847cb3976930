/// What a device knows about the network around it, for `peers` and `doctor`.
package struct NetworkReport: Codable, Sendable, Equatable {
    /// The outcome of opening a TCP connection.
    package enum PortCheck: String, Codable, Sendable {
        case untested
        case open
        /// No answer at all, which is how a firewall usually refuses.
        case dropped
        /// The host answered that nothing listens there, or that its firewall forbids it.
        case refused
        /// The host doesn't answer on its link.
        case hostUnreachable
        /// This machine has no route to the address.
        case noRoute

        package var hasFailed: Bool { self != .untested && self != .open }
    }

    package struct Peer: Codable, Sendable, Equatable {
        package var id: RunID
        /// How it is known: "lan", "broker" or "bluetooth".
        package var ways: [String]
        /// Those that answer come first.
        package var addresses: [String] = []
        /// Whether it answers greetings. If not, it is only advertised.
        package var answers = true
        /// Whether Avahi has seen it.
        package var isDiscovered = false
        /// Whether we can connect to it.
        package var outbound = PortCheck.untested
        /// Whether it can connect to us, by its own account.
        package var inbound = PortCheck.untested

        package init(id: RunID, way: String) {
            self.id = id
            ways = [way]
        }

        /// An exchange needs hints to pass, and a connection in one direction.
        package var isReachable: Bool { ways != ["lan"] || answers && !(outbound.hasFailed && inbound.hasFailed) }
    }

    /// An address given by hand at which no device answers.
    package struct SilentAddress: Codable, Sendable, Equatable {
        package var address: String
        /// False if it is a host name that can't be looked up.
        package var isResolved: Bool
        package var outbound: PortCheck

        package init(address: String, isResolved: Bool, outbound: PortCheck) {
            self.address = address
            self.isResolved = isResolved
            self.outbound = outbound
        }
    }

    /// How the connection to a broker fares, in words for a person.
    package struct Broker: Codable, Sendable, Equatable {
        package let isConnected: Bool
        package let detail: String
        package let fix: String?

        package init(isConnected: Bool, detail: String, fix: String? = nil) {
            self.isConnected = isConnected
            self.detail = detail
            self.fix = fix
        }
    }

    /// With neither an adapter nor a problem, it is still starting.
    package struct Bluetooth: Codable, Sendable, Equatable {
        /// The one that is in use, such as `hci0`.
        package let adapter: String?
        package let problem: Diagnosis?

        package init(adapter: String?, problem: Diagnosis?) {
            self.adapter = adapter
            self.problem = problem
        }
    }

    package var id: RunID
    /// Where this device listens on the local network.
    package var address: String?
    package var configuration: LANConfiguration?
    /// Nil if discovery is switched off.
    package var avahi: AvahiState?
    package var broker: Broker?
    package var bluetooth: Bluetooth?
    package var interfaces: [NetworkInterface] = []
    package var peers: [Peer] = []
    package var silentAddresses: [SilentAddress] = []
    /// Devices that are advertised in other rooms.
    package var peersElsewhere = 0
    /// Devices that are advertised with a version of the wire format that this one doesn't speak.
    package var peersOfOtherVersions = 0
    /// False if a broker or the like may have peers that the list can't show.
    package var isComplete = true
    /// False while more may be found by listening a little longer.
    package var isSettled = true
    /// Asking for a report has the ports checked again; this is true until the results are in.
    package var isChecking = false

    package init(id: RunID) {
        self.id = id
    }

    /// Lists a peer, once however many ways know it.
    package mutating func add(_ peer: Peer) {
        guard let index = peers.firstIndex(where: { $0.id == peer.id }) else { return peers.append(peer) }
        let ways = peers[index].ways + peer.ways
        if peers[index].addresses.isEmpty { peers[index] = peer }
        peers[index].ways = ways
    }
}

package enum AvahiState: String, Codable, Sendable {
    case starting
    case running
    case noDaemon
    /// There is no D-Bus system bus on which to ask for it.
    case noBus
    case unresponsive
}
