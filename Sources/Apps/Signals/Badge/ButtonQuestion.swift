import ShakeMatch

/// Decides which check code a press of the button accepts.
package struct ButtonQuestion {
    /// The code that a press would accept now.
    package private(set) var code: String?
    private var quiet = QuietPeriod(0.5)

    package init() {}

    package mutating func show(_ status: Status, at time: Double) {
        guard status.soleQuestion?.code != code else { return }
        code = status.soleQuestion?.code
        quiet.restart(at: time)
    }

    /// Returns the code to accept, if this is a deliberate press.
    package mutating func buttonMoved(isDown: Bool, at time: Double) -> String? {
        quiet.admitsInput(at: time) && isDown ? code : nil
    }
}

extension Status {
    /// The question that a badge may put. During a shake there is none, since a firm grip presses buttons.
    var soleQuestion: Prompt? {
        isShaking || prompts.count > 1 ? nil : prompts.first(where: \.needsAnswer)
    }

    /// Whether the owner would have to read a screen to tell the partner from other devices.
    package var needsScreen: Bool { choice != nil || prompts.count > 1 }
}
