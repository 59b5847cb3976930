import FoundationEssentials
import ShakeSystem

/// A peer's request to connect. Answer at once, or keep it and answer later; one that you let go of is declined.
public struct Invitation: Sendable {
    /// Who asks. It has proved that it holds its key.
    public let peer: Peer
    /// What the peer passed to ``PeerSession/invite(_:context:timeout:)``.
    public let context: Data
    /// Six digits. If both people see the same ones, nobody is between their devices.
    public let checkCode: String

    private let attempt: Attempt
    private let lifetime: Lifetime

    init(peer: Peer, context: Data, checkCode: String, attempt: Attempt) {
        (self.peer, self.context, self.checkCode, self.attempt) = (peer, context, checkCode, attempt)
        lifetime = Lifetime { attempt.decline() }
    }

    /// Says yes, and returns once the peer is connected. Throws if it has given up meanwhile, or the session is full.
    public func accept() async throws(NearbyError) {
        try await attempt.consentAndWait()
    }

    /// Says no. Does nothing once the invitation is answered or has ended.
    public func decline() {
        EventLoop.post { attempt.decline() }
    }
}
