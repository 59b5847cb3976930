/// Something that a device has seen or done. `peer` is another device's id for its present run.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum DeviceEvent: Sendable {
    /// The device is listening at this `HOST:PORT`.
    case ready(address: String)
    /// Another device is near.
    case peerFound(String)
    /// Another device has left.
    case peerLost(String)
    /// This device is being shaken.
    case shakeBegan
    /// This device has come to rest.
    case shakeEnded
    /// This device's motion is nearly a shake. The status shows it for as long as that holds.
    case nudge(Nudge)
    /// The exchange with a peer has moved on.
    case state(PeerState, peer: String)
    /// Several devices could be the partner. Show this one's number, and call `pick(_:)` with the other's.
    /// It comes again whenever a pick or a code comes to nothing.
    case choose(Choice)
    /// Six digits that both devices show. With `needsAnswer`, ask the person and call `answer(accept:peer:)`.
    /// The status's `prompts` tell more about it.
    case confirm(code: String, peer: Partner, needsAnswer: Bool)
    /// How much of an exchange has crossed a slow link, from 0 to 1.
    case progress(Double, peer: String)
    /// On a slow link, the text of a card is on disk. `received` follows, with the picture if that comes.
    case textReceived(Contact, peer: String)
    /// A card has arrived and is on disk. `isNew` is false for someone met before.
    case received(Contact, peer: String, isNew: Bool)
    /// An exchange is over in both directions, so stopping now cuts nothing off with that peer.
    /// `gave`: the peer has kept what this device gives. `got`: this device has kept the peer's.
    case finished(peer: String, gave: Bool, got: Bool)
    /// A shake led to no exchange, and nothing was sent.
    case noMatch(NoMatchReason)
    /// One direction of an exchange failed.
    case failed(ExchangeFailure, peer: String)
    /// Something for a person to read, such as a missing sensor, with its fix.
    case notice(String)
}

/// The device that shows one code. An answer to it is for that code, and never lands on a newer one.
public struct Partner: Hashable, Sendable, CustomStringConvertible {
    /// The device's id for its present run.
    public let id: String
    let code: String

    /// Makes a partner, as for a test.
    public init(id: String, code: String) {
        self.id = id
        self.code = code
    }

    /// The same as `id`.
    public var description: String { id }
}

/// An event with the moment at which it happened.
package struct TimedEvent: Sendable {
    package let event: DeviceEvent
    /// Unix seconds.
    package let time: Double

    package init(event: DeviceEvent, time: Double) {
        self.event = event
        self.time = time
    }
}
