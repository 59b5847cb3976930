/// The column that tells apart the rows of several sensors in one table.
struct SensorColumn {
    private static let titles = ["sensor", "sensortype", "sensorname"]
    private static let mostSensors = 24

    private let index: Int
    private let title: String
    private let delimiter: UInt8
    /// The name of the sensor to read. Nil while only other kinds of sensor have been seen.
    private var wanted: [UInt8]?
    private let firstName: [UInt8]

    /// Nil if the table has no such column, as far as its first rows show.
    init?(of header: DelimitedHeader, firstRows: Bytes, warnings: Warnings) {
        // The last line may be cut off.
        let lines = firstRows.lines.dropLast()
        let rows = lines.filter { !$0.isComment }.map { CellSplitter.cells(in: $0, delimiter: header.delimiter) }
        for (index, title) in header.plan.names.enumerated() where !header.plan.columns.contains(index) {
            let isTitled = Self.titles.contains(ColumnName.key(title))
            var names: [[UInt8]] = []
            for row in rows where index < row.count && !row[index].isEmpty && (isTitled || row[index].number == nil) {
                if names.count <= Self.mostSensors, !names.contains(where: row[index].elementsEqual) {
                    names.append(Array(row[index]))
                }
            }
            // A column of readings may be called "sensor" too.
            guard names.count <= Self.mostSensors else { continue }
            let accelerometers = names.filter { SensorName($0).isAcceleration }
            let hasOtherSensors = names.contains { SensorName($0).isOtherSensor }
            guard let first = names.first, isTitled || (hasOtherSensors && !accelerometers.isEmpty) else { continue }
            (self.index, self.title, delimiter, firstName) = (index, title, header.delimiter, first)
            wanted = SensorName.best(of: accelerometers, warnings: warnings) ?? (hasOtherSensors ? nil : first)
            return
        }
        return nil
    }

    /// Whether the line is one of the accelerometer's. Throws if there are several sensors, and none is named as one.
    mutating func admits(_ line: Bytes) throws(RecordingProblem) -> Bool {
        let cells = CellSplitter.cells(in: line, delimiter: delimiter)
        // A row that is cut short or is a repeated header is left to the checks that all rows get.
        guard index < cells.count, case let name = Array(cells[index]), !name.isEmpty, cells[index].text != title
        else { return true }
        guard let wanted else {
            if SensorName(name).isAcceleration { wanted = name }
            return wanted != nil
        }
        if name == wanted { return true }
        guard SensorName(wanted).isAcceleration else { throw problem(with: [wanted, name]) }
        return false
    }

    /// To be called at the end of the table.
    func checkAnAccelerometerCame() throws(RecordingProblem) {
        if wanted == nil { throw problem(with: [firstName]) }
    }

    private func problem(with names: [[UInt8]]) -> RecordingProblem {
        .noAccelerometerRows(column: title, sensors: names.map { String(decoding: $0, as: UTF8.self) })
    }
}
