/// How far this device has come with one peer.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum PeerState: String, Codable, Sendable {
    /// The peer is at rest.
    case notShaking
    /// The peer says that it is being shaken.
    case shaking
    /// Both have said yes, and the cards are on their way.
    case matched
    /// The peer has this device's card on its disk.
    case sent
}

/// Why a shake led to no exchange. No card was sent.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum NoMatchReason: String, CaseIterable, Codable, Sendable {
    /// No other device was shaken at the same time.
    case nobody
    /// Several devices could be the partner, and none was picked.
    case ambiguous
    /// One of the two people said no.
    case declined
    /// The code was not answered in time.
    case unanswered
    /// The partner's device stopped or lost its link before both had said yes.
    case left
    /// The partner's key is blocked on this device.
    case blocked
    /// The partner was heard, but no link to it could be made or kept.
    case unreachable
    /// The devices had to move as one, and did not.
    case notTogether
    /// The devices had to move as one, and too many others began to shake at the same moment.
    case tooBusy
    /// The devices had to move as one, and the network was too slow to compare their motion.
    case slowNetwork
    /// This shake has shown as many codes as one may.
    case tooManyCodes
    /// This device was shaken for too long on end.
    case tooLong
    /// This device was shaken too often.
    case tooOften
    /// The partner speaks another version of the protocol, or broke it.
    case incompatible

    /// What happened and what to do about it, for a person.
    public var advice: String {
        switch self {
        case .nobody: "No device that could match was shaking. Shake both at the same time, in the same mode."
        case .ambiguous: "Several devices were shaking, and none was picked as the partner. Shake again."
        case .declined: "The exchange was declined."
        case .unanswered: "The code wasn't confirmed. Shake again, and say yes on both devices."
        case .left: "The other device left, or lost its connection. Shake again when it is back."
        case .blocked: "You have blocked that device, so it got nothing."
        case .unreachable: "The other device couldn't be reached. Check the network and its firewall, and shake again."
        case .notTogether: "The devices didn't move as one. Hold both in one hand and shake for three seconds."
        case .tooBusy: "The room is too busy to match by motion. Wait until fewer are shaking, and shake again."
        case .slowNetwork:
            "The network was too slow to compare the two motions. Try a faster one, or compare a code instead."
        case .tooManyCodes: "One shake shows at most four codes. Shake again."
        case .tooLong: "This device was shaken for too long. Let it rest, then shake for about three seconds."
        case .tooOften: "This device was shaken too often. Let it rest for a minute."
        case .incompatible: "The other device runs another version. Please update both."
        }
    }

    /// What the partner is told when this device gives up. The rest is none of its business, or no advice for it.
    var forPeer: NoMatchReason {
        switch self {
        case .blocked: .declined
        case .tooLong, .tooOften: .nobody
        default: self
        }
    }
}

/// How one direction of an exchange failed.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum ExchangeFailure: String, CaseIterable, Codable, Sendable {
    /// This device's card was sent, but no receipt came.
    case unconfirmed
    /// The peer's card never arrived.
    case notReceived
    /// The peer's card arrived, but could not be stored here.
    case notStored
    /// The peer could not store this device's card.
    case peerCouldNotStore
    /// The text of the peer's card arrived, but its picture didn't.
    case incomplete
    /// The peer shook with this device's group, but the two never reached each other.
    case missed

    /// What happened and what to do about it, for a person.
    public var explanation: String { explanation(for: "card") }

    /// - Parameter noun: What is swapped.
    package func explanation(for noun: String) -> String {
        switch self {
        case .unconfirmed: "Your \(noun) was sent, but no receipt came. Ask whether it arrived, or shake again."
        case .notReceived: "The other \(noun) never arrived. Shake again."
        case .notStored: "The other \(noun) arrived, but could not be stored."
        case .peerCouldNotStore: "The other device could not store your \(noun)."
        case .incomplete: "The other \(noun) arrived without its picture. Shake again to get that too."
        case .missed: "Someone who shook with you couldn't be reached. Shake again to try once more."
        }
    }
}
