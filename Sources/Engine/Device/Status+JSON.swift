/// The one JSON form of a status, for the pages and the control socket. It adds the words, which reading skips.
extension Status: Codable {
    private enum Key: CodingKey {
        case phase, instruction, headline, detail, prompts, choice, reason, failure, progress, isShaking, nudge
        case peers, names, steps, arrival, arrivals, isDelivered, isReceived, motionSource, notice, gives, words
        case suggestsButton, mayHaveSilentPeers
    }

    /// The card itself is the store's to give, so reading can't bring this back.
    private struct ArrivalSummary: Encodable {
        let contact: Int
        let isNew: Bool
    }

    /// Reads what `encode(to:)` wrote.
    public init(from decoder: any Decoder) throws {
        let keys = try decoder.container(keyedBy: Key.self)
        self.init(
            phase: try keys.decode(Phase.self, forKey: .phase),
            prompts: try keys.decode([Prompt].self, forKey: .prompts),
            choice: try keys.decodeIfPresent(Choice.self, forKey: .choice),
            progress: try keys.decodeIfPresent(Double.self, forKey: .progress),
            nudge: try keys.decodeIfPresent(Instruction.self, forKey: .nudge))
        reason = try keys.decodeIfPresent(NoMatchReason.self, forKey: .reason)
        failure = try keys.decodeIfPresent(ExchangeFailure.self, forKey: .failure)
        gives = try keys.decodeIfPresent(CardSummary.self, forKey: .gives)
        isShaking = try keys.decode(Bool.self, forKey: .isShaking)
        suggestsButton = try keys.decodeIfPresent(Bool.self, forKey: .suggestsButton) ?? false
        mayHaveSilentPeers = try keys.decodeIfPresent(Bool.self, forKey: .mayHaveSilentPeers) ?? false
        peers = try keys.decode([String: PeerState].self, forKey: .peers)
        names = try keys.decode([String: String].self, forKey: .names)
        steps = try keys.decode([Step: Double].self, forKey: .steps)
        arrivals = try keys.decode(Int.self, forKey: .arrivals)
        isDelivered = try keys.decode(Bool.self, forKey: .isDelivered)
        isReceived = try keys.decode(Bool.self, forKey: .isReceived)
        motionSource = try keys.decodeIfPresent(String.self, forKey: .motionSource)
        notice = try keys.decodeIfPresent(String.self, forKey: .notice)
    }

    /// Writes the status with its instruction and its words.
    public func encode(to encoder: any Encoder) throws {
        var keys = encoder.container(keyedBy: Key.self)
        try keys.encode(phase, forKey: .phase)
        try keys.encode(instruction, forKey: .instruction)
        try keys.encode(headline, forKey: .headline)
        try keys.encode(detail, forKey: .detail)
        try keys.encode(words, forKey: .words)
        try keys.encode(prompts, forKey: .prompts)
        try keys.encodeIfPresent(choice, forKey: .choice)
        try keys.encodeIfPresent(reason, forKey: .reason)
        try keys.encodeIfPresent(failure, forKey: .failure)
        try keys.encodeIfPresent(progress, forKey: .progress)
        try keys.encodeIfPresent(gives, forKey: .gives)
        try keys.encode(isShaking, forKey: .isShaking)
        try keys.encodeIfPresent(nudge, forKey: .nudge)
        try keys.encode(suggestsButton, forKey: .suggestsButton)
        try keys.encode(mayHaveSilentPeers, forKey: .mayHaveSilentPeers)
        try keys.encode(peers, forKey: .peers)
        try keys.encode(names, forKey: .names)
        try keys.encode(steps, forKey: .steps)
        try keys.encodeIfPresent(
            arrival.map { ArrivalSummary(contact: $0.contact.id, isNew: $0.isNew) }, forKey: .arrival)
        try keys.encode(arrivals, forKey: .arrivals)
        try keys.encode(isDelivered, forKey: .isDelivered)
        try keys.encode(isReceived, forKey: .isReceived)
        try keys.encodeIfPresent(motionSource?.safeForTerminal, forKey: .motionSource)
        try keys.encodeIfPresent(notice?.safeForFiles, forKey: .notice)
    }
}
