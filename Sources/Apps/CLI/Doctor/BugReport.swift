import FoundationEssentials
import Glibc
import PeerLinksBluetooth
import ShakeSensors
import ShakeSystem

/// What `doctor --report` writes. It names makes and versions, and nothing that is one person's or one machine's.
enum BugReport {
    static func text(of findings: [Finding]) async -> String {
        let sections: [(title: String, lines: [String])] = [
            ("Versions", versions(blueZ: await Controller.daemonVersion())),
            ("Sensors", SensorSurvey.find().map(describe)),
            ("Bluetooth adapters", Controller.all().map(describe)),
            ("Checks", findings.map { "\($0.status.rawValue) \($0.check): \($0.detail.redacted)" }),
        ]
        return sections.map { title, lines in
            "## \(title)\n\n" + (lines.isEmpty ? ["none"] : lines).map { "- \($0.safeForTerminal)\n" }.joined()
        }.joined(separator: "\n")
    }

    private static func versions(blueZ: String?) -> [String] {
        var system = utsname()
        uname(&system)
        let release = (try? String(contentsOfFile: "/etc/os-release", encoding: .utf8))?.split(separator: "\n")
        let key = "PRETTY_NAME="
        let rows: [(String, String?)] = [
            ("shakematch", Program.version),
            ("System", release?.first { $0.hasPrefix(key) }.map { $0.dropFirst(key.count).filter { $0 != "\"" } }),
            ("Kernel", "\(text(in: system.release)) on \(text(in: system.machine))"),
            ("Machine", Board().model),
            ("Desktop", ProcessInfo.processInfo.environment["XDG_CURRENT_DESKTOP"]),
            ("BlueZ", blueZ),
        ]
        return rows.map { "\($0): \($1 ?? "unknown")" }
    }

    private static func describe(_ sensor: SensorCandidate) -> String {
        let facts = [
            sensor.kind.rawValue, "\(sensor.axisCount) axes", sensor.hasGyroscope ? "a gyroscope" : "no gyroscope",
            sensor.range.map { "up to \($0.fixed(0)) g" }, sensor.isChosen ? "chosen" : nil,
            sensor.problem?.cause.redacted,
        ]
        return "\(sensor.make): " + facts.compactMap { $0 }.joined(separator: ", ")
    }

    private static func describe(_ controller: Controller) -> String {
        let words = { (buffers: Controller.Buffers) in "\(buffers.count) of \(buffers.bytes) bytes" }
        let lowEnergy = controller.lowEnergyBuffers.map { $0.bytes == 0 ? "shared" : words($0) }
        let facts = [
            controller.isUp ? "up" : "down", controller.version.map { "Bluetooth \($0)" },
            controller.manufacturer.map { "manufacturer \($0)" }, "ACL buffers \(words(controller.buffers))",
            "LE buffers " + (lowEnergy ?? "unknown (only root may ask, while it is up)"),
        ]
        return "\(controller.name): " + facts.compactMap { $0 }.joined(separator: ", ")
    }

    private static func text(in characters: some Any) -> String {
        withUnsafeBytes(of: characters) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
    }
}
