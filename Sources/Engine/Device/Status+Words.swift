extension Status {
    /// English with `{{name}}` in place of each value, which is how the pages look it up in their catalogues.
    package struct Words: Encodable, Equatable, Sendable {
        package let headline: String
        package let detail: String
        let values: [String: String]

        fileprivate init(_ headline: String, _ detail: String, _ values: [String: String] = [:]) {
            self.headline = headline
            self.detail = detail
            self.values = values
        }

        fileprivate func filled(_ text: KeyPath<Words, String>) -> String {
            values.reduce(self[keyPath: text]) { $0.replacing("{{\($1.key)}}", with: $1.value) }
        }
    }

    /// A few words to show large.
    public var headline: String { words.filled(\.headline) }
    /// A sentence or two to show under them.
    public var detail: String { words.filled(\.detail) }

    var words: Words { situation.words(for: noun) }
}

extension Status.Situation {
    /// - Parameter noun: What is swapped.
    package func words(for noun: String) -> Status.Words {
        let groupAdvice = "Say yes only if that is how many shook with you. Nothing is sent yet."
        return switch self {
        case .paused: .init("Paused", "Nobody can see this device, and it ignores shakes.")
        case .alone: .init("Nobody near yet", "Looking for other devices.")
        case .ready: .init("Ready to shake", "Shake both devices at the same time.")
        case .nearly(.keepGoing): .init("Keep going!", "Nearly. Shake for three seconds.")
        case .nearly(.faster): .init("Faster!", "Nearly. Make short, quick strokes, to and fro.")
        case .nearly: .init("Harder!", "Nearly. Shake it briskly, to and fro.")
        case .shaking: .init("Shaking!", "Looking for whoever shook with you.")
        case .matching: .init("Matching…", "Looking for whoever shook with you.")
        case .choosing(let refusal): .init("Who is your partner?", Self.adviceForChoice(after: refusal))
        case .connecting(let number):
            .init("Connecting…", "Looking for the device that shows {{number}}.", ["number": number])
        case .oneCode: .init("Same code?", "Compare it with the other device. Nothing is sent yet.")
        case .severalCodes:
            .init("Which code?", "Say yes only to the one that the other device shows too. Nothing is sent yet.")
        case .movedTogether:
            .init("Swap \(noun)s?", "The other device moved as one with this one. Nothing is sent yet.")
        case .group(devices: 1): .init("Swap with 1 device?", groupAdvice)
        case .group(let devices): .init("Swap with {{count}} devices?", groupAdvice, ["count": String(devices)])
        case .waiting: .init("Waiting…", "The other person has yet to say yes to this code.")
        case .exchanging(progress: nil): .init("It’s a match!", "Exchanging \(noun)s.")
        case .exchanging(let progress?):
            .init(
                "It’s a match!", "The link is slow: {{percent}}% so far. Stay near.",
                ["percent": String(Int((progress * 100).rounded()))])
        case .exchanged(gave: true, got: true): .init("Exchanged!", "You each have the other’s \(noun).")
        case .exchanged(gave: true, got: false): .init("Sent!", "They have your \(noun).")
        case .exchanged(gave: false, got: true): .init("Received!", "You have their \(noun).")
        case .exchanged(gave: false, got: false): .init("Matched", "Neither device gives anything.")
        case .noMatch(let reason): .init("No match", reason?.advice ?? "Shake both devices at the same time.")
        case .failed(let failure): .init("Not finished", failure?.explanation(for: noun) ?? "Shake again.")
        }
    }

    private static func adviceForChoice(after refusal: NoMatchReason?) -> String {
        switch refusal {
        case nil: "Others shook too. One of you picks the number that the other’s device shows."
        case .declined: "The other person said no. If that wasn’t your partner, pick again."
        case .left: "That device has left. If it wasn’t your partner’s, pick again."
        case .unreachable: "That device couldn’t be reached. Check the number, and pick again."
        default: "That device isn’t waiting any more. Check the number, and pick again."
        }
    }
}
