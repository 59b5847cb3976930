extension Matcher {
    /// Something for the device to do. Carry out a whole list, in order, before handling the events that it causes.
    package enum Effect: Equatable, Sendable {
        /// Tell everyone of this shake, at each way's own pace, until the next such effect. Nil stops that.
        case announce(Announcement?)
        /// Send one hint to one peer.
        case tell(Hint, to: String)
        /// Answer with `linkOpened` or `dialFailed`.
        case dial(peer: String)
        case send(Frame, link: Int)
        /// Close the link once what was sent has left. No `linkClosed` is needed.
        case close(link: Int)
        /// Give `woke` at this time. There is one timer: this replaces any earlier request.
        case wake(at: Double)
        /// Answer at once with `motion`.
        case readMotion(from: Double, to: Double)
        /// Keep a payload durably. If it is whole, answer with `storeFinished`.
        case store(ReceivedPayload)
        case report(Report)
    }

    /// Something to tell the user.
    package enum Report: Equatable, Sendable {
        /// The state is now that of the shake with this start, so what came of earlier ones goes off show.
        case attemptStarted(at: Double)
        case state(peer: String, PeerState)
        /// A choice has come on show, or is back because a code or a pick came to nothing.
        case choose(Choice)
        /// A code has come on show.
        case confirm(Prompt)
        case noMatch(NoMatchReason)
        /// How much of both payloads has crossed a slow link, from 0 to 1.
        case progress(peer: String, fraction: Double)
        case failed(ExchangeFailure, peer: String)
        /// Follows `peerCouldNotStore`, if that was why.
        case peerDiskIsFull
        /// A device is shaking that speaks an older protocol.
        case olderPeer
        /// The peer broke the protocol, and its link was closed. The message is a whole sentence.
        case mistake(peer: String, message: String)
        /// A match has ended in both directions. `gave`: the peer has our payload. `got`: we stored the peer's.
        /// `complete`: nothing failed, so a direction that is false is one in which nothing was offered.
        case exchangeFinished(peer: String, gave: Bool, got: Bool, complete: Bool)
        /// Nothing more will come of one shake. `exchanges` counts those in which a payload went either way.
        case attemptOver(exchanges: Int)
    }
}
