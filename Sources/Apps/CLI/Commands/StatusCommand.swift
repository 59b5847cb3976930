import PeerLinks
import ShakeMatch

/// What `status` prints.
struct StatusSummary: Encodable {
    struct Way: Encodable {
        let way: String
        let detail: String
    }

    private static let mostNames = 8

    let running: Bool
    let paused: Bool
    private(set) var report: HostReport?
    private(set) var sensor: String?
    private(set) var room: String?
    private(set) var ways: [Way] = []

    init(notRunningButPaused paused: Bool) {
        running = false
        self.paused = paused
    }

    init(_ reply: ControlReply) {
        running = true
        paused = reply.host?.paused ?? false
        report = reply.host
        sensor = reply.motionSource
        room = reply.room?.isEmpty == false ? reply.room : nil
        ways = reply.network.map(Self.ways) ?? []
    }

    func encode(to encoder: any Encoder) throws {
        enum Key: CodingKey { case running, paused, sensor, room, ways }
        try report?.encode(to: encoder)
        var values = encoder.container(keyedBy: Key.self)
        try values.encode(running, forKey: .running)
        try values.encode(paused, forKey: .paused)
        guard running else { return }
        try values.encode(sensor, forKey: .sensor)
        try values.encode(room, forKey: .room)
        try values.encode(ways, forKey: .ways)
    }

    func lines(for invocation: Invocation, style: Style) -> [String] {
        guard running else {
            let start = "No device is running. Start one with `\(invocation.commandLine("open"))` or `run`."
            return [start] + (paused ? ["It will start paused, until `\(invocation.commandLine("resume"))`."] : [])
        }
        guard let report else { return ["A device of an earlier version is running. Start it again to see more."] }
        var rows: [(label: String, text: String)] = []
        if report.needsCard { rows.append(("Card", "none yet; `\(invocation.commandLine("open"))` asks for one")) }
        if paused { rows.append(("Resume", "with `\(invocation.commandLine("resume"))`")) }
        if let code = report.code { rows.append(("Code", "\(code.prefix(3)) \(code.dropFirst(3))")) }
        if report.phase != nil {
            rows.append(("Sensor", sensor ?? "none; `\(invocation.commandLine("shake"))` stands in"))
        }
        if report.phase != nil, report.phase != Status.Phase.paused.rawValue {
            rows += ways.enumerated().map { ($0.offset == 0 ? "Ways" : "", $0.element.detail) }
            if let room { rows.append(("Room", room)) }
            rows.append(("Near", Self.names(of: report.peers)))
        }
        if let guests = report.guests { rows.append(("Guests", String(guests))) }
        let first = style(report.headline + (report.headline.last?.isLetter == true ? "." : ""), .bold)
        return [first + " " + report.detail]
            + rows.map { style($0.label.padded(toWidth: 8), .dim) + $0.text.safeForTerminal }
    }

    private static func names(of peers: [HostReport.Peer]) -> String {
        guard !peers.isEmpty else { return "nobody" }
        // Those who have given their names come first.
        let named = peers.compactMap { $0.name?.truncated(toWidth: 30) }
        let names = named + peers.filter { $0.name == nil }.map { "Device \($0.peer.prefix(6))" }
        let rest = names.count > mostNames ? " and \(names.count - mostNames) more" : ""
        return names.prefix(mostNames).joined(separator: ", ") + rest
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
            let state = radio.adapter.map { "on \($0)" } ?? radio.problem.map { "off: \($0.cause)" } ?? "starting"
            ways.append(Way(way: "bluetooth", detail: "Bluetooth, \(state)"))
        }
        return ways
    }
}

enum StatusCommand {
    static let command = Command(
        name: "status", summary: "Say what the running device is doing, and who is near",
        details: "The status is 1 if no device is running.", options: [.json], run: run)

    private static func run(_ invocation: Invocation) throws -> ExitStatus {
        let summary: StatusSummary
        do {
            summary = StatusSummary(try ControlClient(folder: invocation.dataFolder).send(.status))
        } catch is ControlClient.NotRunning {
            summary = StatusSummary(notRunningButPaused: PauseMark(in: invocation.dataFolder).isSet)
        }
        if invocation.wantsJSON {
            try Console.output.json(summary)
        } else {
            try Console.output.line(summary.lines(for: invocation, style: Console.output.style).joined(separator: "\n"))
        }
        return summary.running ? .done : .failed
    }
}
