import ShakeMatch

/// What one desktop notification says.
package struct Notice: Hashable, Sendable {
    package enum Action: Hashable, Sendable {
        case accept(code: String)
        case decline(code: String)
        case pick(number: String)

        /// Names the code or the number, so that a late click can't answer a newer question.
        var key: String {
            switch self {
            case .accept(let code): "accept-\(code)"
            case .decline(let code): "decline-\(code)"
            case .pick(let number): "pick-\(number)"
            }
        }
    }

    package struct Button: Hashable, Sendable {
        package let label: String
        package let action: Action
    }

    /// GNOME leaves out any further ones.
    private static let sureButtons = 3

    /// Every daemon shows this as plain text, so it is the only place for a peer's name.
    package let summary: String
    let body: String
    package private(set) var buttons: [Button] = []
    /// A question is urgent, and is withdrawn once it has been answered or has lapsed.
    package private(set) var isQuestion = false
    /// Keeps two cards with the same name apart.
    private var contact: Int?

    /// The body, escaped, since most daemons read it as markup.
    package var markup: String {
        body.replacing("&", with: "&amp;").replacing("<", with: "&lt;").replacing(">", with: "&gt;")
    }

    /// The notifications that should be on show.
    package static func all(for status: Status) -> [Notice] {
        status.prompts.map { Notice($0, giving: status.gives) }
            + [status.choice.map(Notice.init), status.arrival.map(Notice.init)].compactMap { $0 }
    }
}

extension Notice {
    package init(couldNotOpen reason: String) {
        self.init(summary: "Shakematch could not open", body: reason)
    }

    private init(_ arrival: Arrival) {
        let name = arrival.contact.profile.displayName.safeForTerminal.truncated(toWidth: 80)
        self.init(summary: (arrival.isNew ? "New contact: " : "Met again: ") + name, body: "The card is saved.")
        contact = arrival.contact.id
    }

    private init(_ prompt: Prompt, giving card: CardSummary?) {
        let words = Status(phase: .seeking, prompts: [prompt])
        let gift = prompt.needsAnswer ? card.map { " A yes gives \($0.words)." } ?? "" : ""
        self.init(
            summary: prompt.showsCode ? "Check code \(prompt.spacedCode)" : words.headline, body: words.detail + gift)
        isQuestion = true
        guard prompt.needsAnswer else { return }
        buttons = [
            Button(label: "Accept", action: .accept(code: prompt.code)),
            Button(label: "Decline", action: .decline(code: prompt.code)),
        ]
    }

    private init(_ choice: Choice) {
        let more =
            if choice.picked != nil {
                ""
            } else if choice.candidates.isEmpty {
                " Open Shakematch to type it."
            } else {
                choice.candidates.count > Self.sureButtons ? " If it has no button here, open Shakematch." : ""
            }
        self.init(
            summary: "Your number is \(choice.number)", body: Status(phase: .choosing, choice: choice).detail + more)
        isQuestion = true
        buttons = choice.candidates.map { Button(label: $0, action: .pick(number: $0)) }
    }
}
