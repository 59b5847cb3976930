/// A row of another program's table, on its way to being a card.
struct ForeignRow {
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
            if let date = Birthday.standardForm(ofCell: entry.text) { return builder.add(Entry(date), to: .birthday) }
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
}
