import PeerLinks
import PeerLinksLAN

enum PeersCommand {
    /// One element of `peers --json`.
    private struct Row: Encodable {
        let peer: RunID
        let ways: [String]
        let addresses: [String]
        let reachable: Bool
        let outbound: NetworkReport.PortCheck
        let inbound: NetworkReport.PortCheck
        let cause: String?
        let fix: String?
    }

    static let command = Command(
        name: "peers", summary: "List the devices nearby, and whether each can be reached",
        details: """
            It asks the device that is running on the data folder. If there is none, or the options differ from that \
            device's, it looks for itself for a few seconds, without being seen by the others.

            Devices are known only by an id that changes with each run. Nobody nearby is not an error.
            """,
        options: NetworkOptions.all + BrokerOptions.all + [BluetoothOption.option, .json], run: run)

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        let survey: NetworkSurvey
        do {
            survey = try await NetworkSurvey(invocation, ways: BrokerOptions.ways(for: invocation))
        } catch let error as NetworkError where error.isBadInput {
            throw UsageError(error.description)
        }
        let report = survey.report
        let rows = report.peers.map { peer in
            let problem = survey.diagnosis(of: peer)
            return Row(
                peer: peer.id, ways: peer.ways, addresses: peer.addresses, reachable: peer.isReachable,
                outbound: peer.outbound, inbound: peer.inbound, cause: problem?.cause.text, fix: problem?.fix)
        }
        if invocation.wantsJSON {
            try Console.output.json(rows)
        } else if !rows.isEmpty {
            try printTable(report.peers)
        }
        var problems = [report.avahi.flatMap { Diagnosis($0) }, report.bluetooth?.problem]
        problems += report.silentAddresses.map { Diagnosis($0) }
        if !invocation.wantsJSON {
            // A whole room is usually unreachable for one reason, so each fix is given once.
            var fixes: Set<String> = []
            problems += report.peers.compactMap(survey.diagnosis(of:)).filter { fixes.insert($0.fix).inserted }.map(
                Optional.some)
        }
        for case let problem? in problems { Console.note(problem.text) }
        if report.bluetooth?.adapter != nil { Console.note("By Bluetooth, a device is heard only around a shake.") }
        if !report.isComplete {
            Console.note("Through a broker, only devices that shook or called lately are known.")
        } else if rows.isEmpty, report.bluetooth?.adapter == nil {
            Console.note("Nobody is nearby. If somebody should be, try `\(invocation.commandLine("doctor"))`.")
        }
        return .done
    }

    private static func printTable(_ peers: [NetworkReport.Peer]) throws {
        let style = Console.output.style
        let places = peers.map { $0.addresses.first ?? $0.ways.joined(separator: ", ") }
        let width = max(places.map(\.count).max() ?? 0, "ADDRESS".count) + 2
        try Console.output.line(style("PEER".padded(toWidth: 18) + "ADDRESS".padded(toWidth: width) + "STATE", .dim))
        for (peer, place) in zip(peers, places) {
            let state = style(peer.summary, peer.isReachable ? .green : .red)
            try Console.output.line(peer.id.text.padded(toWidth: 18) + place.padded(toWidth: width) + state)
        }
    }
}

extension NetworkReport.Peer {
    var summary: String {
        if !isReachable { return "seen but unreachable" }
        if outbound.hasFailed {
            return inbound == .open ? "reachable: it has a firewall, but can dial us" : "answering, but has a firewall"
        }
        return inbound.hasFailed ? "reachable: we have a firewall, but can dial it" : "reachable"
    }
}
