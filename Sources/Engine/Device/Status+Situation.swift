extension Status {
    /// What there is to say. An app that has words of its own, or another language, needs only a `switch` on this.
    #if hasAttribute(nonexhaustive)
        @nonexhaustive
    #endif
    public enum Situation: Equatable, Sendable {
        /// The device is invisible, and deaf to shakes.
        case paused
        /// No other device is near.
        case alone
        /// Another device is near, or may be.
        case ready
        /// The motion is nearly a shake. The instruction says what it lacks.
        case nearly(Instruction)
        /// The device is being shaken, and looks for its partner.
        case shaking
        /// The shake is over, and the partner is still looked for.
        case matching
        /// The partner's number must be picked. `after` is why the last pick came to nothing.
        case choosing(after: NoMatchReason?)
        /// The device that shows this number was picked.
        case connecting(number: String)
        /// One code must be compared.
        case oneCode
        /// The right one of several codes must be found.
        case severalCodes
        /// A yes is needed for a device that moved as one with this one.
        case movedTogether
        /// A yes is needed for a group of this many other devices.
        case group(devices: Int)
        /// This person has said yes, and the other has not yet.
        case waiting
        /// The exchange is under way. Its `progress`, from 0 to 1, is known only on a slow link.
        case exchanging(progress: Double?)
        /// The exchange is done, in whichever directions anything was given.
        case exchanged(gave: Bool, got: Bool)
        /// The shake led to no exchange.
        case noMatch(NoMatchReason?)
        /// Part of the exchange failed.
        case failed(ExchangeFailure?)
    }

    /// What `headline` and `detail` put into English.
    public var situation: Situation {
        if let prompt {
            if !prompt.needsAnswer { return .waiting }
            if let devices = prompt.devices { return .group(devices: devices) }
            if prompts.count > 1 { return .severalCodes }
            return prompt.movedTogether ? .movedTogether : .oneCode
        }
        if instruction == nudge, phase != .seeking { return .nearly(instruction) }
        switch phase {
        case .paused: return .paused
        case .ready: return peers.isEmpty && !mayHaveSilentPeers ? .alone : .ready
        case .seeking: return isShaking ? .shaking : .matching
        case .choosing: return choice?.picked.map { .connecting(number: $0) } ?? .choosing(after: choice?.refusal)
        case .matched: return .exchanging(progress: progress)
        case .exchanged: return .exchanged(gave: isDelivered, got: isReceived)
        case .noMatch: return .noMatch(reason)
        case .failed: return .failed(failure)
        }
    }
}
