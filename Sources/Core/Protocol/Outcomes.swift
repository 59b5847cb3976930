/// How far this device has come with one peer.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum PeerState: String, Codable, Sendable {
    /// The peer is at rest.
    case notShaking
    /// The peer says that it is being shaken.
    case shaking
    /// Each device has picked the other.
    case matched
    /// The peer has this device's profile on its disk.
    case sent
}

/// Why a shake led to no exchange. Nothing was sent.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum NoMatchReason: String, CaseIterable, Codable, Sendable {
    /// No other device was shaken at the same time.
    case nobody
    /// In a crowd, one shake is not enough to be sure of the partner.
    case shakeAgain
    /// Several devices could be the partner.
    case ambiguous
    /// One of the two people said no.
    case declined
    /// The check code was not answered in time.
    case unanswered
    /// The partner was heard, but no link to it could be made or kept.
    case unreachable
    /// The devices had to move as one, and did not.
    case notTogether
    /// This device was shaken for too long on end.
    case tooLong
    /// This device was shaken too often.
    case tooOften
    /// The partner needs something that this version lacks, or broke the protocol.
    case incompatible
    /// The devices had to move as one, and the network was too slow to compare their motion.
    case slowNetwork

    /// What happened and what to do about it, for a person.
    public var advice: String {
        switch self {
        case .nobody: "No device that could match was shaking. Shake both at the same time, in the same mode."
        case .shakeAgain: "One shake isn't enough to be sure here. When either device says so, both shake again."
        case .ambiguous:
            "Others were shaking too. When either device says so, both shake again, or shake the two in one hand."
        case .declined: "The exchange was declined."
        case .unanswered: "The code wasn't confirmed in time. Shake again, and accept on both devices."
        case .unreachable: "The other device couldn't be reached. Check the network and its firewall, and shake again."
        case .notTogether: "The devices didn't move as one. Hold both in one hand and shake for three seconds."
        case .tooLong: "This device was shaken for too long. Let it rest, then shake for about three seconds."
        case .tooOften: "This device was shaken too often. Let it rest for a minute."
        case .incompatible: "The other device speaks a different protocol. Update both."
        case .slowNetwork:
            "The network was too slow to compare the two motions. Try a faster one, or confirm a code instead."
        }
    }
}

/// How one direction of an exchange failed.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum ExchangeFailure: String, Sendable {
    /// This device's profile was sent, but no receipt came.
    case unconfirmed
    /// The peer's profile never arrived.
    case notReceived
    /// The peer's profile arrived, but could not be stored here.
    case notStored
    /// The peer could not store this device's profile.
    case peerCouldNotStore
    /// The text of the peer's profile arrived, but its picture didn't.
    case incomplete
    /// The peer shook with this device's group, but the two never reached each other.
    case missed

    /// What happened and what to do about it, for a person.
    public var explanation: String {
        switch self {
        case .unconfirmed: "Your profile was sent, but no receipt came. Ask whether it arrived, or shake again."
        case .notReceived: "The other profile never arrived. Shake again."
        case .notStored: "The other profile arrived, but could not be stored."
        case .peerCouldNotStore: "The other device could not store your profile."
        case .incomplete: "The other profile arrived without its picture. Shake again to get that too."
        case .missed: "Someone who shook with you couldn't be reached. Shake again to try once more."
        }
    }
}
