import ShakeMatch

/// Puts events into words for a person who is watching.
struct Narrator {
    let style: Style
    let acceptCommand: String
    /// The peers near each device.
    private var near: [String?: Set<String>] = [:]

    init(style: Style, acceptCommand: String) {
        self.style = style
        self.acceptCommand = acceptCommand
    }

    /// Joins the lines, each behind the name of the demo's device if there is one.
    func labelled(_ lines: [String], device: String?) -> String {
        let label = device.map { name in
            style(
                name + String(repeating: " ", count: max(5 - name.count, 1)), .bold, name == "aiko" ? .magenta : .cyan)
                + style("│ ", .dim)
        }
        return lines.map { (label ?? "") + $0 }.joined(separator: "\n")
    }

    mutating func lines(for event: ShakeDevice.Event, device: String?) -> [String] {
        switch event {
        case .ready(let address):
            return ["Ready on \(address). Looking for other devices."]
        case .peerFound(let peer):
            near[device, default: []].insert(peer)
            return [style("+", .green) + " \(name(peer)) is near\(count(around: device))."]
        case .peerLost(let peer):
            near[device]?.remove(peer)
            return [style("- \(name(peer)) has left\(count(around: device)).", .dim)]
        case .shakeBegan:
            return [style("~ Shaking!", .bold, .yellow)]
        case .shakeEnded:
            return [style("~ Still again.", .dim)]
        case .state(.shaking, let peer):
            return [style("~ \(name(peer)) is shaking.", .yellow)]
        case .state(.matched, let peer):
            return [style("= \(name(peer)) is a match.", .bold, .green)]
        case .state(.sent, let peer):
            return [style("> \(name(peer)) has your profile.", .green)]
        case .confirm(let code, let peer, let needsAnswer):
            let digits = style("\(code.prefix(3)) \(code.dropFirst(3))", .bold)
            guard needsAnswer else { return ["? The other person is asked to check this code: \(digits)"] }
            let how = TerminalPrompt.isAvailable ? "Type y or n, then Enter." : "If so, run `\(acceptCommand)`."
            return ["? \(name(peer)) is asking. Does the device in front of you show \(digits)? \(how)"]
        case .received(let contact, _, let isNew):
            return [style(isNew ? "< A new contact:" : "< Met again:", .bold, .green)]
                + cardLines(for: contact, style: style)
        case .noMatch(let reason):
            return [style("! No match. ", .bold, .red) + reason.advice]
        case .shakeAgain:
            return [style("! Shake again now, both of you!", .bold, .yellow)]
        case .failed(let failure, _):
            return [style("! " + failure.explanation, .red)]
        case .state, .notice:
            return []
        }
    }

    private func name(_ peer: String) -> String { "Device \(peer.prefix(6))" }

    private func count(around device: String?) -> String {
        let count = near[device]?.count ?? 0
        return count > 1 ? " (\(count) are here)" : ""
    }
}
