/// A payload for the inbox. A slow one comes twice under one `request`: first without its attachment, and then whole.
package struct Delivery: Equatable, Sendable {
    package var parcel: Parcel
    package let request: Int
    package let peer: String
    /// The fingerprint of the sender's key.
    package let key: String
}

extension Matcher {
    /// Something for the device to do. Carry out a whole list, in order, before handling the events that it causes.
    package enum Effect: Equatable, Sendable {
        /// Send a hint to one peer, or with nil to all.
        case announce(Hint, to: String?)
        /// Answer with `linkOpened` or `dialFailed`.
        case dial(peer: String)
        case send([UInt8], link: Int)
        /// Close the link once what was sent has left. No `linkClosed` is needed.
        case close(link: Int)
        /// Give `woke` at this time. There is one timer: this replaces any earlier request.
        case wake(at: Double)
        /// Answer at once with `motion`.
        case readMotion(from: Double, to: Double)
        /// Keep a valid payload durably. If it is whole, answer with `storeFinished`.
        case store(Delivery)
        case report(Report)
    }

    /// Something to tell the user.
    package enum Report: Equatable, Sendable {
        /// The standing is now that of the shake with this start, so what came of earlier ones goes off show.
        case movedOn(start: Double)
        case state(peer: String, PeerState)
        /// Show six digits. Without `needsAnswer` only the peer's user was asked, and needs them to compare.
        case confirm(peer: String, code: String, needsAnswer: Bool)
        /// A shake came to nothing. With `cueIn`, `shakeAgainNow` follows after that many seconds.
        case noMatch(NoMatchReason, cueIn: Double?)
        case shakeAgainNow
        /// How much of both attachments has crossed a slow link, from 0 to 1.
        case progress(peer: String, fraction: Double)
        case failed(ExchangeFailure, peer: String)
        /// Follows `peerCouldNotStore`, if that was why.
        case peerDiskIsFull
        /// The peer broke the protocol, and its link was closed. The message is a whole sentence.
        case mistake(peer: String, message: String)
        /// A match has ended in both directions. `gave`: the peer has our payload. `got`: we stored the peer's.
        /// `complete`: nothing failed, so a direction that is false is one in which nothing was offered.
        case exchangeFinished(peer: String, gave: Bool, got: Bool, complete: Bool)
        /// Nothing more will come of one shake. `exchanges` counts those in which a payload went either way;
        /// `willCue` says that the user was asked to shake again.
        case attemptOver(exchanges: Int, willCue: Bool)
    }
}
