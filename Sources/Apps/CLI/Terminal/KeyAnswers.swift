import ShakeMatch
import ShakeSignals

/// Turns keys into answers to the questions that are on show.
struct KeyAnswers {
    enum Outcome: Equatable {
        case accept(code: String)
        /// With no code, it ends the choice.
        case decline(codes: [String])
        case pick(number: String)
        /// The key came before the question could have been read.
        case tooEarly
    }

    private static let numberLength = 4
    private static let erasers: Set<Character> = ["\u{7F}", "\u{8}"]

    private var prompts: [Prompt] = []
    private var isChoosing = false
    private var quiet = QuietPeriod(0.3)
    /// The digits of a partner's number so far.
    private var typed = ""
    /// One of several codes, which `y` would accept.
    private var selected: Prompt?

    var hasQuestion: Bool { !prompts.isEmpty || isChoosing }

    /// What has been typed and is not yet an answer.
    var echo: String {
        if let selected { return "Accept \(selected.spacedCode)? Press y or n." }
        return typed.isEmpty ? "" : "Their number: " + typed
    }

    mutating func show(_ status: Status, at time: Double) {
        guard status.prompts != prompts || (status.choice != nil) != isChoosing else { return }
        prompts = status.prompts
        isChoosing = status.choice != nil
        quiet.restart(at: time)
        selected = nil
        if !isChoosing || prompts.count > 1 { typed = "" }
    }

    mutating func press(_ key: Character, at time: Double) -> Outcome? {
        if key.isASCII, let digit = key.wholeNumberValue { return press(digit: digit) }
        if Self.erasers.contains(key) {
            typed = String(typed.dropLast())
            selected = nil
            return nil
        }
        let isDeliberate = quiet.admitsInput(at: time)
        let meant = selected.map { [$0] } ?? prompts
        switch key {
        case "y", "Y":
            guard meant.count == 1, meant[0].needsAnswer else { return nil }
            return isDeliberate ? .accept(code: meant[0].code) : .tooEarly
        case "n", "N":
            guard hasQuestion else { return nil }
            return isDeliberate ? .decline(codes: meant.map(\.code)) : .tooEarly
        default:
            return nil
        }
    }

    /// A digit only selects among several codes, since it may have been meant for a number when they appeared.
    private mutating func press(digit: Int) -> Outcome? {
        if prompts.count > 1 {
            selected = prompts.indices.contains(digit - 1) ? prompts[digit - 1] : nil
        } else if isChoosing {
            typed += String(digit)
        }
        guard typed.count == Self.numberLength else { return nil }
        defer { typed = "" }
        return .pick(number: typed)
    }
}
