import ShakeMatch
import ShakeSignals

/// Turns keys into answers to the questions that are on show, or into a stand-in for a shake.
struct KeyAnswers {
    enum Outcome: Equatable {
        case accept(code: String, giving: CardChoice = CardChoice())
        /// With no code, it ends the choice.
        case decline(codes: [String])
        case pick(number: String)
        case shake
        /// The key came before the question could have been read.
        case tooEarly
    }

    private static let numberLength = 4
    private static let erasers: Set<Character> = ["\u{7F}", "\u{8}"]

    private var prompts: [Prompt] = []
    private var isChoosing = false
    private var suggestsButton = false
    private var quiet = QuietPeriod(0.3)
    /// The digits of a partner's number so far.
    private var typed = ""
    /// One of several codes, which `y` would accept.
    private var selected: Prompt?
    /// What `c` steps through. The first is what a yes usually gives.
    private var gifts: [CardSummary] = []
    private var giftIndex = 0

    var hasQuestion: Bool { !prompts.isEmpty || isChoosing }
    var takesKeys: Bool { hasQuestion || suggestsButton }

    /// What has been typed and is not yet an answer.
    var echo: String {
        let gift = giftIndex == 0 ? "" : "This time, a yes gives \(gifts[giftIndex].words). "
        if let selected { return gift + "Accept \(selected.spacedCode)? Press y or n." }
        return typed.isEmpty ? gift.trimmed : "Their number: " + typed
    }

    /// - Parameter cards: The cards that the owner could give.
    mutating func show(_ status: Status, cards: [CardSummary] = [], at time: Double) {
        suggestsButton = status.suggestsButton
        // A choice outlasts a code that is replaced, since falling back would give more than was meant.
        if status.instruction != .compareCode, status.instruction != .choose { giftIndex = 0 }
        if giftIndex == 0 { gifts = status.gives.map { Self.gifts(besides: $0, from: cards) } ?? [] }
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
        if key == "s" || key == "S", suggestsButton { return .shake }
        if key == "c" || key == "C" {
            if !gifts.isEmpty, prompts.contains(where: \.needsAnswer) { giftIndex = (giftIndex + 1) % gifts.count }
            return nil
        }
        let isDeliberate = quiet.admitsInput(at: time)
        let meant = selected.map { [$0] } ?? prompts
        switch key {
        case "y", "Y":
            guard meant.count == 1, meant[0].needsAnswer else { return nil }
            let gift = giftIndex == 0 ? CardChoice() : gifts[giftIndex].choice
            return isDeliberate ? .accept(code: meant[0].code, giving: gift) : .tooEarly
        case "n", "N":
            guard hasQuestion else { return nil }
            return isDeliberate ? .decline(codes: meant.map(\.code)) : .tooEarly
        default:
            return nil
        }
    }

    /// The usual card, the others, only the name, and nothing.
    private static func gifts(besides usual: CardSummary, from cards: [CardSummary]) -> [CardSummary] {
        let canShrink = usual.fields.contains(.name) && usual.fields.count > 1
        let nameOnly = canShrink ? [CardSummary(name: usual.name, fields: [.name])] : []
        let nothing = usual.fields.isEmpty ? [] : [CardSummary(name: nil, fields: [])]
        return [usual] + cards.filter { $0.name != usual.name } + nameOnly + nothing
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
