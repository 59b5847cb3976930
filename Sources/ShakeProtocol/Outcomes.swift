/// How far this device has come with one peer.
@nonexhaustive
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
@nonexhaustive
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
        }
    }
}
