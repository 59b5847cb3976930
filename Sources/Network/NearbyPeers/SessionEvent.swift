extension PeerSession {
    /// Something that has happened to a session.
    #if hasAttribute(nonexhaustive)
        @nonexhaustive
    #endif
    public enum Event: Sendable {
        /// Browsing has found a peer. What it advertises is unproved until it connects.
        case found(Peer, info: [String: String])
        /// A peer that was found advertises other discovery info now.
        case infoChanged(Peer, info: [String: String])
        /// A peer that was found has gone or is hidden, or browsing has stopped. It may still be connected.
        case lost(Peer)
        /// A peer asks to connect.
        case invitation(Invitation)
        /// The peer's invitation needs no answer any more: it gave up, or is joining by another way.
        case invitationEnded(from: Peer)
        /// A peer is joining, has joined or has left.
        case stateChanged(Peer, ConnectionState)
        /// A peer has sent a message.
        case message(Message)
        /// A peer offers a file.
        case resource(IncomingResource)
        /// A peer has opened a stream.
        case stream(IncomingStream)
        /// Advertising or browsing is in trouble. The session keeps trying, and connected peers stay.
        case problem(NearbyError)
    }
}
