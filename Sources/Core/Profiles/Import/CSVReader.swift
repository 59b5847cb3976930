import FoundationEssentials
import ShakeText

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
        let isOurs = headings.contains("receivedAt") && headings.contains("userName")
        let hasJobTitle = headings.contains { CSVColumn.words(of: $0) == ["job", "title"] }
        let columns = headings.map { CSVColumn(heading: $0, hasJobTitle: hasJobTitle) }
        while true {
            let line = rows.input.line
            guard let row = try rows.next() else { return }
            let cells = try row.map { try $0.isEmpty ? "" : CSVRow.unguarded(decoder.text($0, line: line)).trimmed }
            if cells.allSatisfy(\.isEmpty) || cells == headings { continue }
            guard cells.dropFirst(headings.count).allSatisfy(\.isEmpty) else {
                throw ProfileError(
                    "Line \(line) has \(cells.count) cells under \(headings.count) headings. Check its quotes.")
            }
            let named = zip(headings, cells).filter { !$0.1.isEmpty }
            if isOurs {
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

/// A row of another program's table, on its way to being a card.
private struct ForeignRow {
    /// Google puts several values into one cell with this between them.
    private static let joint = " ::: "
    /// Outlook writes these where nothing was entered.
    private static let blanks = [
        "Birthday": "0/0/00", "Anniversary": "0/0/00", "Gender": "Unspecified", "Priority": "Normal",
        "Private": "False",
        "Sensitivity": "Normal",
    ]

    private var builder = CardBuilder()
    private var order: [CSVColumn.Slot] = []
    private var entries: [CSVColumn.Slot: Entry] = [:]
    private var wholeAddresses: [CSVColumn.Slot: String] = [:]

    mutating func add(_ cell: String, in column: CSVColumn, under heading: String) {
        guard Self.blanks[heading]?.lowercased() != cell.lowercased() else { return }
        switch column {
        case .part(let part, let slot, let label):
            change(slot, label: label) { $0.parts[part] += ($0[part] == nil ? "" : "\n") + cell }
        case .wholeAddress(let slot, let label):
            change(slot, label: label) { _ in }
            wholeAddresses[slot] = cell
        case .label(let slot):
            // A star marks the preferred one.
            let label = String(cell.trimmingPrefix("* "))
            change(slot, label: slot.field == .handles || slot.field == .other ? label : Labels.label(for: label)) {
                _ in
            }
        case .tags:
            let tags = cell.replacing(Self.joint, with: ";").split(separator: ";")
            builder.add(tags: tags.map { String(String($0).trimmed.trimmingPrefix("* ")) })
        case .unknown where heading == "Photo" && cell.isWebAddress:
            var link = OtherProperty(name: "PHOTO", value: cell)
            link.parameters = "VALUE=uri"
            builder.keep(link)
        case .unknown: builder.keep(cell, labelled: heading.nonEmpty)
        case .ignored: break
        }
    }

    consuming func card() -> ImportedCard {
        for slot in order {
            guard var entry = entries[slot] else { continue }
            if entry.isEmpty { entry.parts[0] = wholeAddresses[slot] ?? "" }
            let columns = entry.parts.map { $0.split(separator: Self.joint, omittingEmptySubsequences: false) }
            for index in 0..<(columns.map(\.count).max() ?? 0) {
                let parts = columns.map { index < $0.count ? String($0[index]).trimmed : "" }
                add(Entry(parts: parts, label: entry.label), to: slot)
            }
        }
        return builder.finished()
    }

    private mutating func change(_ slot: CSVColumn.Slot, label: String?, _ change: (inout Entry) -> Void) {
        if entries[slot] == nil { order.append(slot) }
        var entry =
            entries[slot] ?? Entry(parts: Array(repeating: "", count: max(slot.field.definition.partKeys.count, 1)))
        entry.label = label?.nonEmpty ?? entry.label
        change(&entry)
        entries[slot] = entry
    }

    private mutating func add(_ entry: Entry, to slot: CSVColumn.Slot) {
        switch slot.field {
        case .other:
            let name = CSVColumn.pairedProperties[slot.name.filter(\.isLetter)] ?? "X-CUSTOM"
            builder.keep(entry.text, as: name, labelled: entry.label)
        case .emails: builder.add(Entry(entry.text.bareEmailAddress, label: entry.label), to: .emails)
        case .birthday:
            if let date = Self.birthday(entry.text) { return builder.add(Entry(date), to: .birthday) }
            builder.keep(entry.text, labelled: "Birthday")
            builder.warn(
                "The birthday \(entry.text.quoted) is no date or could be two, so it is kept as text. "
                    + "Write it as year, month and day, as in 1990-05-09.")
        case .phones
        where entry.text.uppercased().contains("E+") && Double(entry.text.replacing(",", with: ".")) != nil:
            builder.keep(entry.text, labelled: "Phone")
            builder.warn("A spreadsheet has rounded the number \(entry.text.quoted). Export the file again.")
        default: builder.add(entry, to: slot.field)
        }
    }

    /// Outlook writes a date as its country does, so the day and month are taken only where they can't be swapped.
    private static func birthday(_ text: String) -> String? {
        if let date = Birthday.standardForm(of: text) { return date }
        guard text.suffix(4).allSatisfy(\.isNumber) else { return nil }
        let formats = ["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%m-%d-%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"]
        let readings = formats.compactMap { CalendarTime(text, formats: [$0])?.formatted("%F") }.distinct
        return readings.count == 1 ? Birthday.standardForm(of: readings[0]) : nil
    }
}
