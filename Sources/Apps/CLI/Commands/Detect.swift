import ShakeMotion
import ShakeProfiles
import ShakeRecordings
import ShakeSystem

enum Detect {
    private static let plot = Option("plot", "OUT.svg", kind: .file, help: "Draw the motion, the shakes and the score")
    private static let mostPlots = 50

    static let command = Command(
        name: "detect", summary: "Find the shakes in recordings",
        details: """
            Reads what phyphox, Sensor Logger, Physics Toolbox, SensorLog, MetaWear, Core Motion, Edge Impulse, a \
            serial monitor, evemu-record, evtest and `shakematch record` write, and other tables in CSV, JSON or \
            JSON Lines: plain, gzipped or in a zip. The file - is standard input.

            Times are seconds from the first sample. Where there is no shake, it says when the motion came nearest \
            and what it lacked. A file that can't be read is reported, the rest are still done, and the status is 2.
            """,
        operands: Operands("FILE...", count: 1...Int.max, kind: .file),
        options: ReadingOptions.all + [.sensitivity, plot, .json], run: run)

    private static func run(_ invocation: Invocation) throws -> ExitStatus {
        let options = try invocation.recordingOptions()
        let picture = try invocation.value(plot).map { try pictureFile($0, for: invocation) }
        var status = ExitStatus.done
        var panels: [MotionPlot.Panel] = []
        for file in invocation.operands {
            do {
                let reader = try RecordingReader(path: file, options: options)
                let survey = try survey(reader, invocation.choice(.sensitivity) ?? .normal, forPlot: picture != nil)
                Console.warn(about: reader.name, reader.warnings + survey.warnings)
                try report(survey, of: file, asJSON: invocation.wantsJSON)
                if let panel = MotionPlot.Panel(survey, title: reader.name) { panels.append(panel) }
            } catch let error as RecordingError {
                Console.note(Console.errors.style(error.description.safeForTerminal, .red))
                status = .unusable
            }
        }
        if !panels.isEmpty { try picture?.write(mode: 0o666) { try $0.write(MotionPlot.svg(of: panels).utf8) } }
        return status
    }

    private static func pictureFile(_ path: String, for invocation: Invocation) throws(UsageError) -> OutputFile {
        // `detect --plot a.csv b.csv` must not overwrite a recording.
        guard path.lowercased().hasSuffix(".svg") else {
            throw UsageError("--plot writes an SVG picture, so it needs a name that ends in .svg, not '\(path)'.")
        }
        guard invocation.operands.count <= mostPlots else {
            throw UsageError("--plot draws at most \(mostPlots) recordings in one picture. Name fewer files.")
        }
        return try OutputFile(path, for: invocation, inputs: invocation.operands)
    }

    private static func survey(
        _ reader: RecordingReader, _ sensitivity: Sensitivity, forPlot: Bool
    ) throws(RecordingError) -> MotionSurvey {
        var survey = MotionSurvey(sensitivity: sensitivity, forPlot: forPlot)
        var progress = ProgressBar(label: reader.name)
        defer { progress.clear() }
        while let batch = try reader.nextBatch() {
            survey.add(batch)
            progress.show(reader.fractionRead, samples: survey.samples)
        }
        survey.finish()
        return survey
    }

    private static func report(_ survey: MotionSurvey, of file: String, asJSON: Bool) throws {
        struct Report: Encodable {
            let file: String
            let samples: Int
            let seconds: Double
            let peak: Double
            let shakes: [Shake]
            let nearest: Nearest?
        }
        struct Nearest: Encodable {
            let time: Double
            let reason: NearMiss.Reason
        }
        if asJSON {
            let shakes = survey.shakes.map {
                Shake(
                    start: $0.start.rounded(decimals: 6), detected: $0.detected.rounded(decimals: 6),
                    end: $0.end.rounded(decimals: 6))
            }
            return try Console.output.json(
                Report(
                    file: file, samples: survey.samples, seconds: survey.seconds.rounded(decimals: 6),
                    peak: survey.peak.rounded(decimals: 4), shakes: shakes,
                    nearest: survey.nearMiss.map { Nearest(time: $0.time.rounded(decimals: 2), reason: $0.reason) }))
        }
        let style = Console.output.style
        let verdict = survey.shakes.isEmpty ? survey.verdict : style(survey.verdict, .bold, .green)
        try Console.output.line("\(style(file.safeForTerminal, .bold)): \(verdict) \(style("(\(survey.facts))", .dim))")
        for shake in survey.shakes {
            try Console.output.line(
                "  \(shake.start.fixed(2)) to \(shake.end.fixed(2)) s, detected at \(shake.detected.fixed(2)) s")
        }
        if let miss = survey.nearMiss {
            try Console.output.line("  nearest at \(miss.time.fixed(2)) s, but \(miss.reason.words)")
        }
    }
}

/// One line on a terminal's standard error, shown only once reading has taken long enough to notice.
private struct ProgressBar {
    private static let width = 24

    let label: String
    private var nextUpdate = Console.errors.isTerminal ? Clocks.monotonic + 0.2 : .infinity
    private var isShown = false

    init(label: String) {
        self.label = label.safeForTerminal
    }

    mutating func show(_ fraction: Double?, samples: Int) {
        guard Clocks.monotonic >= nextUpdate else { return }
        nextUpdate = Clocks.monotonic + 0.1
        isShown = true
        let bar = fraction.map { fraction in
            let filled = Int(fraction * Double(Self.width))
            let cells = String(repeating: "#", count: filled) + String(repeating: "-", count: Self.width - filled)
            return "[\(cells)] \(Int(fraction * 100))%"
        }
        let line = "\(bar ?? "\(samples) samples")  \(label)".truncated(toWidth: (Console.errors.columns ?? 80) - 1)
        try? Console.errors.write(Array("\r\(line)\u{1B}[K".utf8))
    }

    func clear() {
        if isShown { try? Console.errors.write(Array("\r\u{1B}[K".utf8)) }
    }
}
