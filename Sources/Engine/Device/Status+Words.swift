extension Status {
    /// A few words to show large.
    public var headline: String { words.headline }
    /// A sentence or two to show under them.
    public var detail: String { words.detail }

    private var words: (headline: String, detail: String) {
        if let prompt { return words(for: prompt) }
        if instruction == .harder { return ("Harder!", "Nearly. Shake it briskly, to and fro.") }
        if instruction == .keepGoing, phase != .seeking { return ("Keep going!", "Nearly. Shake for three seconds.") }
        switch phase {
        case .paused:
            return ("Paused", "Nobody can see this device, and it ignores shakes.")
        case .ready where peers.isEmpty:
            return ("Nobody near yet", "Looking for other devices.")
        case .ready:
            return ("Ready to shake", "Shake both devices at the same time.")
        case .seeking:
            return (isShaking ? "Shaking!" : "Matching…", "Looking for whoever shook with you.")
        case .choosing:
            return wordsForChoice
        case .matched:
            let slowly = progress.map { "The link is slow: \(Int(($0 * 100).rounded()))% so far. Stay near." }
            return ("It’s a match!", slowly ?? "Exchanging \(noun)s.")
        case .exchanged:
            return wordsForExchange
        case .noMatch:
            return ("No match", reason?.advice ?? "Shake both devices at the same time.")
        case .failed:
            return ("Not finished", failure?.explanation(for: noun) ?? "Shake again.")
        }
    }

    private func words(for prompt: Prompt) -> (headline: String, detail: String) {
        guard prompt.needsAnswer else { return ("Waiting…", "The other person has yet to say yes to this code.") }
        if let devices = prompt.devices {
            return (
                "Swap with \(devices) \(devices == 1 ? "device" : "devices")?",
                "Say yes only if that is how many shook with you. Nothing is sent yet."
            )
        }
        if prompts.count > 1 {
            return ("Which code?", "Say yes only to the one that the other device shows too. Nothing is sent yet.")
        }
        return prompt.movedTogether
            ? ("Swap \(noun)s?", "The other device moved as one with this one. Nothing is sent yet.")
            : ("Same code?", "Compare it with the other device. Nothing is sent yet.")
    }

    private var wordsForChoice: (headline: String, detail: String) {
        if let picked = choice?.picked { return ("Connecting…", "Looking for the device that shows \(picked).") }
        let advice =
            switch choice?.refusal {
            case nil: "Others shook too. One of you picks the number that the other’s device shows."
            case .declined: "The other person said no. If that wasn’t your partner, pick again."
            case .left: "That device has left. If it wasn’t your partner’s, pick again."
            case .unreachable: "That device couldn’t be reached. Check the number, and pick again."
            default: "That device isn’t waiting any more. Check the number, and pick again."
            }
        return ("Who is your partner?", advice)
    }

    private var wordsForExchange: (headline: String, detail: String) {
        switch (isDelivered, isReceived) {
        case (true, true): ("Exchanged!", "You each have the other’s \(noun).")
        case (true, false): ("Sent!", "They have your \(noun).")
        case (false, true): ("Received!", "You have their \(noun).")
        case (false, false): ("Matched", "Neither device gives anything.")
        }
    }
}
