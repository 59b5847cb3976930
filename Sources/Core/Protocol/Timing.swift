/// Every span of time in the protocol, in seconds.
package enum Timing {
    // Picking a partner by timing.

    /// A rival is heard only once its shake is detected, so a decision waits this long after the start.
    static let rivalWait = 1.9
    /// A friend who began just before our shake ended is heard within this time.
    static let lateJoin = 1.5
    /// In a crowd, starts this near make a candidate.
    static let nearStart = 1.0
    /// From start to start, two shakes this near are in a row.
    static let inARow = 20.0
    /// The cue to shake again comes at least this long after the start.
    static let firstCue = 4.0
    /// Between the cues of devices that collided: enough that their next starts aren't near.
    static let turn = 2.5
    /// A shake that starts this soon after one that found a partner may be the same gesture, after a break.
    static let breather = 1.5
    /// Starts nearer than this can't be put in order.
    static let sameStart = 0.1

    /// An advertisement can't age by itself, so its hint is made anew this often.
    static let renewal = 0.25

    // Comparing motion, counted from this device's start.

    static let togetherStart = 0.15
    /// What the network's delay may add to a start before the two ends have compared their estimates.
    static let startSlack = 0.2
    package static let motionWindow = 2.3
    package static let commitsClose = 2.7
    /// More than `togetherStart` after the close, so that what we reveal is too late for our partner's commitments.
    package static let reveal = 2.88
    static let revealsClose = 3.8
    /// A link that takes longer than this to carry a `hello` has too much delay for the steps above.
    static let slowLink = 0.8

    // Finishing.

    static let firstLink = 5.0
    /// The silence after which an exchange is given up. A link that is back within 30 s still has time to finish.
    package static let resume = 33.0
    /// However steadily the bytes come. The largest payloads take a sixth of this at 100 kbit/s shared by both.
    package static let longestTransfer = 300.0
    /// An attachment that takes longer than this has its progress shown, and the rest of its payload stored ahead.
    static let slowTransfer = 0.25
    package static let answer = 45.0
    /// The end with the higher run id lets the other dial first.
    static let dialStagger = 0.25
    static let dialAnswer = 5.0
    /// A link can die without closing, so after this much silence another is dialled.
    static let stall = 6.0
    /// What each further exchange that is under way adds to the waits here, since all share one radio and processor.
    static let slackPerExchange = 2.0
    static let silentLink = 5.0
    static let idleLink = 1.5
    /// A peer that is shown as shaking and isn't heard for this long is shown at rest.
    static let silentShaker = 3.0

    // Shaking too much.

    package static let longestShake = 20.0
    static let memory = 60.0
    /// With the limit on shakes a minute, this bounds the seconds of shaking in a minute.
    static let meanShake = 3.5
}
