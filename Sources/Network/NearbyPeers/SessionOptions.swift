import PeerLinks
import ShakeSystem

/// A further way for peers to meet, such as `.bluetooth()` from the product PeerLinksBluetooth.
public typealias Way = PeerLinks.Way

extension PeerSession {
    /// How a session behaves. The defaults suit most applications.
    public struct Options: Sendable {
        /// The size of the session, you included, from 2 to 256. A peer that is still connecting takes a place.
        public var maximumPeers = 64
        /// The largest reliable message that you take, in bytes. Peers learn it, and can't send a larger one.
        public var maximumMessageSize = 16 << 20
        /// Whether your peers are connected to each other, and you to theirs, with no further invitation.
        public var introducesPeers = true
        /// Judges each peer before it connects, whether invited, inviting or introduced. It may take its time, to ask a
        /// person, and is cancelled if the peer gives up. Without it, any key will do.
        public var verifyPeer: (@Sendable (PeerCertificate) async -> Bool)?
        /// Where to listen for both TCP and UDP, as `"HOST:PORT"` or `":PORT"`. By default, any free port everywhere.
        public var listenAddress: String?
        /// The interfaces to use, by patterns such as `wl*`. Empty means all.
        public var allowedInterfaces: [String] = []
        /// The interfaces to leave alone, such as `docker*`.
        public var deniedInterfaces: [String] = []
        /// If false, Avahi is never called, and peers meet by ``ways`` and ``PeerSession/connectionData`` alone.
        public var usesDiscovery = true
        /// Ways to meet beside the local network: `.bluetooth()`, from the product PeerLinksBluetooth.
        public var ways: [Way] = []
        /// Seconds for which an introduced peer is called, and in which a stranger must get to its invitation.
        package var joinLimit = 60.0
        package var openingLimit = 20.0

        /// The defaults.
        public init() {}

        @EventLoop
        func openWays(for serviceType: String) throws(NearbyError) -> [any MeetingWay] {
            let opened: [any MeetingWay]
            do {
                opened = try ways.map { try $0.open(Way.Place(application: "nearbypeers", room: serviceType)) }
            } catch {
                throw NearbyError(starting: error)
            }
            guard opened.allSatisfy({ $0.pace.isSlow }) else {
                throw .invalidArgument("Cannot make a session on that way: only Bluetooth can join the local network.")
            }
            return opened
        }

        func validate() throws(NearbyError) {
            guard (2...256).contains(maximumPeers) else {
                throw .invalidArgument("Cannot make a session of \(maximumPeers) peers: choose from 2 to 256.")
            }
            guard (0...1 << 30).contains(maximumMessageSize) else {
                throw .invalidArgument("Cannot take messages of \(maximumMessageSize) bytes: choose from 0 to 1 GiB.")
            }
        }
    }
}

extension NearbyError {
    init(starting error: any Error) {
        self = (error as? NetworkError)?.isBadInput == true ? .invalidArgument("\(error)") : .system("\(error)")
    }
}
