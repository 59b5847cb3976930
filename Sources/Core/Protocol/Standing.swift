/// Where the latest shake stands. Earlier shakes may still be finishing, but the user has moved on.
package enum Standing: Equatable, Sendable {
    case resting
    case seeking
    /// `progress` is known only on a slow link.
    case exchanging(progress: Double?)
    /// `gave`: a peer has our payload. `got`: we have kept a peer's.
    case exchanged(gave: Bool, got: Bool)
    case failed(ExchangeFailure)
    /// The shake was the first of two, and the cue for the second is to come.
    case awaitingCue(NoMatchReason)
    case cued
    case noMatch(NoMatchReason)
}

/// A check code that is on show.
public struct Prompt: Encodable, Equatable, Sendable {
    /// The device that shows the same code.
    public var peer: String
    /// Six digits.
    public var code: String
    /// Whether this device's user has yet to answer. If not, only the other's has.
    public var needsAnswer: Bool

    /// Makes a prompt, as for a test.
    public init(peer: String, code: String, needsAnswer: Bool) {
        self.peer = peer
        self.code = code
        self.needsAnswer = needsAnswer
    }
}

extension Attempt {
    var standing: Standing {
        let transfers = pairings.compactMap(\.transfer)
        guard !transfers.isEmpty else { return standingWithoutMatch }
        if pairings.contains(where: { $0.isLive && $0.transfer != nil }) {
            return .exchanging(progress: transfers.compactMap(\.progress).min())
        }
        if let failure = transfers.flatMap(\.failures).first { return .failed(failure) }
        if overAt != nil, !missed.isEmpty { return .failed(.missed) }
        return .exchanged(gave: transfers.contains(where: \.gave), got: transfers.contains(where: \.got))
    }

    private var standingWithoutMatch: Standing {
        guard case .over(let reason, _) = stage else { return .seeking }
        return switch cue {
        case .due: .awaitingCue(reason)
        case .given: .cued
        case nil: .noMatch(reason)
        }
    }
}
