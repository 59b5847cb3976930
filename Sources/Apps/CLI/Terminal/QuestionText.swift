import ShakeMatch
import ShakeSignals

/// A check code or a choice, as the terminal shows it.
struct QuestionText {
    /// How the person can answer.
    enum Answering {
        case keys
        /// By other commands, each of which this turns into a line for the shell.
        case commands((_ words: String) -> String)
        /// Something else answers, as this sentence says.
        case elsewhere(String)
    }

    let style: Style
    var answering: Answering
    /// The room for large digits. Nil in a pipe, and in the demo.
    var columns: Int?

    /// What must be seen from across a table: the one code, or this device's number.
    func banner(for status: Status) -> [String] {
        guard let columns else { return [] }
        if status.prompts.count == 1, let prompt = status.prompts.first, prompt.showsCode {
            return LargeDigits.lines(for: prompt.spacedCode, within: columns)?.map { style($0, on: prompt.colour) }
                ?? []
        }
        guard status.prompts.isEmpty, let choice = status.choice else { return [] }
        return LargeDigits.lines(for: choice.number, within: columns) ?? []
    }

    /// Earlier questions stay on the screen, so this says what became of them, where no outcome will.
    func lines(forEndOf earlier: [Prompt], in status: Status) -> [String] {
        guard status.hasQuestion else {
            let wasGroup = earlier.contains { $0.devices != nil }
            return wasGroup && status.phase == .seeking ? ["  Waiting for the others to say yes."] : []
        }
        return earlier.filter { old in old.showsCode && !status.prompts.contains { $0.code == old.code } }
            .map { style("  The code \($0.spacedCode) no longer holds.", .dim) }
    }

    /// Empty if nothing is asked.
    func lines(for status: Status) -> [String] {
        guard let first = status.prompts.first else {
            return status.choice.map { lines(for: $0, advice: status.detail) } ?? []
        }
        let choice = status.prompts.contains(where: \.needsAnswer) ? status.choice : nil
        let number = choice.map { ["  This device's number is \(style($0.number, .bold))."] } ?? []
        guard status.prompts.count > 1 else { return lines(for: first) + gift(in: status) + number }
        let codes = status.prompts.enumerated().map { index, prompt in
            "  \(index + 1)  \(code(of: prompt))" + (prompt.needsAnswer ? "" : "  waiting for the other person")
        }
        let how = howToAnswer(byKey: "Press its digit and y, or n for none.", byCommand: "accept CODE")
        return ["? Which of these does the other device show? " + how] + codes + gift(in: status) + number
    }

    /// How to do without a shake.
    var button: [String] {
        let how: String
        switch answering {
        case .keys: how = "press s"
        case .commands(let commandLine): how = "run `\(commandLine("shake"))`"
        case .elsewhere: return []
        }
        return ["  Instead of shaking, you can \(how) while the other person shakes."]
    }

    /// What a yes would give, and how to give something else.
    private func gift(in status: Status) -> [String] {
        guard let card = status.gives, status.prompts.contains(where: \.needsAnswer) else { return [] }
        return switch answering {
        case .keys: ["  A yes gives \(card.words). Press c to change that."]
        case .commands: ["  A yes gives \(card.words). To change that, add --card, --share or --receive-only."]
        case .elsewhere: []
        }
    }

    private func lines(for prompt: Prompt) -> [String] {
        let how = howToAnswer(byKey: "Press y or n.", byCommand: "accept " + prompt.code)
        let words = Status(phase: .seeking, prompts: [prompt])
        switch (prompt.showsCode, prompt.needsAnswer) {
        case (true, true): return ["? Does the other device show \(code(of: prompt))? " + how]
        case (true, false): return ["  Waiting for the other person to accept \(code(of: prompt))."]
        case (false, true):
            let motion = "The two devices moved as one. Their check code is \(code(of: prompt))."
            return ["? \(style(words.headline, .bold)) " + how, "  " + (prompt.movedTogether ? motion : words.detail)]
        case (false, false): return ["  Waiting for the other person to say yes."]
        }
    }

    private func lines(for choice: Choice, advice: String) -> [String] {
        if let picked = choice.picked {
            return ["  Asking the device that shows \(picked). If that was wrong, pick again."]
        }
        let refusal = choice.refusal == nil ? [] : [style("! " + advice, .yellow)]
        let how = howToAnswer(byKey: "Type it, or press n to give up.", byCommand: "pick NUMBER")
        return refusal + [
            "? Several devices shook at once. This one's number is \(style(choice.number, .bold)).",
            "  Which number does the other show? " + how,
        ]
    }

    private func code(of prompt: Prompt) -> String {
        style.usesColour ? style(" \(prompt.spacedCode) ", on: prompt.colour) : prompt.spacedCode
    }

    private func howToAnswer(byKey: String, byCommand words: String) -> String {
        switch answering {
        case .keys: byKey
        case .commands(let commandLine): "Answer with `\(commandLine(words))`."
        case .elsewhere(let sentence): sentence
        }
    }
}
