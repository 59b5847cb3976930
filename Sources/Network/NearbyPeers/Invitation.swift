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

    private let admission: Admission
    private let lifetime: Lifetime

    init(peer: Peer, context: Data, checkCode: String, admission: Admission) {
        self.peer = peer
        self.context = context
        self.checkCode = checkCode
        self.admission = admission
        lifetime = Lifetime { admission.decline() }
    }

    /// Says yes, and returns once the peer is connected. Throws if it has given up meanwhile, or the session is full.
    public func accept() async throws(NearbyError) {
        try await admission.consentAndWait()
    }

    /// Says no. Does nothing once the invitation is answered or has ended.
    public func decline() {
        EventLoop.post { admission.decline() }
    }
}
