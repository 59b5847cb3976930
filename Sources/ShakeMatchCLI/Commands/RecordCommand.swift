import Glibc
import ShakeMotion
import ShakeRecordings
import ShakeSensors
import ShakeSystem

enum RecordCommand {
    private static let seconds = Option("seconds", "S", help: "Stop this long after the sensor is found")
    private static let force = Option("force", help: "Replace OUT if it exists")

    static let command = Command(
        name: "record", summary: "Save a sensor's motion as a recording",
        details: """
            Records until it is interrupted, and always leaves a whole file. OUT is CSV, gzipped if its name ends in \
            .gz; `-` is standard output. `detect`, `compare` and `run --replay` read it.
            """,
        operands: Operands("OUT", kind: .file), options: [.device, seconds, force, .sensitivity, .json]
    ) { invocation in
        let path = invocation.operands[0]
        guard path != "-" || !invocation.wantsJSON else {
            throw UsageError("--json and the recording can't both go to standard output. Name a file.")
        }
        try check(path, mayReplace: invocation.has(force))
        let recorder = await Recorder(
            path: path, duration: try invocation.number(seconds, in: 0.1...1_000_000),
            sensitivity: invocation.choice(.sensitivity) ?? .normal)
        guard let summary = try await recorder.run(device: invocation.value(.device)) else {
            Console.note("Nothing was recorded, since no sensor gave a reading. See `shakematch devices`.")
            return .failed
        }
        if invocation.wantsJSON {
            try Console.output.json(summary)
        } else {
            try (path == "-" ? Console.errors : Console.output).line(summary.sentence)
        }
        return .done
    }

    /// The file is made at the first sample, but nobody should wait for a sensor only to hear that it can't be.
    private static func check(_ path: String, mayReplace: Bool) throws(UsageError) {
        guard path != "-" else { return }
        var status = stat()
        let exists = stat(path, &status) == 0
        if exists, status.st_mode & S_IFMT == S_IFDIR { throw UsageError("\(path) is a folder. Name a file in it.") }
        if exists, status.st_size > 0, !mayReplace {
            throw UsageError("\(path) already exists. Choose another name, or add --force to replace it.")
        }
        let folder = path.isEmpty ? "" : path.lastIndex(of: "/").map { String(path[...$0]) } ?? "."
        guard access(exists ? path : folder, W_OK) == 0 else { throw UsageError("\(SystemError("write \(path)"))") }
    }
}

@EventLoop
private final class Recorder {
    struct Summary: Encodable {
        let file: String
        var samples = 0
        var seconds = 0.0
        var shakes = 0

        var sentence: String {
            "Saved \(seconds.fixed(1)) s of motion with \(shakes) shake\(shakes == 1 ? "" : "s") to \(file)."
        }
    }

    private let duration: Double?
    private let session = SensorSession()
    private var summary: Summary
    private var meter: SensorMeter
    private var writer: RecordingWriter?
    private var firstTime = 0.0
    private var lastTime = -Double.infinity
    private var live = LiveLines(on: .errors)
    private lazy var redraw = LoopTimer { [unowned self] in session.attempt(draw) }
    private lazy var deadline = LoopTimer { [unowned self] in session.end() }

    init(path: String, duration: Double?, sensitivity: Sensitivity) {
        self.duration = duration
        summary = Summary(file: path)
        meter = SensorMeter(sensitivity: sensitivity)
    }

    /// Nil if no sample came.
    func run(device: String?) async throws -> Summary? {
        defer {
            redraw.cancel()
            deadline.cancel()
            try? live.show([])
            // After a failure, this still writes the rows that wait.
            writer = nil
        }
        try await session.run { try session.start(path: device) { try self.handle($0, from: $1) } }
        try writer?.finish()
        return writer == nil ? nil : summary
    }

    private func handle(_ event: MotionEvent, from sensor: SensorCandidate?) throws {
        meter.handle(event)
        switch event {
        case .attached(let name):
            try live.note("Recording \(name). Press Ctrl-C to stop.")
            if let duration, deadline.deadline == nil { deadline.fire(after: duration) }
        case .detached(let name):
            try live.note("\(name) is gone.")
        case .notice(let text):
            try live.note(text)
        case .samples(let samples):
            if let sensor { try save(samples, from: sensor) }
        case .silent, .finished:
            break
        }
        if Console.errors.isTerminal, redraw.deadline == nil { redraw.fire(after: LiveLines.interval) }
    }

    private func save(_ samples: [MotionSample], from sensor: SensorCandidate) throws {
        if writer == nil, let first = samples.first {
            let description = [
                "device: " + sensor.name, sensor.model.map { "model: " + $0 }, "path: " + sensor.path,
                "kind: " + sensor.summary, sensor.range.map { "range: \($0.fixed(1)) g" },
            ]
            writer = try RecordingWriter(
                path: summary.file, description: description.compactMap(\.self), hasGyroscope: sensor.hasGyroscope,
                timeOffset: Clocks.unix - Clocks.monotonic, replacing: true)
            firstTime = first.time
        }
        // A sensor that takes over may begin a moment before the last one ended.
        for sample in samples where sample.time > lastTime {
            try writer?.append(sample)
            lastTime = sample.time
            summary.samples += 1
        }
        summary.seconds = ((lastTime - firstTime) * 1000).rounded() / 1000
        summary.shakes = meter.shakes
    }

    private func draw() throws {
        let counts = "  \(summary.seconds.fixed(1)) s, shakes: \(meter.shakes)"
        try live.show([meter.line(showsRotation: false) + counts])
    }
}
