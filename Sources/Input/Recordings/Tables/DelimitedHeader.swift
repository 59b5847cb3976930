/// The row that names a table's columns, among whatever titles and comments come before the numbers.
struct DelimitedHeader {
    private static let delimiters = Array("\t;,| ".utf8)

    let plan: ColumnPlan
    let delimiter: UInt8

    /// Leaves the stream at the first row of numbers.
    static func find(in stream: ByteStream, request: TableRequest) throws(RecordingProblem) -> DelimitedHeader {
        var header: DelimitedHeader?
        // For the message if there is no header: the cells of the last line of words before any numbers.
        var words: [String] = []
        var numberRows = 0
        var bytesSeen = 0
        while stream.lineNumber < RecordingLimits.longestPreamble, bytesSeen < RecordingLimits.longestLine,
            let line = try stream.nextLine()
        {
            if line.isEmptyLine { continue }
            bytesSeen += line.count
            try checkVersion(line)
            if !line.isComment,
                let found = header?.matching(line, request: request) ?? numbered(for: line, request: request)
            {
                stream.unreadLine()
                return found
            }
            let splits = delimiters.map { CellSplitter.cells(in: line, delimiter: $0) }
            if !line.isComment, splits.contains(where: { $0.count(where: { $0.number != nil }) >= 3 }) {
                numberRows += 1
                if numberRows > 8 { break }
            } else if let named = header?.addingUnits(from: line, request: request) ?? named(by: line, request) {
                header = named
            } else if numberRows == 0, !line.isComment {
                words = (splits.first { $0.count > 1 } ?? [line]).prefix(RecordingLimits.mostColumns).map(\.text)
            }
        }
        if numberRows == 0, try !stream.skipToEndIfBlank(), header != nil || words.isEmpty { throw .preambleTooLong }
        if header != nil { throw .noSamples }
        if request.options.columns != nil { throw .noSuchColumns(words) }
        throw words.isEmpty ? (numberRows > 0 ? .noHeader : .noSamples) : .noAcceleration(columns: words)
    }

    private static func checkVersion(_ line: Bytes) throws(RecordingProblem) {
        guard line.starts(with: RecordingWriter.signature.utf8) else { return }
        var scanner = ByteScanner(line.part(RecordingWriter.signature.utf8.count, line.count))
        if let version: Int = scanner.integer(), version > RecordingWriter.version { throw .newerFormat }
    }

    static func named(by line: Bytes, _ request: TableRequest) -> DelimitedHeader? {
        // NumPy and gnuplot put the header in a comment.
        let line = afterLabel(in: line) ?? (line.first == .quote ? nil : line.commentText) ?? line
        let present = delimiters.filter(line.contains)
        // Spaces part the columns only where nothing else does.
        for delimiter in present where delimiter != .space || present.allSatisfy(\.isBlank) {
            var names: [String] = []
            for cell in CellSplitter.cells(in: line, delimiter: delimiter).prefix(RecordingLimits.mostColumns) {
                if delimiter == .space, cell.first?.is("(") == true, let name = names.popLast() {
                    names.append(name + " " + cell.text)
                } else {
                    names.append(cell.part(0, min(cell.count, 200)).text)
                }
            }
            if let plan = ColumnPlan(names: names, request: request) { return Self(plan: plan, delimiter: delimiter) }
        }
        return nil
    }

    /// Loggers write `;Headers, time,x,y,z` or `#Fields: time x y z`, where the first word names no column.
    private static func afterLabel(in line: Bytes) -> Bytes? {
        let marks = line.prefix { "\"#;/%!*'@- ".utf8.contains($0) }
        guard marks.contains(where: { $0 != .quote && $0 != .space }),
            let end = line[marks.count...].firstIndex(where: ",;:=\t".utf8.contains),
            ["header", "headers", "columns", "fields"].contains(ColumnName.key(line.part(0, end).text))
        else { return nil }
        return line.part(end + 1, line.count)
    }

    /// A table with no header, if `--columns` numbers cells of this line that hold numbers.
    private static func numbered(for line: Bytes, request: TableRequest) -> DelimitedHeader? {
        guard let numbers = request.options.columns?.compactMap({ Int($0) }), numbers.count >= 3 else { return nil }
        for delimiter in delimiters {
            let cells = CellSplitter.cells(in: line, delimiter: delimiter).prefix(RecordingLimits.mostColumns)
            if let plan = ColumnPlan(names: cells.map { _ in "no name" }, request: request),
                numbers.suffix(3).allSatisfy({ cells[$0 - 1].number != nil })
            {
                return Self(plan: plan, delimiter: delimiter)
            }
        }
        return nil
    }

    /// This header, if the line is one of its rows. One good cell is enough, so that a bad one is reported.
    private func matching(_ line: Bytes, request: TableRequest) -> DelimitedHeader? {
        let cells = CellSplitter.cells(in: line, delimiter: delimiter)
        let used = plan.columns.compactMap { $0 }.filter { $0 < cells.count }
        guard used.count > 1, used.contains(where: { cells[$0].number != nil }) else { return nil }
        // A spreadsheet saves an epoch time as 1.70081E+18. Apps that write one have a column of elapsed time too.
        guard let time = plan.columns[ColumnPlan.Slot.time], time < cells.count, cells[time].count < 14,
            cells[time].contains(text: "E+1")
        else { return self }
        var names = plan.names
        names[time] = ""
        for index in cells.indices.prefix(names.count) where !used.contains(index) && cells[index].number == nil {
            names[index] = ""
        }
        guard let other = ColumnPlan(names: names, request: request), other.hasTime else { return self }
        return Self(plan: other, delimiter: delimiter)
    }

    /// This header with a second row that holds its units, if that is what the line is.
    private func addingUnits(from line: Bytes, request: TableRequest) -> DelimitedHeader? {
        let units = CellSplitter.cells(in: line, delimiter: delimiter).map { $0.text.filter { !"()[]".contains($0) } }
        guard let x = plan.columns[ColumnPlan.Slot.vector], x < units.count, Unit(spelled: units[x]) != nil else {
            return nil
        }
        let names = plan.names.enumerated().map { index, name in
            index < units.count && !units[index].isEmpty ? "\(name) (\(units[index]))" : name
        }
        return ColumnPlan(names: names, request: request).map { Self(plan: $0, delimiter: delimiter) }
    }
}
