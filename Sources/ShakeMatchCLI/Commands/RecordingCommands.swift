import ShakeMotion
import ShakeProfiles
import ShakeRecordings

extension Command {
    static let recordingCommands: [Command] = [Detect.command, Compare.command]
}

extension Option {
    static let sensitivity = Option(
        "sensitivity", choices: Sensitivity.allCases.map(\.rawValue),
        help: "How readily motion counts as a shake (default: normal)")
}

/// The options of every command that reads a recording.
enum ReadingOptions {
    static let unit = Option(
        "unit", choices: AccelerationUnit.allCases.map(\.rawValue),
        help: "The unit of acceleration, for a file that doesn't name it")
    static let rate = Option("rate", "HZ", help: "Samples a second, for a file with no times")
    static let columns = Option(
        "columns", "T,X,Y,Z", help: "The columns to read, by name or by number from 1; just X,Y,Z with --rate")
    static let all = [unit, rate, columns]
}

extension Invocation {
    func recordingOptions() throws(UsageError) -> RecordingOptions {
        let columns = value(ReadingOptions.columns)?.split(separator: ",").map {
            $0.split(separator: " ").joined(separator: " ")
        }
        if let columns, !(3...4).contains(columns.count) || Set(columns).count < columns.count {
            throw UsageError("--columns takes four different names or numbers (T,X,Y,Z), or three (X,Y,Z) with --rate.")
        }
        return RecordingOptions(
            unit: choice(ReadingOptions.unit), rate: try number(ReadingOptions.rate, in: RecordingOptions.rates),
            columns: columns)
    }
}

extension Console {
    static func warn(about file: String, _ warnings: [String]) {
        for warning in warnings { note("\(errors.style("Warning:", .yellow)) \(file.safeForTerminal): \(warning)") }
    }
}

extension Double {
    /// Without the digits that would only clutter JSON.
    func rounded(decimals: Int) -> Double { Double(fixed(decimals)) ?? self }
}
