import ShakeMatch

/// Puts events and statuses into words for a person who is watching.
struct Narrator {
    private static let colours: [Style.Look] = [.magenta, .cyan, .blue, .yellow]

    let style: Style
    var howToAnswer: String
    /// The names of the demo's devices. With any, the story is cut to fit one screen.
    var cast: [String] = []
    /// By device, what was last said of its status.
    private var lastSaid: [String?: String] = [:]

    init(style: Style, howToAnswer: String) {
        self.style = style
        self.howToAnswer = howToAnswer
    }

    /// Joins the lines, each behind the name of the demo's device if there is one.
    func labelled(_ lines: [String], device: String?, style: Style) -> String {
        guard let device, let index = cast.firstIndex(of: device) else { return lines.joined(separator: "\n") }
        let padding = String(repeating: " ", count: (cast.map(\.count).max() ?? 0) + 1 - device.count)
        let label = style(device + padding, .bold, Self.colours[index % Self.colours.count]) + style("│ ", .dim)
        return lines.map { label + $0 }.joined(separator: "\n")
    }

    /// What the person should know or do, when that has changed.
    mutating func lines(for status: Status, device: String?) -> [String] {
        let line = line(for: status)
        defer { lastSaid[device] = line }
        return line == lastSaid[device] ? [] : [line].compactMap { $0 }
    }

    /// What has happened. The outcome of a shake is left to the status, which knows whether it is still news.
    mutating func lines(for event: DeviceEvent, with status: Status, device: String?) -> [String] {
        if !cast.isEmpty, !isWorthADemosLine(event) { return [] }
        let here = status.peers.count > 1 ? " (\(status.peers.count) are here)" : ""
        switch event {
        case .ready(let address):
            return status.phase == .paused ? [] : ["Ready on \(address). Looking for other devices."]
        case .peerFound(let peer):
            return [style("+", .green) + " \(status.name(of: peer)) is near\(here)."]
        case .peerLost(let peer):
            return [style("- \(status.name(of: peer)) has left\(here).", .dim)]
        case .shakeBegan:
            lastSaid[device] = nil
            return [style("~ Shaking!", .bold, .yellow)]
        case .shakeEnded:
            return [style("~ Still again.", .dim)]
        case .state(.shaking, let peer):
            return [style("~ \(status.name(of: peer)) is shaking.", .yellow)]
        case .state(.matched, let peer):
            return [style("= \(status.name(of: peer)) is a match.", .bold, .green)]
        case .state(.sent, let peer):
            return [style("> \(status.name(of: peer)) has your profile.", .green)]
        case .confirm(let code, let peer, let needsAnswer):
            let digits = style("\(code.prefix(3)) \(code.dropFirst(3))", .bold)
            guard needsAnswer else { return ["? The other person is asked to check this code: \(digits)"] }
            guard cast.isEmpty else { return ["? Does the other show \(digits)? \(howToAnswer)"] }
            return [
                "? \(status.name(of: peer)) is asking. Does the device in front of you show \(digits)? \(howToAnswer)"
            ]
        case .textReceived(let contact, _):
            return [style("< \(contact.profile.displayName) is stored, and the picture is on its way.", .green)]
        case .received(let contact, _, let isNew):
            let heading = style(isNew ? "< A new contact:" : "< Met again:", .bold, .green)
            guard cast.count <= 2 else { return [heading + " " + contact.profile.displayName] }
            if cast.isEmpty { return [heading] + cardLines(for: contact, style: style) }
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
        case .halfway: return style("~ \(status.headline). ", .bold, .yellow) + status.detail
        case .shakeAgain: return style("! \(status.headline) ", .bold, .yellow) + status.detail
        case .noMatch: return style("! \(status.headline). ", .bold, .red) + status.detail
        case .matched:
            guard let progress = status.progress else { return nil }
            let quarters = Int(progress * 4)
            let bar = String(repeating: "███", count: quarters) + String(repeating: "░░░", count: 4 - quarters)
            return style("  \(bar) \(25 * quarters)% has crossed. Stay near.", .dim)
        default: return nil
        }
    }

    private func isWorthADemosLine(_ event: DeviceEvent) -> Bool {
        switch event {
        case .ready, .peerFound, .peerLost, .shakeEnded, .state(.shaking, _), .textReceived: false
        case .state(.sent, _): cast.count <= 2
        default: true
        }
    }
}
