/// What a board printed, saved from a serial monitor. Banners and damaged lines are usual there, and are passed over.
struct BoardRows: RowSource {
    private static let lookAhead = 4096

    private let stream: ByteStream
    private let layout: BoardLayout
    private let warnings: Warnings
    private var hasWarned = false

    /// By a monitor's stamps, or by a label on each number. Any other saved output is an ordinary table.
    static func recognizes(_ head: Bytes) -> Bool {
        let latest = lines(in: head).suffix(8)
        let telling = latest.count { line in
            let labels = line.fields.compactMap { $0.label?.last.map { Unicode.Scalar($0 | 0x20) } }
            let isLabelled = ["x", "y", "z"].allSatisfy(labels.contains) && !line.text.isComment
            return line.stamp != nil || (isLabelled && line.text.contains { $0.is(":") || $0.is("=") })
        }
        return telling * 2 > latest.count
    }

    init(_ stream: ByteStream, request: TableRequest) throws(RecordingProblem) {
        self.stream = stream
        warnings = request.warnings
        var search = LayoutSearch(request: request)
        while stream.lineNumber < RecordingLimits.longestPreamble, let line = try stream.nextLine() {
            guard let found = search.layout(of: BoardLine(line)) else { continue }
            stream.unreadLine()
            if Self.recurs(found, in: try stream.peek(atLeast: Self.lookAhead)) {
                layout = found
                return
            }
            _ = try stream.nextLine()
        }
        throw search.problem
    }

    /// A banner may hold three numbers too, but few lines after it are like it.
    private static func recurs(_ layout: BoardLayout, in ahead: Bytes) -> Bool {
        let lines = lines(in: ahead.part(0, min(ahead.count, lookAhead))).prefix(80)
        var row = Row(repeating: .none, count: ColumnPlan.Slot.count)
        return lines.count { layout.read($0, into: &row) } * 10 >= lines.count
    }

    private static func lines(in bytes: Bytes) -> [BoardLine] {
        bytes.split { $0 == .lineFeed || $0 == .carriageReturn }.map { BoardLine(Bytes(rebasing: $0)) }
            .filter { !$0.text.isEmpty }
    }

    var plan: ColumnPlan { layout.plan }
    var line: Int { stream.lineNumber }
    var hasNumberedColumns: Bool { true }
    var fractionRead: Double? { stream.fractionRead }

    mutating func read(into row: inout Row) throws(RecordingProblem) -> Bool {
        while let line = try stream.nextLine().map(BoardLine.init) {
            if layout.read(line, into: &row) { return true }
            if !line.text.isEmpty { noteSkippedLine() }
        }
        return false
    }

    func readNumbers(into row: NumberRow) -> Bool { false }

    mutating func excusesRow() -> Bool {
        noteSkippedLine()
        return true
    }

    private mutating func noteSkippedLine() {
        if !hasWarned { warnings.add("Lines with no whole reading are left out; the first is line \(line).") }
        hasWarned = true
    }
}
