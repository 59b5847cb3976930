import ShakeMotion

/// What is wanted from a table.
struct TableRequest {
    var options: RecordingOptions
    /// A gyroscope's own table is read like an accelerometer's, with its rates in the samples' `acceleration`.
    var quantity = Quantity.acceleration
    /// The units that the table's name implies, in place of those that its app's signature would.
    var units: [Quantity: Unit]?
    let warnings: Warnings
}

/// One row's cells, by slot. A slot that the table or the row lacks is empty.
typealias Row = InlineArray<10, Bytes>

/// A row in which every cell that is used holds a plain number, by slot.
typealias NumberRow = InlineArray<10, Double>

/// Delimited text or JSON, as rows.
protocol RowSource {
    var plan: ColumnPlan { get }
    var line: Int { get }
    var hasNumberedColumns: Bool { get }
    var fractionRead: Double? { get }
    /// False at the end. The cells are valid until the next call.
    mutating func read(into row: inout Row) throws(RecordingProblem) -> Bool
    /// A short cut for the usual row. For any other it returns false, and leaves that row to `read(into:)`.
    func readNumbers(into row: inout NumberRow) -> Bool
    /// Whether a row that couldn't be read can be passed over: a repeated header, say, or a file's cut-off end.
    mutating func excusesRow() throws(RecordingProblem) -> Bool
}

/// The one table reader: it turns rows into samples, still in the table's own units.
struct TableDecoder<Rows: RowSource> {
    private typealias Slot = ColumnPlan.Slot

    private struct BadCell: Error {
        let slot: Int
    }

    private(set) var rows: Rows
    /// Times are written as on a clock, and so are in seconds.
    private(set) var hasClockTimes = false
    private let warnings: Warnings
    private let hasTime: Bool
    private let hasZ: Bool
    private let hasGravity: Bool
    private let hasRotation: Bool
    private var rotationRate: SIMD3<Double>?
    private var rowCount = 0.0
    private var previousClockTime = -Double.infinity
    private var clockTurns = 0.0
    private var hasWarnedOfGaps = false

    init(_ rows: Rows, warnings: Warnings) {
        self.rows = rows
        self.warnings = warnings
        let columns = rows.plan.columns
        hasTime = rows.plan.hasTime
        hasZ = columns[Slot.vector + 2] != nil
        hasGravity = columns[Slot.gravity] != nil
        hasRotation = columns[Slot.rotation] != nil
    }

    /// Without a time column, a sample's time is the number of its row.
    mutating func read(into batch: inout [MotionSample], upTo count: Int) throws(RecordingProblem) {
        var row = Row(repeating: .none)
        while true {
            if !hasClockTimes { readNumberRows(into: &batch, upTo: count) }
            guard batch.count < count, try rows.read(into: &row) else { return }
            do {
                if let sample = try sample(from: row) { batch.append(sample) }
            } catch {
                let (cell, column) = (row[error.slot], rows.plan.columns[error.slot] ?? 0)
                let problem = RecordingProblem.badCell(
                    line: rows.line, column: rows.hasNumberedColumns ? column + 1 : nil, name: rows.plan.names[column],
                    text: cell.text,
                    expected: error.slot == Slot.time
                        ? "a time" : cell.number == nil ? "a number" : "a possible reading")
                guard try rows.excusesRow() else { throw problem }
            }
        }
    }

    /// Gives what `sample(from:)` would, for as long as the rows are plain numbers.
    private mutating func readNumberRows(into batch: inout [MotionSample], upTo count: Int) {
        var row = NumberRow(repeating: 0)
        while batch.count < count, rows.readNumbers(into: &row) {
            func vector(at slot: Int) -> SIMD3<Double> { SIMD3(row[slot], row[slot + 1], row[slot + 2]) }
            if hasRotation { rotationRate = vector(at: Slot.rotation) }
            let acceleration = vector(at: Slot.vector) + vector(at: Slot.gravity)
            let time = hasTime ? row[Slot.time] : rowCount
            batch.append(MotionSample(time: time, acceleration: acceleration, rotationRate: rotationRate))
            rowCount += 1
        }
    }

    private mutating func sample(from row: borrowing Row) throws(BadCell) -> MotionSample? {
        // Where sensors share a table, each row may fill only one sensor's cells.
        if hasRotation, let rate = try vector(in: row, at: Slot.rotation) { rotationRate = rate }
        guard var acceleration = try vector(in: row, at: Slot.vector) else {
            if !row[Slot.vector].isEmpty { rowCount += 1 }
            if !hasWarnedOfGaps { warnings.add("Rows with no reading are left out; the first is line \(rows.line).") }
            hasWarnedOfGaps = true
            return nil
        }
        if hasGravity {
            guard let gravity = try vector(in: row, at: Slot.gravity) else { throw BadCell(slot: Slot.gravity) }
            acceleration += gravity
        }
        let time = hasTime ? try time(in: row[Slot.time]) : rowCount
        rowCount += 1
        return MotionSample(time: time, acceleration: acceleration, rotationRate: rotationRate)
    }

    /// Nil if all three cells lack a value.
    @inline(__always)
    private func vector(in row: borrowing Row, at slot: Int) throws(BadCell) -> SIMD3<Double>? {
        guard let x = Self.reading(row[slot]) else {
            if row[slot].isMissingValue, row[slot + 1].isMissingValue, row[slot + 2].isMissingValue { return nil }
            throw BadCell(slot: slot)
        }
        guard let y = Self.reading(row[slot + 1]) else { throw BadCell(slot: slot + 1) }
        guard let z = hasZ || slot != Slot.vector ? Self.reading(row[slot + 2]) : 0 else {
            throw BadCell(slot: slot + 2)
        }
        return SIMD3(x, y, z)
    }

    @inline(__always)
    private static func reading(_ cell: Bytes) -> Double? {
        guard let value = cell.number, abs(value) < Slot.limit(Slot.vector) else { return nil }
        return value
    }

    private mutating func time(in cell: Bytes) throws(BadCell) -> Double {
        if !hasClockTimes, let time = cell.number, abs(time) < Slot.limit(Slot.time) { return time }
        guard hasClockTimes || rowCount == 0, let clock = ClockTime(cell) else { throw BadCell(slot: Slot.time) }
        hasClockTimes = true
        // Past midnight, or past noon on a twelve-hour clock.
        if let period = clock.period, previousClockTime - clock.seconds > period / 4 {
            clockTurns += ((previousClockTime - clock.seconds) / (period / 2)).rounded() * (period / 2)
        }
        previousClockTime = clock.seconds
        return clock.seconds + clockTurns
    }
}
