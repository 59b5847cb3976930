import ShakeMotion

/// An open, encrypted link that carries ordered frames.
package struct LinkInfo: Equatable, Sendable {
    package var id: Int
    /// The peer's run id.
    package var peer: String
    /// The fingerprint of the key that the peer uses for the links of its run. It says nothing of who the peer is.
    package var linkKey: String
    package var isWithinThisMachine: Bool

    package init(id: Int, peer: String, linkKey: String, isWithinThisMachine: Bool = false) {
        self.id = id
        self.peer = peer
        self.linkKey = linkKey
        self.isWithinThisMachine = isWithinThisMachine
    }
}

/// Why a received payload was not stored. The peer is told this, and no more.
package enum StoreFailure: String, Sendable {
    case diskFull, other
}

extension Matcher {
    /// Something that happened. All times are seconds on the one steady clock that `handle(_:at:)` is given.
    package enum Event: Sendable {
        case surroundingsChanged(Surroundings)
        case heard(Hint, from: String)
        case dialFailed(peer: String)
        case linkOpened(LinkInfo)
        case received(Frame, link: Int)
        /// Something came that is no frame.
        case garbled(WireError, link: Int)
        /// `byPeer` is false where the way failed, which says nothing of whether the peer is still there.
        case linkClosed(Int, byPeer: Bool)

        /// `pressed` is a shake asked for by a button or a command, which has no motion.
        case shakeBegan(start: Double, pressed: Bool)
        case shakeEnded
        /// The answer to `Effect.readMotion`.
        case motion([MotionSample])
        case woke

        /// The user's yes to a code on show, which gives this in place of the usual, if it isn't nil.
        case accepted(code: String, giving: Disclosure?)
        /// The user's no to a code on show, or with nil to the choice.
        case declined(code: String?)
        /// The user says that the partner shows this number.
        case picked(number: String)
        /// The user has gone, so every match is off whose payloads aren't yet on their way.
        case cancelled
        /// The run is ending, so those exchanges too are reported as far as they came.
        case stopping

        /// What a yes gives from now on.
        case disclosureChanged(Disclosure)
        /// The fingerprints of all lasting keys to refuse from now on.
        case blockedChanged(Set<String>)
        /// The answer to `Effect.store`; a nil failure means that the payload is durably kept.
        case storeFinished(request: Int, failure: StoreFailure?)

        package init(bytes: [UInt8], link: Int) {
            do { self = .received(try Frame(bytes: bytes), link: link) } catch { self = .garbled(error, link: link) }
        }
    }
}
