/// Everything that can go wrong in this library. Its `description` is a sentence for a person.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum NearbyError: Error, Hashable, Sendable, CustomStringConvertible {
    /// A name, an option or a value can't be used, for this reason.
    case invalidArgument(String)
    /// This machine refused something, such as a file or a port.
    case system(String)
    /// Advertising or browsing doesn't work at the moment, usually because Avahi is not running.
    case discoveryFailed(String)
    /// Another Bonjour service has this name, and renaming is off.
    case nameTaken(String)
    /// No connection could be made in either direction.
    case unreachable(String)
    /// The peer said no, or takes no invitations.
    case declined
    /// ``PeerSession/Options/verifyPeer`` said no, on this side or the other.
    case certificateRefused
    /// This session or the peer's has reached ``PeerSession/Options/maximumPeers``.
    case sessionFull
    /// The peer has too many invitations, streams or resources waiting.
    case busy
    /// The time ran out.
    case timedOut
    /// The task was cancelled, or this side called it off.
    case cancelled
    /// The peer called it off.
    case cancelledByPeer
    /// The peer is not in the session.
    case notConnected(Peer)
    /// The connection broke, or the peer did not keep to the protocol.
    case connectionLost(String)
    /// The message has more bytes than the peer or the kind of delivery takes.
    case messageTooLarge(limit: Int)
    /// The message doesn't hold a value of the type that was asked for.
    case undecodable(String)
    /// The peer's disk has no room for the resource.
    case peerOutOfSpace
    /// The peer could not read or write the resource's file.
    case peerFileFailed
    /// The session is suspended or closed.
    case inactive

    public var description: String {
        switch self {
        case .invalidArgument(let text), .system(let text), .discoveryFailed(let text), .undecodable(let text): text
        case .nameTaken(let name): "Another service is called \(name.debugDescription). Choose another name."
        case .unreachable(let reason):
            "Cannot reach the peer (\(reason)). Check that it is running, and that a firewall on one side at least "
                + "lets its port in, for TCP and UDP."
        case .declined: "The peer declined."
        case .certificateRefused: "One side refused the other's certificate."
        case .sessionFull: "The session has no room for another peer."
        case .busy: "The peer has too much waiting for it. Try again later."
        case .timedOut: "No answer came in time."
        case .cancelled: "It was cancelled."
        case .cancelledByPeer: "The peer cancelled."
        case .notConnected(let peer): "\(peer) is not connected."
        case .connectionLost(let reason): "The connection to the peer was lost: \(reason)."
        case .messageTooLarge(let limit): "The message is over \(limit) bytes. Send it as a stream or a resource."
        case .peerOutOfSpace: "The peer's disk is full."
        case .peerFileFailed: "The peer could not read or write the file."
        case .inactive: "The session is suspended or closed."
        }
    }
}
