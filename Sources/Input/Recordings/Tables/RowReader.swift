import ShakeMotion

/// One row's cells, by slot. A slot that the table or the row lacks is empty.
typealias Row = [Bytes]

/// A row in which every cell that is used holds a plain number, by slot.
typealias NumberRow = UnsafeMutableBufferPointer<Double>

struct BadCell: Error {
    let slot: Int
}

/// Turns a table's rows into samples, still in the table's own units. Without times, a sample's is its row's number.
struct RowReader {
    private typealias Slot = ColumnPlan.Slot

    /// Times are written as on a clock, and so are in seconds.
    private(set) var hasClockTimes = false
    private let hasTime: Bool
    private let hasZ: Bool
    private let hasGravity: Bool
    private let hasRotation: Bool
    private var rotationRate: SIMD3<Double>?
    private var rowCount = 0.0
    private var previousClockTime = -Double.infinity
    private var clockTurns = 0.0

    init(_ plan: ColumnPlan) {
        hasTime = plan.hasTime
        hasZ = plan.hasZ
        hasGravity = plan.columns[Slot.gravity] != nil
        hasRotation = plan.columns[Slot.rotation] != nil
    }

    /// Gives what the other `sample(from:)` would.
    @inline(__always)
    mutating func sample(from row: NumberRow) -> MotionSample {
        func vector(at slot: Int) -> SIMD3<Double> { SIMD3(row[slot], row[slot + 1], row[slot + 2]) }
        if hasRotation { rotationRate = vector(at: Slot.rotation) }
        let acceleration = vector(at: Slot.vector) + vector(at: Slot.gravity)
        let time = hasTime ? row[Slot.time] : rowCount
        rowCount += 1
        return MotionSample(time: time, acceleration: acceleration, rotationRate: rotationRate)
    }

    /// Nil for a row with no acceleration.
    mutating func sample(from row: Row) throws(BadCell) -> MotionSample? {
        // Where sensors share a table, each row may fill only one sensor's cells.
        if hasRotation, let rate = try vector(in: row, at: Slot.rotation) { rotationRate = rate }
        guard var acceleration = try vector(in: row, at: Slot.vector) else {
            if !row[Slot.vector].isEmpty { rowCount += 1 }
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
    private func vector(in row: Row, at slot: Int) throws(BadCell) -> SIMD3<Double>? {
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
