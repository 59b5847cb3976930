import ShakeMotion

/// Reads a board's lines as they come, by the rules for files, and times the samples on the receiver's clock.
///
/// Nothing that it is sent is an error: what it can't read, it passes over and explains in a notice.
package struct LiveReader {
    private static let longestLine = 4096
    /// After this many lines in a row that don't fit, the board has restarted, or the first fit was a banner.
    private static let mostStrayLines = 8
    /// Seconds without a usable sample after which it says why.
    private static let patience = 3.0
    /// Seconds between arrivals that make a shake too late to match.
    private static let longestBurst = 1.5

    private let request: TableRequest
    private var search: LayoutSearch
    private var table: LiveTable?
    private var partLine: [UInt8] = []
    private var joiner = AxisJoiner()
    private var row = Row(repeating: .none, count: ColumnPlan.Slot.count)
    private var strayLines = 0
    private var unusableSince: Double?
    private var noticesGiven = 0

    package init(options: RecordingOptions) {
        request = TableRequest(options: options, warnings: Warnings())
        search = LayoutSearch(request: request)
    }

    /// Takes the bytes that have arrived by `now`, and returns the samples that are ready.
    package mutating func read(_ bytes: some Sequence<UInt8>, at now: Double) -> [MotionSample] {
        var arrived: [MotionSample] = []
        for byte in bytes {
            guard byte == .lineFeed || byte == .carriageReturn else {
                if partLine.count <= Self.longestLine { partLine.append(byte) }
                continue
            }
            let line = partLine
            partLine = []
            if (1...Self.longestLine).contains(line.count), let whole = joiner.whole(line) {
                whole.withUnsafeBufferPointer { take(BoardLine($0), into: &arrived) }
            }
        }
        let samples = arrived.isEmpty ? [] : table?.add(arrived, at: now) ?? []
        if let first = samples.first, table?.hasFlowed == true, now - first.time > Self.longestBurst {
            request.warnings.add("Its lines come seconds late. Have the sender flush each one, as `python3 -u` does.")
        }
        unusableSince = samples.isEmpty ? unusableSince ?? now : nil
        if let unusableSince, now - unusableSince > Self.patience { request.warnings.add(explanation) }
        return samples
    }

    /// What was assumed or is wrong, as sentences that don't name the stream. Each is given once.
    package mutating func takeNotices() -> [String] {
        defer { noticesGiven = request.warnings.all.count }
        return Array(request.warnings.all[noticesGiven...])
    }

    private var explanation: String {
        let problem = table?.problem ?? search.problem
        return problem == .noSamples
            ? "None of its lines holds x, y and z. Check what it prints and, for a serial port, --baud."
            : "It can't be read yet: \(problem)"
    }

    private mutating func take(_ line: BoardLine, into arrived: inout [MotionSample]) {
        var sample = table?.sample(from: line, through: &row)
        if sample == nil {
            strayLines += 1
            // Lines that fit no table are still searched, since a new header may be among them.
            guard let layout = search.layout(of: line), table == nil || strayLines > Self.mostStrayLines else { return }
            arrived = []
            table = LiveTable(layout, request: request)
            sample = table?.sample(from: line, through: &row)
        }
        guard let sample else { return }
        strayLines = 0
        arrived.append(sample)
    }
}
