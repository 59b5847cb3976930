/// Decides when a run ends by itself: after one shake, or with its replay. It holds only while nothing is under way.
struct Ending {
    /// A shake that must be repeated is still one attempt. This covers the wait for the cue, and following it.
    static let patienceAfterCue = 20.0

    let afterOneShake: Bool
    let withReplay: Bool
    private var afterShake: Double?
    private var afterReplay: Double?

    init(afterOneShake: Bool, withReplay: Bool) {
        self.afterOneShake = afterOneShake
        self.withReplay = withReplay
    }

    var time: Double? { [afterShake, afterReplay].compactMap { $0 }.min() }

    mutating func attemptEnded(willCue: Bool, at now: Double) {
        if afterOneShake { afterShake = now + (willCue ? Self.patienceAfterCue : 0) }
    }

    mutating func replayEnded(at now: Double) {
        if withReplay { afterReplay = now }
    }
}
