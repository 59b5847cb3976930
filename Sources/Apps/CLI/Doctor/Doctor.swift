import PeerLinks
import ShakeSystem

/// One thing that `doctor` has found out.
struct Finding: Encodable, Sendable {
    enum Status: String {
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
    let detail: Redactable
    var fix: String?

    init(_ check: String, _ status: Status, _ detail: Redactable, fix: String? = nil) {
        self.check = check
        self.status = status
        self.detail = detail
        self.fix = fix
    }

    init(_ check: String, _ status: Status, _ diagnosis: Diagnosis) {
        self.init(check, status, diagnosis.cause, fix: diagnosis.fix)
    }

    func encode(to encoder: any Encoder) throws {
        let fields = ["check": check, "status": status.rawValue, "detail": detail.text, "fix": fix]
        try fields.compactMapValues { $0 }.encode(to: encoder)
    }
}

enum Doctor {
    /// They run at once, and their findings are shown in this order. Only wrong usage should throw.
    private static let checks: [@Sendable (Invocation) async throws -> [Finding]] = [
        DeviceChecks.sensor, DeviceChecks.profile, DeviceChecks.clock, DataChecks.folder,
        BrokerCheck.withLocalNetwork, GuestCheck.run,
    ]
    private static let report = Option(
        "report", "FILE", kind: .file, help: "Also write what a bug report needs, with no card, key, name or address")

    static let command = Command(
        name: "doctor", summary: "Check what an exchange needs, and say how to fix what is wrong",
        details: """
            It checks the sensor and its permissions, your card, the data folder, Avahi, the interfaces, whether \
            each device nearby can be reached, and the broker and Bluetooth if they are used. It changes nothing. \
            The status is 1 if it finds a problem, and 0 if at most warnings.

            Leave `run` going on both devices meanwhile: only then can it tell whose firewall is closed.
            """,
        options: [.device] + NetworkOptions.all + BrokerOptions.all + [BluetoothOption.option, report, .json],
        run: run)

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        let file = try invocation.value(report).map { try OutputFile($0, for: invocation) }
        guard file?.path != "-" || !invocation.wantsJSON else {
            throw UsageError("--report - and --json would both write to standard output. Give --report a file.")
        }
        let showsText = !invocation.wantsJSON && file?.path != "-"
        let tasks = checks.map { check in Task { try await check(invocation) } }
        var findings: [Finding] = []
        for task in tasks {
            let found = try await task.value
            findings += found
            if showsText { try found.forEach(show) }
        }
        let problems = findings.count { $0.status == .problem }
        if invocation.wantsJSON {
            try Console.output.json(findings)
        } else if showsText {
            try Console.output.line("\n\(problems == 0 ? "No problems" : counted(problems, "problem")) found.")
        }
        if let file {
            let text = await BugReport.text(of: findings)
            try file.write(mode: 0o644) { try $0.write(text.utf8) }
            if showsText { Console.note("The report is in \(file.path).") }
        }
        return problems == 0 ? .done : .failed
    }

    private static func show(_ finding: Finding) throws {
        let style = Console.output.style
        let look: Style.Look = finding.status == .ok ? .green : finding.status == .warning ? .yellow : .red
        let label = style(finding.status.rawValue.padded(toWidth: 9), look) + finding.check.padded(toWidth: 12)
        let indent = String(repeating: " ", count: 21)
        let width = Console.output.columns.map { max($0 - indent.count - 1, 30) } ?? .max
        let text = finding.detail.text + (finding.fix.map { "\nFix: " + $0 } ?? "")
        let lines = text.split(separator: "\n").flatMap { Help.wrapped($0, to: width) }
        try Console.output.line(label + lines.joined(separator: "\n" + indent))
    }

    static func counted(_ count: Int, _ noun: String) -> String {
        "\(count) \(noun)\(count == 1 ? "" : "s")"
    }
}
