import ShakeMatch

/// What a device with no screen can say, each by a rhythm of its own.
package enum Signal: CaseIterable, Sendable {
    case shakeSeen, harder, question, done, failed

    /// The signal that announces a change of status, if it needs one.
    package init?(from old: Status, to new: Status) {
        if let question = new.soleQuestion, question.code != old.soleQuestion?.code {
            self = .question
            return
        }
        let isNewShake = new.isShaking && !old.isShaking
        let isNews = isNewShake || new.phase != old.phase
        let asksForMore = { (status: Status) in status.instruction == .harder || status.instruction == .faster }
        switch new.phase {
        case .seeking where isNews: self = .shakeSeen
        case .exchanged where old.phase != .exchanged: self = .done
        case .noMatch where isNews, .failed where isNews: self = .failed
        case _ where asksForMore(new) && !asksForMore(old): self = .harder
        default: return nil
        }
    }

    package var rhythm: Rhythm {
        switch self {
        // So short that it hardly adds to the motion that is being measured.
        case .shakeSeen: Rhythm(pulses: 1, length: 0.08, gap: 0)
        case .harder: Rhythm(pulses: 2, length: 0.12, gap: 0.2)
        case .question: Rhythm(pulses: 8, length: 0.09, gap: 0.09)
        case .done: Rhythm(pulses: 1, length: 1, gap: 0.25)
        case .failed: Rhythm(pulses: 3, length: 0.4, gap: 0.35)
        }
    }
}
