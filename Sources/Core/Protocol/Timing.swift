/// The spans of time, in seconds, that are the same on every way to meet.
package enum Timing {
    /// A shake that starts this soon after the last one ended is the same gesture, after a pause.
    static let pause = 1.5
    package static let longestShake = 20.0
    /// How long shakes are remembered.
    static let memory = 60.0
    /// With the limit on shakes a minute, this bounds the seconds of shaking in a minute.
    static let meanShake = 3.5

    /// The device with the higher run id lets the other dial first.
    static let dialStagger = 0.25
    /// However steadily the bytes come. The largest payloads take a third of this at 100 kbit/s shared by both.
    package static let longestTransfer = 300.0
    /// An attachment that takes longer than this has its progress shown, and its text stored ahead.
    static let slowTransfer = 0.25
    /// What each further exchange that is under way adds to a wait, since all share one radio and processor.
    static let slackPerExchange = 2.0

    // Comparing motion, counted from this device's start.

    /// The most by which two detectors in one hand disagree about the start.
    static let togetherStart = 0.15
    /// What the network's delay may add to a start before the two ends have compared their estimates.
    static let startSlack = 0.2
    /// The same on a network that is too slow, which is worth one link to find out.
    static let slowStart = 1.0
    package static let motionWindow = 2.3
    package static let commitsClose = 2.7
    /// More than `togetherStart` after the close, so that what we reveal is too late for our partner's commitments.
    package static let reveal = 2.88
    static let revealsClose = 3.8
    /// A link that takes longer than this to carry a `hello` has too much delay for the steps above.
    static let slowLink = 0.8
}

/// Everything that the matcher waits for. Slow ways and busy devices lengthen a wait here, and nowhere else.
package enum Wait {
    /// Before a standing yes: a rival is heard only once its shake is detected.
    case rivals
    /// After the shake: a partner who began just before its end.
    case latePartner
    /// After the shake: how long it is announced to those who may pick it.
    case announcing
    /// The next hint of a peer that is shown as shaking.
    case nextHint
    /// Long enough for TCP and TLS to get through heavy loss.
    case firstLink
    /// The outcome of one dial.
    case dial
    /// A new link after the peer hung up. It is short, so that the person soon learns that it has left.
    case newLink
    /// Any word that the peer owes. A link can die without closing, so another is then dialled.
    case reply
    case firstFrame
    /// A use for a link that no pairing needs.
    case idleLink
    /// A person's pick or yes.
    case answer
    /// Anything that brings an exchange forward. A link that is back within 30 s still has time to finish.
    case progress

    /// - Parameter slack: What other exchanges that are under way excuse.
    package func seconds(in surroundings: Surroundings = Surroundings(), slack: Double = 0) -> Double {
        switch self {
        case .rivals: 1.9 + surroundings.hintDelay
        case .latePartner: 1.5 + surroundings.hintDelay + slack
        case .announcing: 1.5 + 5 * surroundings.hintDelay
        case .nextHint: 3 + surroundings.hintDelay
        case .firstLink: 10 + surroundings.dialDelay
        case .dial: 5 + surroundings.dialDelay
        case .newLink: 0.8 + surroundings.dialDelay
        case .reply: 6 + slack
        case .firstFrame: 5 + slack
        case .idleLink: 1.5
        case .answer: 45 + slack
        case .progress: 33
        }
    }
}
