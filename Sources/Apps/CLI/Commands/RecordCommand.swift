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

            With --stream it records a board's lines in place of a sensor, until standard input ends if that is \
            where they come from.
            """,
        operands: Operands("OUT", kind: .file),
        options: [.device, .stream, .baud] + ReadingOptions.all + [seconds, force, .sensitivity, .json],
        rivals: [[.device, .stream]]
    ) { invocation in
        let path = invocation.operands[0]
        guard path != "-" || !invocation.wantsJSON else {
            throw UsageError("--json and the recording can't both go to standard output. Name a file.")
        }
        _ = try OutputFile(path, for: invocation, inputs: invocation.values(.stream))
        try check(path, mayReplace: invocation.has(force))
        let duration = try invocation.number(seconds, in: 0.1...1_000_000)
        let stream = try invocation.motionStream()
        let summary = try await Recorder(
            path: path, duration: duration, sensitivity: invocation.choice(.sensitivity) ?? .normal
        ).run(device: invocation.value(.device), stream: stream)
        guard let summary else {
            Console.note(
                stream == nil
                    ? "Nothing was recorded, since no sensor gave a reading. See `shakematch devices`."
                    : "Nothing was recorded, since the stream gave no reading that could be used.")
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
    func run(device: String?, stream: MotionStream?) async throws -> Summary? {
        defer {
            redraw.cancel()
            deadline.cancel()
            try? live.show([])
            // After a failure, this still writes the rows that wait.
            writer = nil
        }
        try await session.run {
            if let stream {
                try session.start(StreamSource(stream)) {
                    try self.handle($0, from: ["device: " + stream.name, "kind: stream"])
                }
            } else {
                try session.start(path: device) {
                    try self.handle($0, from: $1?.facts ?? [], hasGyroscope: $1?.hasGyroscope)
                }
            }
        }
        try writer?.finish()
        return writer == nil ? nil : summary
    }

    private func handle(_ event: MotionEvent, from facts: @autoclosure () -> [String], hasGyroscope: Bool? = nil) throws
    {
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
            if writer == nil, let first = samples.first {
                writer = try RecordingWriter(
                    path: summary.file, description: facts(), hasGyroscope: hasGyroscope ?? (first.rotationRate != nil),
                    timeOffset: Clocks.unix - Clocks.monotonic, replacing: true)
                firstTime = first.time
            }
            try save(samples)
        case .hint:
            break
        case .finished:
            return session.end()
        case .silent:
            break
        }
        if Console.errors.isTerminal, redraw.deadline == nil { redraw.fire(after: LiveLines.interval) }
    }

    private func save(_ samples: [MotionSample]) throws {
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

extension SensorCandidate {
    /// For the comments of a recording.
    fileprivate var facts: [String] {
        [
            "device: " + name, model.map { "model: " + $0 }, "path: " + path, "kind: " + summary,
            range.map { "range: \($0.fixed(1)) g" },
        ].compactMap(\.self)
    }
}
