import ShakeMotion

/// Reads a board's lines as they come, by the rules for files, and times the samples on the receiver's clock.
///
/// Nothing that it is sent is an error: what it can't read, it passes over and explains in a notice.
package struct LiveReader {
    private static let longestLine = 4096
    /// Seconds without a usable sample after which it says why.
    private static let explanationDelay = 3.0
    /// Seconds between arrivals that make a shake too late to match.
    private static let longestBurst = 1.5

    private let request: TableRequest
    private var board: BoardReader
    private var table: LiveTable?
    private var partLine: [UInt8] = []
    private var row = Row(repeating: .none, count: ColumnPlan.Slot.count)
    private var unusableSince: Double?
    private var noticesGiven = 0

    package init(options: RecordingOptions) {
        request = TableRequest(options: options, warnings: Warnings())
        board = BoardReader(request: request)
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
            if line.count <= Self.longestLine { line.withUnsafeBufferPointer { take($0, into: &arrived) } }
        }
        let samples = arrived.isEmpty ? [] : table?.add(arrived, at: now) ?? []
        if let first = samples.first, table?.isPassingThrough == true, now - first.time > Self.longestBurst {
            request.warnings.add("Its lines come seconds late. Have the sender flush each one, as `python3 -u` does.")
        }
        unusableSince = samples.isEmpty ? unusableSince ?? now : nil
        if let unusableSince, now - unusableSince > Self.explanationDelay { request.warnings.add(explanation) }
        return samples
    }

    /// What was assumed or is wrong, as sentences that don't name the stream. Each is given once.
    package mutating func takeNotices() -> [String] {
        defer { noticesGiven = request.warnings.all.count }
        return Array(request.warnings.all[noticesGiven...])
    }

    private var explanation: String {
        let problem = table?.problem ?? board.problem
        return problem == .noSamples
            ? "None of its lines holds x, y and z. Check what it prints and, for a serial port, --baud."
            : "It can't be read yet: \(problem)"
    }

    private mutating func take(_ line: Bytes, into arrived: inout [MotionSample]) {
        let layoutNumber = board.layoutNumber
        guard board.read(line, into: &row) else { return }
        if board.layoutNumber != layoutNumber, let plan = board.layout?.plan {
            arrived = []
            table = LiveTable(plan, request: request)
        }
        if let sample = table?.sample(from: row) { arrived.append(sample) }
    }
}
