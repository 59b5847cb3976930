import PeerLinks
import ShakeMatch
import ShakeSignals

/// What `status` prints.
struct StatusSummary: Encodable {
    struct Way: Encodable {
        let way: String
        let detail: String
    }

    private struct Peer: Encodable {
        let peer: String
        /// The sender's own text, once it has given a card.
        let name: String?
        let state: PeerState
    }

    private static let mostNames = 8

    /// Nil if no device is running.
    let report: HostReport?
    let isPaused: Bool

    private var status: Status? { report?.status }
    private var headline: String { status?.headline ?? "Hosting" }
    private var detail: String { status?.detail ?? "It has no device of its own." }
    private var room: String? { report?.room.isEmpty == false ? report?.room : nil }
    private var ways: [Way] { report?.network.map(Self.ways) ?? [] }
    private var peers: [Peer] {
        (status?.peers ?? [:]).sorted { $0.key < $1.key }.map { Peer(peer: $0, name: status?.names[$0], state: $1) }
    }

    func encode(to encoder: any Encoder) throws {
        enum Key: CodingKey {
            case running, paused, needsCard, phase, instruction, headline, detail, code, prompts, choice, reason
            case peers, guests, sensor, room, ways, card
        }
        var values = encoder.container(keyedBy: Key.self)
        try values.encode(report != nil, forKey: .running)
        try values.encode(isPaused, forKey: .paused)
        guard let report else { return }
        try values.encode(report.needsCard, forKey: .needsCard)
        try values.encodeIfPresent(status?.phase, forKey: .phase)
        try values.encodeIfPresent(status?.instruction, forKey: .instruction)
        try values.encode(headline, forKey: .headline)
        try values.encode(detail, forKey: .detail)
        try values.encodeIfPresent(status?.prompt?.code, forKey: .code)
        try values.encodeIfPresent(status?.prompts, forKey: .prompts)
        try values.encodeIfPresent(status?.choice, forKey: .choice)
        try values.encodeIfPresent(status?.reason, forKey: .reason)
        try values.encodeIfPresent(status?.gives, forKey: .card)
        try values.encode(peers, forKey: .peers)
        try values.encodeIfPresent(report.guests, forKey: .guests)
        try values.encode(status?.motionSource, forKey: .sensor)
        try values.encode(room, forKey: .room)
        try values.encode(ways, forKey: .ways)
    }

    func lines(for invocation: Invocation, style: Style) -> [String] {
        guard let report else {
            let start = "No device is running. Start one with `\(invocation.commandLine("open"))` or `run`."
            return [start] + (isPaused ? ["It will start paused, until `\(invocation.commandLine("resume"))`."] : [])
        }
        var rows: [(label: String, text: String)] = []
        if report.needsCard { rows.append(("Card", "none yet; `\(invocation.commandLine("open"))` asks for one")) }
        if !report.needsCard, let card = status?.gives { rows.append(("Gives", card.words)) }
        if isPaused { rows.append(("Resume", "with `\(invocation.commandLine("resume"))`")) }
        if let status {
            rows += status.prompts.map { ("Code", $0.spacedCode) }
            if let choice = status.choice {
                let others =
                    choice.candidates.isEmpty ? "" : "; the others show " + choice.candidates.joined(separator: ", ")
                rows.append(("Number", choice.number + others))
            }
            rows.append(("Sensor", status.motionSource ?? "none; `\(invocation.commandLine("shake"))` stands in"))
        }
        if let status, status.phase != .paused {
            rows += ways.enumerated().map { ($0.offset == 0 ? "Ways" : "", $0.element.detail) }
            if let room { rows.append(("Room", room)) }
            rows.append(("Near", names))
        }
        if let guests = report.guests { rows.append(("Guests", String(guests))) }
        let first = style(headline + (headline.last?.isLetter == true ? "." : ""), .bold)
        return [first + " " + detail] + rows.map { style($0.label.padded(toWidth: 8), .dim) + $0.text.safeForTerminal }
    }

    private var names: String {
        guard !peers.isEmpty else { return "nobody" }
        // Those who have given their names come first.
        let named = peers.compactMap { $0.name?.truncated(toWidth: 30) }
        let names = named + peers.filter { $0.name == nil }.map { "Device \($0.peer.prefix(6))" }
        let rest = names.count > Self.mostNames ? " and \(names.count - Self.mostNames) more" : ""
        return names.prefix(Self.mostNames).joined(separator: ", ") + rest
    }

    private static func ways(in network: NetworkReport) -> [Way] {
        var ways: [Way] = []
        if let address = network.address {
            let discovery =
                switch network.avahi {
                case nil: "without discovery"
                case .running, .starting: "with Avahi"
                default: "but Avahi doesn't answer"
                }
            ways.append(Way(way: "lan", detail: "the local network at \(address), \(discovery)"))
        }
        if let broker = network.broker { ways.append(Way(way: "broker", detail: "a broker: \(broker.detail)")) }
        if let radio = network.bluetooth {
            let state = radio.adapter.map { "on \($0)" } ?? radio.problem.map { "off: \($0.cause.text)" } ?? "starting"
            ways.append(Way(way: "bluetooth", detail: "Bluetooth, \(state)"))
        }
        return ways
    }
}

enum StatusCommand {
    static let command = Command(
        name: "status", summary: "Say what the running device is doing, and who is near",
        details: """
            The exit status is 1 if no device is running. With --json, `prompts` has each check code that is on show, \
            and `choice` has this device's `number` and the `candidates`, while it must choose.
            """,
        options: [.json], run: run)

    private static func run(_ invocation: Invocation) throws -> ExitStatus {
        let summary: StatusSummary
        do {
            let report = try ControlClient(folder: invocation.dataFolder).report()
            summary = StatusSummary(report: report, isPaused: report.isPaused)
        } catch is ControlClient.NotRunning {
            summary = StatusSummary(report: nil, isPaused: PauseMark(in: invocation.dataFolder).isSet)
        }
        if invocation.wantsJSON {
            try Console.output.json(summary)
        } else {
            try Console.output.line(summary.lines(for: invocation, style: Console.output.style).joined(separator: "\n"))
        }
        return summary.report == nil ? .failed : .done
    }
}
