import FoundationEssentials
import PeerLinks

/// Somebody nearby. Two peers are equal when their keys are, whatever their names.
public struct Peer: Hashable, Identifiable, Sendable, CustomStringConvertible {
    /// The SHA-256 fingerprint of the peer's public key, as 64 hexadecimal digits. Connecting proves it.
    public let id: String
    /// What the peer calls itself: 1 to 63 bytes of UTF-8 with no control characters. Anyone can take any name.
    public let displayName: String

    package init?(id: String, displayName: String) {
        guard id.hexadecimalBytes?.count == 32, displayName.isFitForAName else { return nil }
        self.id = id
        self.displayName = displayName
    }

    public var description: String { displayName }

    public static func == (left: Peer, right: Peer) -> Bool {
        left.id == right.id
    }

    public func hash(into hasher: inout Hasher) {
        hasher.combine(id)
    }
}

/// Who you are to others: a display name and a private key.
public struct PeerIdentity: Sendable {
    /// You, as others see you.
    public let peer: Peer
    package let key: DeviceKey

    /// Makes an identity.
    ///
    /// - Parameters:
    ///   - displayName: 1 to 63 bytes of UTF-8, with no control characters.
    ///   - keyFile: Where to keep the key, so that you are the same peer in every run. The file is made on first use,
    ///     readable only by you, in a folder that must exist. Without it, each identity is a new peer.
    public init(displayName: String, keyFile: URL? = nil) throws(NearbyError) {
        let badName = NearbyError.invalidArgument(
            "Cannot use the display name \(String(displayName.prefix(80)).debugDescription): it must be 1 to 63 bytes "
                + "of UTF-8, with no control characters.")
        guard displayName.isFitForAName else { throw badName }
        let path = try keyFile?.localPath()
        do {
            key = if let path { try DeviceKey(storedAt: path) } else { try DeviceKey() }
        } catch {
            throw .system(error.description)
        }
        guard let peer = Peer(id: key.fingerprint, displayName: displayName) else { throw badName }
        self.peer = peer
    }
}

/// What ``PeerSession/Options/verifyPeer`` is given to judge.
public struct PeerCertificate: Sendable {
    /// The peer, which has proved that it holds the key.
    public let peer: Peer
    /// Its self-signed X.509 certificate, in DER.
    public let der: Data
    /// Six digits. If both people see the same ones, nobody is between their devices.
    public let checkCode: String
}

/// How a peer stands to a session.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum ConnectionState: Hashable, Sendable {
    /// It is not in the session.
    case notConnected
    /// It has been invited, accepted or introduced.
    case connecting
    /// Messages, streams and resources can be sent to it.
    case connected
}
