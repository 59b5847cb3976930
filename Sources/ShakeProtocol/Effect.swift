import ShakeProfiles

extension Matcher {
    /// Something for the engine to do. Carry out a whole list, in order, before handling the events that it causes.
    package enum Effect: Equatable, Sendable {
        /// Send a hint to one peer, or with nil to all.
        case announce([UInt8], to: String?)
        /// Answer with `linkOpened` or `dialFailed`.
        case dial(peer: String)
        case send([UInt8], link: Int)
        /// Close the link once what was sent has left. No `linkClosed` is needed.
        case close(link: Int)
        /// Give `woke` at this time. There is one timer: this replaces any earlier request.
        case wake(at: Double)
        /// Answer at once with `motion`.
        case readMotion(from: Double, to: Double)
        /// Commit a valid profile to disk, and answer with `storeFinished`.
        case store(Profile, request: Int, peer: String, key: String)
        case report(Report)
    }

    /// Something to tell the user.
    package enum Report: Equatable, Sendable {
        case state(peer: String, PeerState)
        /// Show six digits. Without `needsAnswer` only the peer's user was asked, and needs them to compare.
        case confirm(peer: String, code: String, needsAnswer: Bool)
        /// A shake came to nothing. With `cueIn`, `shakeAgainNow` follows after that many seconds.
        case noMatch(NoMatchReason, cueIn: Double?)
        case shakeAgainNow
        /// Our profile was sent, but no receipt came: the peer may or may not have it.
        case unconfirmed(peer: String)
        /// The match was made, but the peer's profile never arrived.
        case notReceived(peer: String)
        case peerCouldNotStore(peer: String, StoreFailure)
        /// The peer broke the protocol, and its link was closed. The message is a whole sentence.
        case mistake(peer: String, message: String)
        /// A match has ended in both directions. `gave`: the peer has our profile. `got`: we stored the peer's.
        /// `complete`: nothing failed, so a direction that is false is one in which nothing was offered.
        case exchangeFinished(peer: String, gave: Bool, got: Bool, complete: Bool)
        /// Nothing more will come of one shake. `exchanges` counts those in which a profile went either way;
        /// `willCue` says that the user was asked to shake again.
        case attemptOver(exchanges: Int, willCue: Bool)
    }
}
