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
        /// If false, Avahi is never called, and peers meet by ``PeerSession/connectionData`` alone.
        public var usesDiscovery = true

        /// The defaults.
        public init() {}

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
