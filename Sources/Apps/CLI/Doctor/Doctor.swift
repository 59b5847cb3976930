import PeerLinks

/// One thing that `doctor` has found out.
struct Finding: Encodable, Sendable {
    enum Status: String, Encodable {
        case ok
        /// Exchanges can work, but something may surprise.
        case warning
        /// It stands in the way of an exchange.
        case problem
    }

    /// What was checked, such as "sensor" or "avahi".
    let check: String
    let status: Status
    /// A sentence or two: what is so, or the cause.
    let detail: String
    var fix: String?

    init(_ check: String, _ status: Status, _ detail: String, fix: String? = nil) {
        self.check = check
        self.status = status
        self.detail = detail
        self.fix = fix
    }

    init(_ check: String, _ status: Status, _ diagnosis: Diagnosis) {
        self.init(check, status, diagnosis.cause, fix: diagnosis.fix)
    }
}

enum Doctor {
    /// They run at once, and their findings are shown in this order. Only wrong usage should throw.
    private static let checks: [@Sendable (Invocation) async throws -> [Finding]] = [
        DeviceChecks.sensor, DeviceChecks.profile, DataChecks.folder, BrokerCheck.withLocalNetwork, GuestCheck.run,
    ]

    static let command = Command(
        name: "doctor", summary: "Check what an exchange needs, and say how to fix what is wrong",
        details: """
            It checks the sensor and its permissions, your card, the data folder, Avahi, the interfaces, whether \
            each device nearby can be reached, and the broker and Bluetooth if they are used. It changes nothing. \
            The status is 1 if it finds a problem, and 0 if at most warnings.

            Leave `run` going on both devices meanwhile: only then can it tell whose firewall is closed.
            """,
        options: [.device] + NetworkOptions.all + BrokerOptions.all + [BluetoothOption.option, .json], run: run)

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        let tasks = checks.map { check in Task { try await check(invocation) } }
        var findings: [Finding] = []
        for task in tasks {
            let found = try await task.value
            findings += found
            if !invocation.wantsJSON { try found.forEach(show) }
        }
        let problems = findings.count { $0.status == .problem }
        if invocation.wantsJSON {
            try Console.output.json(findings)
        } else {
            try Console.output.line("\n\(problems == 0 ? "No problems" : counted(problems, "problem")) found.")
        }
        return problems == 0 ? .done : .failed
    }

    private static func show(_ finding: Finding) throws {
        let style = Console.output.style
        let look: Style.Look = finding.status == .ok ? .green : finding.status == .warning ? .yellow : .red
        let label = style(finding.status.rawValue.padded(toWidth: 9), look) + finding.check.padded(toWidth: 12)
        let indent = String(repeating: " ", count: 21)
        let width = Console.output.columns.map { max($0 - indent.count - 1, 30) } ?? .max
        let text = finding.detail + (finding.fix.map { "\nFix: " + $0 } ?? "")
        let lines = text.split(separator: "\n").flatMap { Help.wrapped($0, to: width) }
        try Console.output.line(label + lines.joined(separator: "\n" + indent))
    }

    static func counted(_ count: Int, _ noun: String) -> String {
        "\(count) \(noun)\(count == 1 ? "" : "s")"
    }
}
