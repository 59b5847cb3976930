extension Status {
    /// A few words to show large.
    public var headline: String { words.headline }
    /// A sentence or two to show under them.
    public var detail: String { isOfProfiles ? words.detail : words.detail.replacing("profile", with: "item") }

    private var words: (headline: String, detail: String) {
        if let prompt {
            return prompt.needsAnswer
                ? ("Same code?", "Compare it with the other device. Nothing is sent yet.")
                : ("Checking…", "Waiting for the other person to accept this code.")
        }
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
        case .matched:
            let slowly = progress.map { "The link is slow: \(Int(($0 * 100).rounded()))% so far. Stay near." }
            return ("It’s a match!", slowly ?? "Exchanging profiles.")
        case .exchanged:
            return wordsForExchange
        case .halfway:
            return ("Step 1 of 2", advice ?? "When either device says so, both shake again.")
        case .shakeAgain:
            return ("Shake again, now!", "Both of you, at the same time.")
        case .noMatch:
            return ("No match", advice ?? "Shake both devices at the same time.")
        case .failed:
            return ("Not finished", advice ?? "Shake again.")
        }
    }

    private var wordsForExchange: (headline: String, detail: String) {
        switch (isDelivered, isReceived) {
        case (true, true): ("Exchanged!", "You each have the other’s profile.")
        case (true, false): ("Sent!", "They have your profile.")
        case (false, true): ("Received!", "You have their profile.")
        case (false, false): ("Matched", "Neither device gives anything.")
        }
    }
}
