/// Reads a table of contacts, which may have a title above its headings, and commas, semicolons or tabs.
struct CSVReader {
    private static let mostTitleRows = 20
    private static let mostCells = 5000

    private let rows: CSVRows
    private let decoder: TextDecoder
    private let headings: [String]

    /// Nil if no row near the start has headings that we know. Then nothing has been taken from `input`.
    init?(_ input: ByteReader, decoder: TextDecoder) throws {
        let head = Array(input.head)
        let candidates = ",;\t".utf8.compactMap { Self.headingRow(in: head, separator: $0) }
        guard let best = candidates.max(by: { $0.known < $1.known }) else { return nil }
        rows = CSVRows(input: input, separator: best.separator)
        self.decoder = decoder
        for _ in 0..<best.row { _ = try rows.next() }
        let line = input.line
        headings = try (rows.next() ?? []).map { try decoder.text($0, line: line).trimmed }
    }

    func read(each: (ImportedCard) throws -> Void) throws {
        let ours = headings.map { heading in
            CSVWriter.columns.first { $0.lowercased() == CSVColumn.words(of: heading).joined() } ?? heading
        }
        let isOurs = ours.contains("receivedAt") && ours.contains("timesMet")
        let hasJobTitle = headings.contains { CSVColumn.words(of: $0) == ["job", "title"] }
        let columns = headings.map { CSVColumn(heading: $0, hasJobTitle: hasJobTitle) }
        while true {
            let line = rows.input.line
            guard let row = try rows.next() else { return }
            let cells = try row.map { try $0.isEmpty ? "" : CSVRow.unguarded(decoder.text($0, line: line)).trimmed }
            if cells == headings || !cells.joined().contains(where: { $0.isLetter || $0.isNumber }) { continue }
            guard cells.dropFirst(headings.count).allSatisfy(\.isEmpty) else {
                throw ProfileError(
                    "Line \(line) has \(cells.count) cells under \(headings.count) headings. Check its quotes.")
            }
            if isOurs {
                let named = zip(ours, cells).filter { !$0.1.isEmpty }
                try each(CSVWriter.card(from: Dictionary(named) { first, _ in first }, line: line))
            } else {
                var foreign = ForeignRow()
                for (index, cell) in cells.enumerated() where !cell.isEmpty {
                    foreign.add(cell, in: columns[index], under: headings[index])
                }
                try each(foreign.card())
            }
        }
    }

    /// The row with the most headings that we know. One is enough only in the first row, since "Notes:" may be a title.
    private static func headingRow(in head: [UInt8], separator: UInt8) -> (row: Int, known: Int, separator: UInt8)? {
        guard let input = try? ByteReader({ $0 == 0 ? head : [] }) else { return nil }
        let rows = CSVRows(input: input, separator: separator)
        var best: (row: Int, known: Int, separator: UInt8)?
        for row in 0..<mostTitleRows {
            guard let cells = try? rows.next()?.map({ String(decoding: $0.prefix(100), as: UTF8.self) }) else { break }
            if cells.first?.trimmed.uppercased() == "BEGIN:VCARD" { return nil }
            let known = cells.count {
                !$0.contains(where: "@:".contains) && CSVColumn(heading: $0, hasJobTitle: false) != .unknown
            }
            if known > best?.known ?? (row == 0 ? 0 : 1) { best = (row, known, separator) }
            if known > 1 { break }
        }
        return best
    }

    private struct CSVRows {
        let input: ByteReader
        let separator: UInt8

        /// RFC 4180, with any line ends, and with spaces allowed before a cell's quote.
        func next() throws -> [[UInt8]]? {
            guard try input.peek() != nil else { return nil }
            var cells: [[UInt8]] = []
            var size = 0
            let line = input.line
            repeat {
                var cell: [UInt8] = []
                while try input.skip(" ") {}
                if try input.skip("\"") { try readQuoted(into: &cell) }
                try input.read(into: &cell) { $0 == separator || $0 == 0x0A || $0 == 0x0D }
                cells.append(cell)
                size += cell.count
                guard cells.count <= mostCells else { throw ProfileError("Line \(line) has over \(mostCells) cells.") }
                guard size <= CardFile.mostCardBytes else { throw CardFile.overlong(line: line) }
            } while try input.skip(Unicode.Scalar(separator))
            var nothing: [UInt8] = []
            try input.readLine(into: &nothing)
            return cells
        }

        private func readQuoted(into cell: inout [UInt8]) throws {
            let line = input.line
            while true {
                try input.read(into: &cell) { $0 == UInt8(ascii: "\"") || $0 == 0x0A || $0 == 0x0D }
                if try input.peek() == nil {
                    throw ProfileError("The quote that opens on line \(line) is never closed.")
                }
                if try input.skip("\"") {
                    guard try input.skip("\"") else { return }
                    cell.append(UInt8(ascii: "\""))
                } else {
                    try input.readLine(into: &cell)
                    cell.append(0x0A)
                }
            }
        }
    }
}
