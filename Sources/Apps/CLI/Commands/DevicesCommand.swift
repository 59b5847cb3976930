import ShakeMotion
import ShakeProfiles
import ShakeSensors
import ShakeSystem

enum DevicesCommand {
    private static let watch = Option("watch", help: "Show live readings until interrupted")

    static let command = Command(
        name: "devices", summary: "List the motion sensors of this machine",
        details: """
            Shows each sensor's name, kind and range, whether it can be read, and what to do if not. \
            A star marks the one that `run` would take.
            """,
        options: [watch, .device, .sensitivity, .json]
    ) { invocation in
        let sensors: [SensorCandidate]
        do throws(SensorError) {
            sensors = try invocation.sensorCandidates()
        } catch {
            throw UsageError(error.description)
        }
        if invocation.has(watch) {
            try await SensorWatch(invocation).run(sensors)
        } else if invocation.wantsJSON {
            try Console.output.json(sensors.map(Entry.init))
        } else {
            try Console.output.line(sensors.isEmpty ? noSensors : table(of: sensors, style: Console.output.style))
            if !invocation.has(.device), let withdrawn = SensorSurvey.withdrawnSensor(among: sensors) {
                try Console.output.line("\n\(withdrawn)")
            }
        }
        return .done
    }

    private static let noSensors = """
        No motion sensor was found.
        Connect a controller that has one (DualSense, DualShock, Joy-Con, Wii Remote), or read a board with
        `shakematch run --stream PORT`. Or do without:
        `shakematch shake` stands in for a shake, and `shakematch run --replay FILE` plays a recording.
        """

    private static func table(of sensors: [SensorCandidate], style: Style) -> String {
        let rows =
            [["PATH", "NAME", "KIND", "RANGE", "READABLE"]]
            + sensors.map { sensor in
                let range = sensor.range.map { "±\($0.fixed(1)) g" } ?? "unknown"
                return [sensor.path, sensor.name, sensor.summary, range, sensor.isReadable ? "yes" : "no"]
            }
        let widths = rows[0].indices.map { column in rows.map { $0[column].displayWidth }.max() ?? 0 }
        let lines = rows.map { row in
            zip(row, widths).map { $0 + String(repeating: " ", count: $1 - $0.displayWidth) }.joined(separator: "  ")
                .trimmed
        }
        let body = zip(sensors, lines.dropFirst()).map { $0.isChosen ? style("* " + $1, .bold, .green) : "  " + $1 }
        let legend = sensors.contains(where: \.isChosen) ? ["", "* `shakematch run` takes this one."] : []
        let problems = sensors.compactMap(\.problem).map { "\n" + style($0.summary, .yellow) + "\n" + $0.fix }
        return ([style("  " + lines[0], .dim)] + body + legend + sensors.compactMap(\.noteOnRange) + problems).joined(
            separator: "\n")
    }

    private struct Entry: Encodable {
        let name, path, kind: String
        let model: String?
        let axes: Int
        let range: Double?
        let gyroscope, readable, chosen: Bool
        let problem, fix: String?

        init(_ sensor: SensorCandidate) {
            name = sensor.name
            path = sensor.path
            kind = sensor.kind.rawValue
            model = sensor.model
            axes = sensor.axisCount
            range = sensor.range.map { ($0 * 100).rounded() / 100 }
            gyroscope = sensor.hasGyroscope
            readable = sensor.isReadable
            chosen = sensor.isChosen
            problem = sensor.problem?.summary
            fix = sensor.problem?.fix
        }
    }
}

extension SensorCandidate {
    /// Such as "evdev, 3 axes, gyroscope".
    var summary: String { "\(kind == .iio ? "IIO" : "evdev"), \(axisCount) axes" + (hasGyroscope ? ", gyroscope" : "") }
}

/// `devices --watch`: drawn in place on a terminal, and as a line for each new reading in a pipe.
@EventLoop
private final class SensorWatch {
    private struct Row {
        var sensor: SensorCandidate?
        var meter: SensorMeter
        var isNew = false
    }

    private struct Reading: Encodable {
        let name, path: String
        let time: Double
        let acceleration: SIMD3<Double>
        let rotationRate: SIMD3<Double>?
        let shaking: Bool
    }

    private let invocation: Invocation
    private let session = SensorSession()
    private var rows: [Row] = []
    private var live = LiveLines(on: .output)
    private lazy var redraw = LoopTimer { [unowned self] in session.attempt(draw) }

    init(_ invocation: Invocation) {
        self.invocation = invocation
    }

    func run(_ sensors: [SensorCandidate]) async throws {
        let readable = sensors.filter(\.isReadable).map(\.path)
        // With one sensor or none, follow whichever `run` would take.
        let paths: [String?] = readable.count > 1 ? readable : [invocation.value(.device)]
        let meter = SensorMeter(sensitivity: invocation.choice(.sensitivity) ?? .normal)
        rows = paths.map { _ in Row(meter: meter) }
        defer { redraw.cancel() }
        try await session.run {
            for (index, path) in paths.enumerated() {
                try session.start(path: path) { try self.handle($0, from: $1, row: index) }
            }
        }
    }

    private func handle(_ event: MotionEvent, from sensor: SensorCandidate?, row: Int) throws {
        if case .notice(let text) = event { try live.note(text) }
        rows[row].meter.handle(event)
        rows[row].sensor = sensor
        rows[row].isNew = true
        if redraw.deadline == nil { redraw.fire(after: LiveLines.interval) }
    }

    private func draw() throws {
        var lines: [String] = []
        for index in rows.indices {
            defer { rows[index].isNew = false }
            guard let sensor = rows[index].sensor else { continue }
            let line = rows[index].meter.line(showsRotation: true)
            if Console.output.isTerminal, !invocation.wantsJSON {
                lines += ["\(sensor.name) (\(sensor.path))", "  " + line]
            } else if rows[index].isNew, let sample = rows[index].meter.latest {
                let reading = Reading(
                    name: sensor.name, path: sensor.path, time: sample.time + Clocks.unix - Clocks.monotonic,
                    acceleration: sample.acceleration, rotationRate: sample.rotationRate,
                    shaking: rows[index].meter.isShaking)
                try invocation.wantsJSON ? Console.output.json(reading) : Console.output.line("\(sensor.path) \(line)")
            }
        }
        try live.show(lines)
    }
}
