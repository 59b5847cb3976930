import ShakeMotion

/// An open, authenticated link that carries ordered frames.
package struct LinkInfo: Equatable, Sendable {
    package var id: Int
    /// The peer's run id.
    package var peer: String
    /// The fingerprint of the peer's key.
    package var key: String
    package var isDialer: Bool
    /// 32 bytes from the TLS exporter, the same at both ends and on no other link.
    package var secret: [UInt8]

    package init(id: Int, peer: String, key: String, isDialer: Bool, secret: [UInt8]) {
        self.id = id
        self.peer = peer
        self.key = key
        self.isDialer = isDialer
        self.secret = secret
    }
}

/// Why a received payload was not stored. The peer is told this, and no more.
package enum StoreFailure: String, Sendable {
    case diskFull, other
}

extension Matcher {
    /// Something that happened. All times are seconds on the one steady clock that `handle(_:at:)` is given.
    package enum Event: Sendable {
        case peerFound(String)
        case peerLost(String)
        /// Whether a peer can be heard only by radio.
        case peerIsSlow(String, Bool)
        /// `settled`: browsing has run long enough to trust the count. `complete`: every peer is found beforehand,
        /// which is not so with a broker. Until told, the machine takes it as complete but not settled.
        case census(settled: Bool, complete: Bool)
        case heard(Hint, from: String)
        case dialFailed(peer: String)
        case linkOpened(LinkInfo)
        case received(link: Int, bytes: [UInt8])
        /// More of a large frame has come, which shows that the link is slow and not dead.
        case trickled(link: Int)
        case linkClosed(Int)

        /// `pressed` is a shake asked for by a button or a command, which has no motion.
        case shakeBegan(start: Double, pressed: Bool)
        case shakeEnded
        /// The answer to `Effect.readMotion`.
        case motion([MotionSample])
        case woke
        /// The user wants to be left alone, so every match that isn't yet agreed is off.
        case paused
        /// The run is ending, so exchanges that are under way are reported as far as they came.
        case stopping

        /// The user's answer to the question about `peer`, or to the oldest open one.
        case answered(accept: Bool, peer: String?)
        /// What to give from now on; nil gives nothing.
        case offerChanged((any Payload)?)
        /// The fingerprints of all keys to refuse from now on.
        case blockedChanged(Set<String>)
        /// The answer to `Effect.store`; a nil failure means that the payload is durably kept.
        case storeFinished(request: Int, failure: StoreFailure?)
    }
}
