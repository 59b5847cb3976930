import ShakeMotion

/// What is wanted from a table.
struct TableRequest {
    var options: RecordingOptions
    /// A gyroscope's own table is read like an accelerometer's, with its rates in the samples' `acceleration`.
    var quantity = Quantity.acceleration
    /// The units that the table's name implies, in place of those that its app's signature would.
    var units: [Quantity: Unit]?
    var faceAxis = FaceAxis.z
    let warnings: Warnings
}

/// Text or JSON, as rows.
protocol RowSource {
    var plan: ColumnPlan { get }
    var line: Int { get }
    var hasNumberedColumns: Bool { get }
    var fractionRead: Double? { get }
    /// False at the end. The cells are valid until the next call.
    mutating func read(into row: inout Row) throws(RecordingProblem) -> Bool
    /// A short cut for the usual row. For any other it returns false, and leaves that row to `read(into:)`.
    mutating func readNumbers(into row: NumberRow) -> Bool
    /// Whether a row that couldn't be read can be passed over: a repeated header, say, or a file's cut-off end.
    mutating func canSkipBadRow() throws(RecordingProblem) -> Bool
}

/// Goes through a file's rows, and gives their samples, still in the table's own units.
struct TableDecoder<Rows: RowSource> {
    private typealias Slot = ColumnPlan.Slot

    private(set) var rows: Rows
    private(set) var reader: RowReader
    private let warnings: Warnings
    private var hasWarnedOfGaps = false

    init(_ rows: Rows, warnings: Warnings) {
        self.rows = rows
        self.warnings = warnings
        reader = RowReader(rows.plan)
    }

    mutating func read(into batch: inout [MotionSample], upTo count: Int) throws(RecordingProblem) {
        var row = Row(repeating: .none, count: Slot.count)
        let numbers = NumberRow.allocate(capacity: Slot.count)
        numbers.initialize(repeating: 0)
        defer { numbers.deallocate() }
        while true {
            while !reader.hasClockTimes, batch.count < count, rows.readNumbers(into: numbers) {
                batch.append(reader.sample(from: numbers))
            }
            guard batch.count < count, try rows.read(into: &row) else { return }
            do {
                if let sample = try reader.sample(from: row) { batch.append(sample) } else { noteGap() }
            } catch {
                let problem = problem(with: row[error.slot], in: error.slot)
                guard try rows.canSkipBadRow() else { throw problem }
            }
        }
    }

    private mutating func noteGap() {
        if !hasWarnedOfGaps { warnings.add("Rows with no reading are left out; the first is line \(rows.line).") }
        hasWarnedOfGaps = true
    }

    private func problem(with cell: Bytes, in slot: Int) -> RecordingProblem {
        let column = rows.plan.columns[slot] ?? 0
        let expected = slot == Slot.time ? "a time" : cell.number == nil ? "a number" : "a possible reading"
        return .badCell(
            line: rows.line, column: rows.hasNumberedColumns ? column + 1 : nil, name: rows.plan.names[column],
            text: cell.text, expected: expected)
    }
}
