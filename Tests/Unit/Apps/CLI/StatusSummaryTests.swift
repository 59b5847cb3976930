import FoundationEssentials
import PeerLinks
import Testing

@testable import ShakeMatch
@testable import ShakeMatchCLI

struct StatusSummaryTests {
    private func summary(of status: Status?, paused: Bool = false, guests: Int? = nil) -> StatusSummary {
        var report = HostReport(status: status, isPaused: paused, guests: guests, network: NetworkReport(id: .random()))
        report.status?.motionSource = "mpu6050"
        report.network?.address = "0.0.0.0:4100"
        report.network?.avahi = .running
        report.network?.bluetooth = .init(adapter: "hci0", problem: nil)
        return StatusSummary(report: report, isPaused: paused)
    }

    private func lines(_ summary: StatusSummary) -> [String] {
        summary.lines(for: Invocation(command: StatusCommand.command), style: Style(usesColour: false))
    }

    @Test func itNamesTheSensorTheWaysAndWhoIsNear() {
        var status = Status()
        status.peers = ["aaaaaaaa": .notShaking, "bbbbbbbb": .sent]
        status.names = ["bbbbbbbb": "Ben"]
        let expected = [
            "Ready to shake. Shake both devices at the same time.", "Sensor  mpu6050",
            "Ways    the local network at 0.0.0.0:4100, with Avahi", "        Bluetooth, on hci0",
            "Near    Ben, Device aaaaaa",
        ]
        #expect(lines(summary(of: status)) == expected)
    }

    @Test func aCrowdTakesOneLineAndNoNameCanWriteToTheTerminal() throws {
        var status = Status()
        for number in 0..<200 { status.peers["peer\(number)"] = .notShaking }
        status.names["peer7"] = "\u{1B}[2J\nMallory"
        let near = try #require(lines(summary(of: status)).last)
        #expect(near.hasSuffix(" and 192 more") && near.contains("Mallory"))
        #expect(!near.contains("\u{1B}") && !near.contains("\n"))
    }

    @Test func aPausedDeviceListsNoWays() {
        let shown = lines(summary(of: Status(phase: .paused), paused: true))
        #expect(shown.map { $0.prefix(6) } == ["Paused", "Resume", "Sensor"])
    }

    @Test func aHostOfGuestsCountsThem() {
        #expect(lines(summary(of: nil, guests: 3)) == ["Hosting. It has no device of its own.", "Guests  3"])
    }

    @Test func theJSONIsOneFlatObject() throws {
        struct Read: Decodable {
            let running: Bool
            let paused: Bool
            let phase: String
            let sensor: String
        }
        let json = try JSONEncoder().encode(summary(of: Status(phase: .paused), paused: true))
        let read = try JSONDecoder().decode(Read.self, from: json)
        #expect(read.running && read.paused && read.phase == "paused" && read.sensor == "mpu6050")
    }
}
