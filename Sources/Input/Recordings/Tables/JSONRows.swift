/// JSON records as rows, with the keys of the first record that holds what is wanted as the columns.
struct JSONRows: RowSource {
    private static let sensorKeys = ColumnNames.sensorColumns.map { Array($0.utf8) }
    private static let mostSensors = 100
    /// Records with different keys that are tried as the header.
    private static let mostShapes = 20

    let plan: ColumnPlan
    private let records: JSONRecords
    private let sensor: [UInt8]?
    private let keys: [(slot: Int, key: [UInt8])]
    private var isAtFirstRecord = true

    /// Whether the file may hold several sensors' records, which takes more than one pass to read.
    static func mayMixSensors(_ head: Bytes) -> Bool {
        sensorKeys.contains { head.firstRange(of: [.quote] + $0 + [.quote]) != nil }
    }

    /// The names of the sensors in a file, in the order of their first records.
    static func sensors(in stream: ByteStream) throws(RecordingProblem) -> [[UInt8]] {
        let records = JSONRecords(stream, warnings: Warnings())
        var names: [[UInt8]] = []
        while try records.advance() {
            if let name = sensor(of: records), names.count < mostSensors, !names.contains(where: name.isSameName) {
                names.append(Array(name))
            }
        }
        return names
    }

    private static func sensor(of records: JSONRecords) -> Bytes? {
        sensorKeys.lazy.compactMap { records[$0] }.first
    }

    /// With `sensor`, other sensors' records are passed over.
    init(_ stream: ByteStream, sensor: [UInt8]? = nil, request: TableRequest) throws(RecordingProblem) {
        records = JSONRecords(stream, warnings: request.warnings)
        self.sensor = sensor
        var found: ColumnPlan?
        var tries = 0
        var names: [String] = []
        while found == nil, tries < Self.mostShapes, try Self.advance(records, to: sensor) {
            if case let keys = records.keys, keys != names {
                tries += 1
                names = keys
                found = ColumnPlan(names: names, request: request)
            }
        }
        guard let found else {
            if tries == 0 { throw .nothingInJSON }
            throw request.options.columns == nil ? .noAcceleration(columns: names) : .noSuchColumns(names)
        }
        plan = found
        keys = found.columns.enumerated().compactMap { slot, column in column.map { (slot, Array(names[$0].utf8)) } }
    }

    var line: Int { records.line }
    var hasNumberedColumns: Bool { false }
    var fractionRead: Double? { records.fractionRead }

    mutating func read(into row: inout Row) throws(RecordingProblem) -> Bool {
        defer { isAtFirstRecord = false }
        if !isAtFirstRecord, try !Self.advance(records, to: sensor) { return false }
        for (slot, key) in keys { row[slot] = records[key] ?? .none }
        return true
    }

    func readNumbers(into row: NumberRow) -> Bool { false }

    func canSkipBadRow() -> Bool { false }

    private static func advance(_ records: JSONRecords, to wanted: [UInt8]?) throws(RecordingProblem) -> Bool {
        while try records.advance() {
            guard let wanted else { return true }
            if sensor(of: records)?.isSameName(as: wanted) == true { return true }
        }
        return false
    }
}

extension Bytes {
    /// Whatever the case and the punctuation.
    fileprivate func isSameName(as other: [UInt8]) -> Bool {
        lazy.filter { $0 >= 48 }.elementsEqual(other.lazy.filter { $0 >= 48 }) { $0 | 0x20 == $1 | 0x20 }
    }
}
