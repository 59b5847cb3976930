extension ShakeDevice {
    /// Something that a device has seen or done. `peer` is another device's id for its present run.
    @nonexhaustive
    public enum Event: Sendable {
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
        /// The exchange with a peer has moved on.
        case state(PeerState, peer: String)
        /// Six digits that both devices show. With `needsAnswer`, call ``ShakeDevice/answer(accept:peer:)``.
        case confirm(code: String, peer: String, needsAnswer: Bool)
        /// A card has arrived and is on disk. `isNew` is false for someone met before.
        case received(Contact, peer: String, isNew: Bool)
        /// A shake led to no exchange, and nothing was sent.
        case noMatch(NoMatchReason)
        /// Now is the moment for both partners to shake again.
        case shakeAgain
        /// A match was made, but one direction of its exchange failed.
        case failed(Failure, peer: String)
        /// Something for a person to read, such as a missing sensor, with its fix.
        case notice(String)
    }

    /// How one direction of an exchange failed.
    @nonexhaustive
    public enum Failure: String, Sendable {
        /// This device's profile was sent, but no receipt came.
        case unconfirmed
        /// The peer's profile never arrived.
        case notReceived
        /// The peer's profile arrived, but could not be stored here.
        case notStored
        /// The peer could not store this device's profile.
        case peerCouldNotStore

        /// What happened and what to do about it, for a person.
        public var explanation: String {
            switch self {
            case .unconfirmed: "Your profile was sent, but no receipt came. Ask whether it arrived, or shake again."
            case .notReceived: "The other profile never arrived. Shake again."
            case .notStored: "The other profile arrived, but could not be stored."
            case .peerCouldNotStore: "The other device could not store your profile."
            }
        }
    }
}

/// An event with the moment at which it happened.
package struct TimedEvent: Sendable {
    package let event: ShakeDevice.Event
    /// Unix seconds.
    package let time: Double
}
