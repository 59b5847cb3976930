/// JSON records as rows, with the keys of the first record that holds what is wanted as the columns.
struct JSONRows: RowSource {
    /// Sensor Logger names each record's sensor under the first when it exports, and the second when it streams.
    private static let sensorKeys = ["sensor", "name"].map { Array($0.utf8) }
    private static let mostSensors = 100

    let plan: ColumnPlan
    private let records: JSONRecords
    private let sensor: [UInt8]?
    private let keys: [(slot: Int, key: [UInt8])]
    private var isAtFirstRecord = true

    /// Whether the file may hold several sensors' records, which takes more than one pass to read.
    static func mayMixSensors(_ head: Bytes) -> Bool {
        head.contains(text: "\"sensor\"") || head.contains(text: "\"payload\"")
    }

    /// The names of the sensors in a file, in the order of their first records.
    static func sensors(in stream: ByteStream) throws(RecordingProblem) -> [[UInt8]] {
        let records = JSONRecords(stream, warnings: Warnings())
        var names: [[UInt8]] = []
        while try records.advance() {
            if let name = sensor(of: records), names.count < mostSensors, !names.contains(where: name.elementsEqual) {
                names.append(Array(name))
            }
        }
        return names
    }

    private static func sensor(of records: JSONRecords) -> Bytes? {
        records[sensorKeys[0]] ?? records[sensorKeys[1]]
    }

    /// With `sensor`, other sensors' records are passed over.
    init(_ stream: ByteStream, sensor: [UInt8]? = nil, request: TableRequest) throws(RecordingProblem) {
        records = JSONRecords(stream, warnings: request.warnings)
        self.sensor = sensor
        var found: ColumnPlan?
        var (tries, names): (Int, [String]) = (0, [])
        while found == nil, tries < RecordingLimits.longestPreamble, try Self.advance(records, to: sensor) {
            tries += 1
            if case let keys = records.keys, keys != names {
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

    func excusesRow() -> Bool { false }

    private static func advance(_ records: JSONRecords, to wanted: [UInt8]?) throws(RecordingProblem) -> Bool {
        while try records.advance() {
            guard let wanted else { return true }
            if sensor(of: records)?.elementsEqual(wanted) == true { return true }
        }
        return false
    }
}
