/// The rows of a CSV file, or of one with another delimiter.
struct DelimitedRows: RowSource {
    let plan: ColumnPlan
    private let stream: ByteStream
    private let warnings: Warnings
    private let delimiter: UInt8
    private let slots: [Int]
    /// How the first row looked, to tell a damaged one by.
    private var firstRow: (width: Int, endsInExponent: Bool)?
    private var sensors: SensorColumn?
    private let isMixed: Bool
    private var current = Bytes.none
    private var isShort = false

    init(_ stream: ByteStream, request: TableRequest) throws(RecordingProblem) {
        let header = try DelimitedHeader.find(in: stream, request: request)
        self.stream = stream
        warnings = request.warnings
        plan = header.plan
        delimiter = header.delimiter
        slots = plan.slots
        if request.quantity == .acceleration {
            sensors = SensorColumn(of: header, firstRows: try stream.head(), warnings: warnings)
        }
        isMixed = sensors != nil
    }

    var line: Int { stream.lineNumber }
    var hasNumberedColumns: Bool { true }
    var fractionRead: Double? { stream.fractionRead }

    /// Splits and parses in one pass, straight from the stream's buffer.
    @inline(__always)
    func readNumbers(into row: NumberRow) -> Bool {
        guard let firstRow, !isMixed, stream.linesEndAtLineFeeds else { return false }
        let bytes = stream.buffered(atMost: RecordingLimits.longestLine)
        // This also leaves out comments and blank lines.
        guard let first = bytes.first, first.isDigit || first.is("-") else { return false }
        let marks = (UInt8(ascii: "."), UInt8(ascii: delimiter.is(",") ? "." : ","))
        var index = 0
        var column = 0
        while true {
            if column < slots.count, case let slot = slots[column], slot >= 0 {
                let value = bytes.number(at: &index, decimalMarks: marks)
                guard abs(value) < ColumnPlan.Slot.limit(slot) else { return false }
                row[slot] = value
            } else {
                // Runs of blanks make one delimiter, which only the splitter knows how to count.
                guard delimiter != .space else { return false }
                while index < bytes.count, bytes[index] != delimiter, bytes[index] != .lineFeed {
                    if bytes[index] == .quote { return false }
                    index &+= 1
                }
            }
            column &+= 1
            guard index < bytes.count, bytes[index] == delimiter else { break }
            index &+= 1
        }
        if index < bytes.count, bytes[index] == .carriageReturn { index &+= 1 }
        guard index < bytes.count, bytes[index] == .lineFeed, column >= slots.count,
            column <= max(firstRow.width, plan.names.count)
        else { return false }
        stream.consumeLine(length: index &+ 1)
        return true
    }

    mutating func read(into row: inout Row) throws(RecordingProblem) -> Bool {
        while let line = try stream.nextLine() {
            if !(line.first ?? 0).isDigit, line.isFillerLine { continue }
            var splitter = CellSplitter(line, delimiter: delimiter)
            // The number of cells up to the last one that isn't empty.
            var column = 0
            var width = 0
            var last = Bytes.none
            while let cell = splitter.next() {
                if column < slots.count, slots[column] >= 0 { row[slots[column]] = cell }
                column &+= 1
                if !cell.isEmpty {
                    width = column
                    last = cell
                }
            }
            while column < slots.count {
                if slots[column] >= 0 { row[slots[column]] = .none }
                column += 1
            }
            // Where each sensor has its own columns, the gyroscope's rows are wanted too.
            let isGyroscopesOwn = plan.columns[ColumnPlan.Slot.rotation] != nil && row[ColumnPlan.Slot.vector].isEmpty
            if isMixed, !isGyroscopesOwn, try sensors?.admits(line) == false { continue }
            current = line
            isShort = width < slots.count
            if let firstRow, width <= firstRow.width, stream.lineWasTerminated { return true }
            return try checkUnusualRow(width: width, last: last)
        }
        try sensors?.checkAnAccelerometerCame()
        return false
    }

    /// False if it is the last row, and cut off.
    private mutating func checkUnusualRow(width: Int, last: Bytes) throws(RecordingProblem) -> Bool {
        let endsInExponent = last.number != nil && last.contains { ($0 | 0x20).is("e") }
        let first = firstRow ?? (width, endsInExponent)
        firstRow = first
        // Decimal commas in a comma-separated row would shift every cell, and add at least three.
        let expected = plan.names.count
        if width > expected, width > first.width || width >= expected + 3, last.number != nil, mayHaveDecimalCommas {
            throw .tooManyCells(line: line, found: width, expected: expected)
        }
        // What is left of 9.6E-3 may still be a number, but a thousand times too large.
        let isCutOff = width <= slots.count && (width < first.width || (first.endsInExponent && !endsInExponent))
        if stream.lineWasTerminated || !isCutOff { return true }
        warnings.addCutOff(line: line)
        return false
    }

    /// If not, a row that grows has only gained cells at its end, as when a slower sensor adds its own.
    private var mayHaveDecimalCommas: Bool {
        let cells = CellSplitter.cells(in: current, delimiter: delimiter)
        let hasDigitsAroundComma = current.indices.dropFirst(2).contains {
            current[$0 - 2].isDigit && current[$0 - 1].is(",") && current[$0].isDigit
        }
        return delimiter.is(",") && hasDigitsAroundComma
            && !cells.contains { $0.number != nil && $0.contains(text: ".") }
    }

    mutating func canSkipBadRow() throws(RecordingProblem) -> Bool {
        // Files that were joined end to end repeat their header.
        let cells = CellSplitter.cells(in: current, delimiter: delimiter)
        if let x = plan.columns[ColumnPlan.Slot.vector], x < cells.count, cells[x].text == plan.names[x] { return true }
        let number = line
        guard !stream.lineWasTerminated || isShort, try stream.skipToEndIfBlank() else { return false }
        warnings.addCutOff(line: number)
        return true
    }
}

extension Bytes {
    var isComment: Bool { commentText != nil }

    /// What follows the mark, if the line is a comment.
    var commentText: Bytes? {
        var scanner = ByteScanner(trimmed)
        _ = scanner.skip("\"")
        guard let mark = scanner.rest.first else { return nil }
        let text = Bytes(rebasing: scanner.rest.drop { $0 == mark })
        let isBeforeWords = text.first.map { $0 == .space || ("a"..."z").contains(Unicode.Scalar($0 | 0x20)) } ?? true
        let isMarked =
            switch Unicode.Scalar(mark) {
            // A spreadsheet's errors start with the same mark, and are bad cells.
            case "#": !Self.spreadsheetErrors.contains { text.starts(with: $0.utf8) }
            case "%": true
            case "/": scanner.skip("//") || scanner.skip("/*")
            // With more semicolons, it is a row whose first cell is empty.
            case ";": text.count { $0.is(";") } < 2
            case "-": scanner.skip("--") && isBeforeWords
            case "!", "*", "'", "@": isBeforeWords
            default: false
            }
        return isMarked ? text : nil
    }

    private static let spreadsheetErrors = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"]

    /// Nothing but blanks, delimiters and ruling, or the padding that some programs leave at the end.
    var isEmptyLine: Bool {
        allSatisfy {
            $0 <= .space || $0 == .quote || $0.is(",") || $0.is(";") || $0.is("|") || $0.is("-") || $0.is("=")
        }
    }

    fileprivate var isFillerLine: Bool { isEmptyLine || isComment }
}
