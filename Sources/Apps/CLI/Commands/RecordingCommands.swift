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
    static let counts = Option(
        "counts", "PER_G[,ZERO]", help: "The numbers are raw counts: how many make a g, and what 0 g reads")
    static let rate = Option("rate", "HZ", help: "Samples a second, for a file with no times")
    static let columns = Option(
        "columns", "T,X,Y,Z", help: "The columns to read, by name or by number from 1; just X,Y,Z with --rate")
    static let all = [unit, counts, rate, columns]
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
            unit: choice(ReadingOptions.unit), counts: try counts(),
            rate: try number(ReadingOptions.rate, in: RecordingOptions.rates), columns: columns)
    }

    private func counts() throws(UsageError) -> Counts? {
        guard let text = value(ReadingOptions.counts) else { return nil }
        guard !has(ReadingOptions.unit) else { throw UsageError("--counts and --unit can't be used together.") }
        let numbers = text.split(separator: ",", omittingEmptySubsequences: false).map { Double(String($0).trimmed) }
        guard numbers.count <= 2, let perG = numbers[0], Counts.possiblePerG.contains(perG),
            let zero = numbers.count == 2 ? numbers[1] : 0, abs(zero) <= Counts.possiblePerG.upperBound
        else {
            throw UsageError(
                "--counts takes the counts in one g and, if it isn't 0, the reading at 0 g: such as 8192 or 102,512, "
                    + "not '\(text.safeForTerminal)'.")
        }
        // 8,192 is a power of two with a thousands mark, and no sensor with 8 counts in a g.
        guard zero == 0 || (perG * 1000 + zero).significand != 1 else {
            throw UsageError("Write --counts without a thousands mark: \(text.filter { $0 != "," }).")
        }
        return Counts(perG: perG, zero: zero)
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
