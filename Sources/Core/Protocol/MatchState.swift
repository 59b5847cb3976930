/// Where the latest shake stands. Earlier shakes may still be finishing, but the user has moved on.
package enum MatchState: Equatable, Sendable {
    case resting
    case seeking
    case choosing(Choice)
    /// `progress` is known only on a slow link.
    case exchanging(progress: Double?)
    /// `gave`: a peer has our payload. `got`: we have kept a peer's.
    case exchanged(gave: Bool, got: Bool)
    case failed(ExchangeFailure)
    case noMatch(NoMatchReason)
}

extension Attempt {
    var state: MatchState {
        let transfers = pairings.compactMap(\.transfer)
        guard !transfers.isEmpty else {
            if case .over(let reason, _) = stage { return .noMatch(reason) }
            if pairings.contains(where: \.wasAgreed) { return .exchanging(progress: nil) }
            return choice.map(MatchState.choosing) ?? .seeking
        }
        guard overAt != nil else { return .exchanging(progress: transfers.compactMap(\.progress).min()) }
        if let failure = transfers.flatMap(\.failures).first { return .failed(failure) }
        if !missed.isEmpty { return .failed(.missed) }
        return .exchanged(gave: transfers.contains(where: \.gave), got: transfers.contains(where: \.got))
    }
}
