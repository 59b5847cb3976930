/// Where a match stands, and what the person should do now. Every display shows this, and none works it out again.
public struct Status: Equatable, Sendable {
    /// Where the latest shake stands.
    #if hasAttribute(nonexhaustive)
        @nonexhaustive
    #endif
    public enum Phase: String, Codable, Sendable {
        /// The device is invisible, and deaf to shakes.
        case paused
        /// Nothing is under way.
        case ready
        /// The partner is being looked for, or its code is on show.
        case seeking
        /// Several devices could be the partner, and one must be picked.
        case choosing
        /// Both have said yes, and the exchange is under way.
        case matched
        /// The exchange is done.
        case exchanged
        /// The shake led to no exchange.
        case noMatch
        /// There was a match, but part of the exchange failed.
        case failed
    }

    /// What the person should do.
    #if hasAttribute(nonexhaustive)
        @nonexhaustive
    #endif
    public enum Instruction: String, CaseIterable, Codable, Sendable {
        /// Shake, whenever the two are ready.
        case shake
        /// The motion is nearly a shake, but too gentle.
        case harder
        /// The motion is nearly a shake, but too slow.
        case faster
        /// Go on shaking.
        case keepGoing
        /// Pick the number that the partner shows, or show the partner this device's.
        case choose
        /// Compare the code with the other device's, and answer.
        case compareCode
        /// Nothing, for now.
        case wait
    }

    /// What a match passes, mostly too fast to watch.
    package enum Step: String, Codable, CodingKeyRepresentable, Sendable {
        case shaking, matched, received, sent
    }

    /// Where the latest shake stands.
    public var phase: Phase
    /// The codes that are on show. There is rarely more than one.
    public var prompts: [Prompt]
    /// The choice, while the phase is `choosing`.
    public var choice: Choice?
    /// Why the phase is `noMatch`.
    public var reason: NoMatchReason?
    /// Why the phase is `failed`.
    public var failure: ExchangeFailure?
    /// How much of the exchange has crossed, from 0 to 1. It is known only on a slow link.
    public var progress: Double?
    /// Whether to put forward a button that calls `shake(seconds:)`: for a minute after a nudge, or after a peer has
    /// shaken and nothing matched.
    public var suggestsButton = false

    /// What a yes gives, unless the person chooses otherwise. Only the owner's device says.
    package var gives: CardSummary?
    package var isShaking = false
    /// What to say of motion that is nearly a shake: `harder`, `faster` or `keepGoing`.
    package var nudge: Instruction?
    package var peers: [String: PeerState] = [:]
    /// Whether a device could be near and unheard until it is shaken, as on Bluetooth.
    package var mayHaveSilentPeers = false
    /// The names that present peers have given on their cards. They are the senders' text.
    package var names: [String: String] = [:]
    /// The seconds from the latest shake's start to each step that it has reached.
    package var steps: [Step: Double] = [:]
    /// The latest card since that shake, and how many have come in all.
    package var arrival: Arrival?
    package var arrivals = 0
    /// Whether a peer has confirmed that it holds this device's payload.
    package var isDelivered: Bool
    package var isReceived: Bool
    /// What the device swaps, for the words.
    var noun = Profile.noun
    /// The name of the sensor or recording that motion now comes from.
    package var motionSource: String?
    package var notice: String?

    /// Makes a status, as for a test or a preview. `nudge` is `harder`, `faster` or `keepGoing`.
    public init(
        phase: Phase = .ready, prompts: [Prompt] = [], choice: Choice? = nil, progress: Double? = nil,
        nudge: Instruction? = nil
    ) {
        self.phase = phase
        self.prompts = prompts
        self.choice = choice
        self.progress = progress
        self.nudge = nudge
        isDelivered = phase == .exchanged
        isReceived = phase == .exchanged
    }

    /// What the person should do now.
    public var instruction: Instruction {
        if let prompt { return prompt.needsAnswer ? .compareCode : .wait }
        switch phase {
        case .paused, .matched: return .wait
        case .seeking: return isShaking ? .keepGoing : .wait
        case .choosing: return choice?.picked == nil ? .choose : .wait
        case .ready, .exchanged, .noMatch, .failed: return nudge ?? .shake
        }
    }

    /// The code to show, if there is room for only one.
    package var prompt: Prompt? { prompts.first(where: \.needsAnswer) ?? prompts.first }

    /// What to call a peer: by its name, once it has given one.
    package func name(of peer: String) -> String { names[peer] ?? "Device \(peer.prefix(6))" }
}

// How the device keeps it up to date.
extension Status {
    mutating func forgetLastShake() {
        if phase != .paused { phase = .ready }
        choice = nil
        reason = nil
        failure = nil
        steps = [:]
        arrival = nil
        isDelivered = false
        isReceived = false
        notice = nil
    }

    mutating func show(_ state: MatchState) {
        choice = nil
        reason = nil
        failure = nil
        progress = nil
        switch state {
        case .resting:
            phase = .ready
        case .seeking:
            phase = .seeking
        case .choosing(let choice):
            phase = .choosing
            self.choice = choice
        case .exchanging(let fraction):
            phase = .matched
            progress = fraction
        case .exchanged(let gave, let got):
            phase = .exchanged
            isDelivered = gave
            isReceived = got
        case .failed(let failure):
            phase = .failed
            self.failure = failure
        case .noMatch(let reason):
            phase = .noMatch
            self.reason = reason
        }
    }

    mutating func reach(_ step: Step, after seconds: Double) {
        if steps[step] == nil { steps[step] = seconds }
    }
}
