import ShakeMatch

/// What one desktop notification says.
package enum Notice: Hashable, Sendable {
    case card(contact: Int, name: String, isNew: Bool)
    case cue
    case code(String, peer: String, needsAnswer: Bool)
    case couldNotOpen(reason: String)

    package struct Button: Equatable {
        package let label: String
        /// Holds the code, so that a late click can't answer another.
        package let key: String
        package let accepts: Bool
        package let peer: String
    }

    /// Those that should be on show.
    package static func all(for status: Status) -> [Notice] {
        var notices = status.prompts.map { Notice.code($0.code, peer: $0.peer, needsAnswer: $0.needsAnswer) }
        if status.phase == .shakeAgain { notices.append(.cue) }
        if let arrival = status.arrival {
            let name = arrival.contact.profile.displayName.safeForTerminal.truncated(toWidth: 80)
            notices.append(.card(contact: arrival.contact.id, name: name, isNew: arrival.isNew))
        }
        return notices
    }

    /// Plain text to every daemon, so a peer's name stands only here, and after our own words.
    package var summary: String {
        switch self {
        case .card(_, let name, let isNew): (isNew ? "New contact: " : "Met again: ") + name
        case .cue: Status(phase: .shakeAgain).headline
        case .code(let code, _, _): "Check code \(code.prefix(3)) \(code.dropFirst(3))"
        case .couldNotOpen: "Shakematch could not open"
        }
    }

    /// The body, which most daemons read as markup.
    package var markup: String {
        body.replacing("&", with: "&amp;").replacing("<", with: "&lt;").replacing(">", with: "&gt;")
    }

    package var buttons: [Button] {
        guard case .code(let code, let peer, needsAnswer: true) = self else { return [] }
        return [
            Button(label: "Accept", key: "accept-\(code)", accepts: true, peer: peer),
            Button(label: "Decline", key: "decline-\(code)", accepts: false, peer: peer),
        ]
    }

    /// Whether it is of use only while it holds. It is then urgent, and is withdrawn afterwards.
    package var isPassing: Bool {
        switch self {
        case .cue, .code: true
        case .card, .couldNotOpen: false
        }
    }

    private var body: String {
        switch self {
        case .card:
            "The card is saved."
        case .cue:
            Status(phase: .shakeAgain).detail
        case .code(let code, let peer, let needsAnswer):
            Status(prompts: [Prompt(peer: peer, code: code, needsAnswer: needsAnswer)]).detail
        case .couldNotOpen(let reason):
            reason
        }
    }
}
