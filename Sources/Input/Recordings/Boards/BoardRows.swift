/// What a board printed, saved from a serial monitor. Banners and damaged lines are usual there, and are passed over.
struct BoardRows: RowSource {
    let plan: ColumnPlan
    private let stream: ByteStream
    private let warnings: Warnings
    private var board: BoardReader
    private var hasBegun = false
    private var hasWarned = false

    /// By a monitor's stamps, or by a label on each number. Any other saved output is an ordinary table.
    static func recognizes(_ head: Bytes) -> Bool {
        let joiner = AxisJoiner()
        let verdicts = head.lines.suffix(24).compactMap { bytes -> Bool? in
            guard let line = joiner.whole(bytes).map(BoardLine.init), !line.text.isEmpty else { return nil }
            let labels = line.fields.compactMap { $0.label?.last.map { Unicode.Scalar($0 | 0x20) } }
            let isLabelled = ["x", "y", "z"].allSatisfy(labels.contains) && !line.text.isComment
            return line.stamp != nil || (isLabelled && line.text.contains { $0.is(":") || $0.is("=") })
        }.suffix(8)
        return verdicts.count { $0 } * 2 > verdicts.count
    }

    init(_ stream: ByteStream, request: TableRequest) throws(RecordingProblem) {
        let layout = try Self.commonestLayout(in: stream.head(), request: request)
        self.stream = stream
        warnings = request.warnings
        plan = layout.plan
        board = BoardReader(fixed: layout)
        // The log may begin in the middle of a line.
        _ = try stream.nextLine()
    }

    /// A banner may hold three numbers too, but few lines after it are like it.
    private static func commonestLayout(in head: Bytes, request: TableRequest) throws(RecordingProblem) -> BoardLayout {
        var board = BoardReader(request: request)
        var row = Row(repeating: .none, count: ColumnPlan.Slot.count)
        var found: [(layout: BoardLayout, readings: Int)] = []
        for line in head.lines where board.read(line, into: &row) {
            if board.layoutNumber > found.count, let layout = board.layout { found.append((layout, 0)) }
            found[found.count - 1].readings += 1
        }
        guard let best = found.max(by: { $0.readings < $1.readings }) else { throw board.problem }
        return best.layout
    }

    var line: Int { stream.lineNumber }
    var hasNumberedColumns: Bool { true }
    var fractionRead: Double? { stream.fractionRead }

    mutating func read(into row: inout Row) throws(RecordingProblem) -> Bool {
        defer { hasBegun = true }
        while let line = try stream.nextLine() {
            if board.read(line, into: &row) { return true }
            if hasBegun, board.isAtStrayLine { noteSkippedLine() }
        }
        return false
    }

    func readNumbers(into row: NumberRow) -> Bool { false }

    mutating func canSkipBadRow() -> Bool {
        noteSkippedLine()
        return true
    }

    private mutating func noteSkippedLine() {
        if !hasWarned { warnings.add("Lines with no whole reading are left out; the first is line \(line).") }
        hasWarned = true
    }
}
