import FoundationEssentials

/// Bytes that a peer sent in one piece.
public struct Message: Sendable {
    /// How a message travels. Either way it is encrypted, and arrives whole or not at all.
    #if hasAttribute(nonexhaustive)
        @nonexhaustive
    #endif
    public enum Delivery: Hashable, Sendable {
        /// Once and in order, for as long as the peer stays connected.
        case reliable
        /// In DTLS datagrams of its own, up to 16 KiB. It may be lost or overtaken, but never waits for another.
        case unreliable
    }

    /// Who sent it.
    public let sender: Peer
    /// What was sent. For an `Encodable` value, this is its JSON.
    public let data: Data
    /// How it came. Where datagrams don't pass, unreliable messages come by the reliable connection.
    public let delivery: Delivery

    /// The value that the peer sent.
    public func decode<Value: Decodable>(_ type: Value.Type = Value.self) throws(NearbyError) -> Value {
        do {
            return try JSONDecoder().decode(type, from: data)
        } catch {
            throw .undecodable("Cannot read the message from \(sender) as \(type): \(error)")
        }
    }
}
