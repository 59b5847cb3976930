import FoundationEssentials

/// Edge Impulse's data acquisition format: named sensors, an interval, and rows of values.
struct EdgeImpulseRows: RowSource {
    private struct File: Decodable {
        let payload: Payload
    }

    private struct Payload: Decodable {
        let intervalMs: Double
        let sensors: [Sensor]
        let values: [[Double]]
    }

    private struct Sensor: Decodable {
        let name: String
        let units: String?

        /// Edge Impulse writes "N/A" for a unit that it wasn't told.
        var column: String { units.map { $0.isEmpty || $0.uppercased() == "N/A" ? name : "\(name) (\($0))" } ?? name }
    }

    let plan: ColumnPlan
    private let payload: Payload
    private(set) var line = 0

    static func recognizes(_ head: Bytes) -> Bool {
        JSONRecords.recognizes(head) && head.contains(text: "\"payload\"") && head.contains(text: "\"interval_ms\"")
            && head.contains(text: "\"sensors\"")
    }

    init(_ stream: ByteStream, request: TableRequest) throws(RecordingProblem) {
        var data = Data()
        while case let bytes = try stream.peek(), !bytes.isEmpty {
            data.append(contentsOf: bytes)
            stream.consume(bytes.count)
            if data.count > RecordingLimits.largestEdgeImpulse {
                throw .badEdgeImpulse("it is over the limit of \(RecordingLimits.largestEdgeImpulse >> 20) MiB")
            }
        }
        let decoder = JSONDecoder()
        decoder.keyDecodingStrategy = .convertFromSnakeCase
        guard let payload = try? decoder.decode(File.self, from: data).payload,
            RecordingOptions.rates.contains(1000 / payload.intervalMs)
        else { throw .badEdgeImpulse("it is cut off, or lacks an interval_ms, named sensors or rows of values") }
        let names = payload.sensors.prefix(RecordingLimits.mostColumns).map { String($0.column.prefix(200)) }
        // Last, so that --columns numbers the sensors from 1.
        guard let plan = ColumnPlan(names: names + ["time (ms)"], request: request, impliedTime: names.count) else {
            throw request.options.columns == nil ? .noAcceleration(columns: names) : .noSuchColumns(names)
        }
        self.plan = plan
        self.payload = payload
    }

    var hasNumberedColumns: Bool { false }
    var fractionRead: Double? { Double(line) / Double(max(1, payload.values.count)) }

    mutating func readNumbers(into row: NumberRow) -> Bool {
        guard line < payload.values.count, payload.values[line].count == payload.sensors.count else { return false }
        for case (let slot, let column?) in plan.columns.enumerated() {
            let isTime = column == plan.names.count - 1
            row[slot] = isTime ? Double(line) * payload.intervalMs : payload.values[line][column]
            guard abs(row[slot]) < ColumnPlan.Slot.limit(slot) else { return false }
        }
        line += 1
        return true
    }

    /// Every good row is one of numbers.
    func read(into row: inout Row) throws(RecordingProblem) -> Bool {
        guard line < payload.values.count else { return false }
        throw .badEdgeImpulse("row \(line + 1) of its values is not one possible reading for each sensor")
    }

    func canSkipBadRow() -> Bool { false }
}
