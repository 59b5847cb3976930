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
    /// Six digits that both devices show. With `needsAnswer`, call `answer(accept:peer:)`.
    case confirm(code: String, peer: String, needsAnswer: Bool)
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
    /// Now is the moment for both partners to shake again.
    case shakeAgain
    /// One direction of an exchange failed.
    case failed(ExchangeFailure, peer: String)
    /// Something for a person to read, such as a missing sensor, with its fix.
    case notice(String)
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
