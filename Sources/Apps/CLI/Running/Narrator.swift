import ShakeMatch

/// Puts events and statuses into words for a person who is watching.
struct Narrator {
    private static let colours: [Style.Look] = [.magenta, .cyan, .blue, .yellow]

    var questions: QuestionText
    /// The names of the demo's devices. With any, less is said, so that it all fits one screen.
    var demoNames: [String] = []
    /// By device, what was last printed for its status.
    private var lastShown: [String?: (prompts: [Prompt], banner: [String], lines: [String])] = [:]
    private var wasButtonSuggested = false

    var style: Style { questions.style }

    init(questions: QuestionText) {
        self.questions = questions
    }

    /// Joins the lines, each behind the name of the demo's device if there is one.
    func labelled(_ lines: [String], device: String?, style: Style) -> String {
        guard let device, let index = demoNames.firstIndex(of: device) else { return lines.joined(separator: "\n") }
        let name = device.padded(toWidth: (demoNames.map(\.displayWidth).max() ?? 0) + 1)
        let label = style(name, .bold, Self.colours[index % Self.colours.count]) + style("│ ", .dim)
        return lines.map { label + $0 }.joined(separator: "\n")
    }

    /// What the person should know or do, when that has changed.
    mutating func lines(for status: Status, device: String?) -> [String] {
        defer { wasButtonSuggested = status.suggestsButton }
        let isButtonNews = status.suggestsButton && !wasButtonSuggested && demoNames.isEmpty
        return changedLines(for: status, device: device) + (isButtonNews ? questions.button : [])
    }

    private mutating func changedLines(for status: Status, device: String?) -> [String] {
        if !demoNames.isEmpty, status.prompt?.needsAnswer == false { return [] }
        let banner = questions.banner(for: status)
        let lines = status.hasQuestion ? questions.lines(for: status) : line(for: status).map { [$0] } ?? []
        let last = lastShown.updateValue((status.prompts, banner, lines), forKey: device)
        guard lines != last?.lines else { return [] }
        return questions.lines(forEndOf: last?.prompts ?? [], in: status) + (banner == last?.banner ? [] : banner)
            + lines
    }

    /// What has happened. Questions and the outcome of a shake are left to the status, which knows if they still hold.
    mutating func lines(for event: DeviceEvent, with status: Status, device: String?) -> [String] {
        // Minor events would scroll a question, or the demo's beginning, off the screen.
        if event.isMinor, status.hasQuestion || !demoNames.isEmpty { return [] }
        let here = status.peers.count > 1 ? " (\(status.peers.count) are here)" : ""
        switch event {
        case .ready(let address):
            let gives = status.gives.map { ["You give \($0.words)."] } ?? []
            return status.phase == .paused ? [] : ["Ready on \(address). Looking for other devices."] + gives
        case .peerFound(let peer):
            return [style("+", .green) + " \(status.name(of: peer)) is near\(here)."]
        case .peerLost(let peer):
            return [style("- \(status.name(of: peer)) has left\(here).", .dim)]
        case .shakeBegan:
            lastShown[device] = nil
            return [style("~ Shaking!", .bold, .yellow)]
        case .shakeEnded:
            return [style("~ Still again.", .dim)]
        case .state(.shaking, let peer):
            return [style("~ \(status.name(of: peer)) is shaking.", .yellow)]
        case .state(.matched, let peer):
            return [style("= \(status.name(of: peer)) is a match.", .bold, .green)]
        case .state(.sent, let peer) where demoNames.count <= 2:
            return [style("> \(status.name(of: peer)) has your card.", .green)]
        case .textReceived(let contact, _):
            return [style("< \(contact.profile.displayName) is stored, and the picture is on its way.", .green)]
        case .received(let contact, _, let isNew):
            let heading = style(isNew ? "< A new contact:" : "< Met again:", .bold, .green)
            guard demoNames.count <= 2 else { return [heading + " " + contact.profile.displayName] }
            if demoNames.isEmpty { return [heading] + cardLines(for: contact, style: style) }
            return [heading]
                + cardLines(for: contact.profile.sharing([.name, .title, .organisation, .emails]), style: style)
        case .failed(.missed, let peer):
            return [style("! \(status.name(of: peer)) shook too, but couldn't be reached. Shake again.", .red)]
        case .failed(let failure, _):
            return [style("! " + failure.explanation, .red)]
        default:
            return []
        }
    }

    private func line(for status: Status) -> String? {
        if status.nudge != nil, status.instruction == status.nudge, status.phase != .seeking {
            return style("~ " + status.headline, .bold, .yellow)
        }
        switch status.phase {
        case .paused: return style("Paused. " + status.detail, .dim)
        case .noMatch: return style("! \(status.headline). ", .bold, .red) + status.detail
        case .matched:
            guard let progress = status.progress, demoNames.isEmpty else { return nil }
            let quarters = Int(progress * 4)
            let bar = String(repeating: "███", count: quarters) + String(repeating: "░░░", count: 4 - quarters)
            return style("  \(bar) \(25 * quarters)% has crossed. Stay near.", .dim)
        default: return nil
        }
    }
}

extension Status {
    var hasQuestion: Bool { !prompts.isEmpty || choice != nil }
}

extension DeviceEvent {
    fileprivate var isMinor: Bool {
        switch self {
        case .ready, .peerFound, .peerLost, .shakeEnded, .state(.shaking, _), .textReceived: true
        default: false
        }
    }
}
