import ShakeProfiles
import ShakeSystem

/// The table of `received`. Its first rows set the columns' widths, so that the rest can stream.
struct ContactTable {
    private static let headings = ["ID", "NAME", "USER ID", "ORGANISATION", "REACH", "TAGS", "LAST MET", "TIMES"]
    /// The columns that hold a peer's text, which are cut to fit.
    private static let elastic = 1...5
    private static let measuredRows = 1000
    private static let widestColumn = 40

    private var output = OutputBuffer(.output)
    private let style = Console.output.style
    private var waiting: [[String]] = []
    private var widths: [Int]?
    private var hasNamesakes = false

    mutating func add(_ contact: Contact) throws {
        let profile = contact.profile
        let reach = profile.emails.first ?? profile.phones.first ?? profile.links.first
        hasNamesakes = hasNamesakes || contact.hasNamesake
        let row = [
            String(contact.id) + (contact.hasNamesake ? "!" : ""), profile.displayName,
            profile.userID?.safeForTerminal ?? "", profile.organisation?.safeForTerminal ?? "",
            reach?.safeForTerminal ?? "", contact.tags.joined(separator: ", ").safeForTerminal,
            LocalTime.text(contact.receivedAt), String(contact.timesMet),
        ]
        guard widths == nil else { return try write(row) }
        waiting.append(row)
        if waiting.count == Self.measuredRows { try start(idWidth: 7) }
    }

    mutating func finish() throws {
        if widths == nil { try start(idWidth: 0) }
        if hasNamesakes { try output.write((style("! Another device gave the same name.", .yellow) + "\n").utf8) }
        try output.flush()
    }

    private mutating func start(idWidth: Int) throws {
        var widths = Self.headings.indices.map { column in
            let widest = waiting.map { $0[column].displayWidth }.max() ?? 0
            return widest == 0 ? 0 : min(max(widest, Self.headings[column].count), Self.widestColumn)
        }
        widths[0] = max(widths[0], idWidth)
        // On a narrow terminal the widest column gives way, and the name last.
        while let room = Console.output.columns, widths.reduce(0, { $0 + ($1 > 0 ? $1 + 2 : 0) }) - 2 > room,
            let column = Self.elastic.filter({ widths[$0] > 8 }).max(by: {
                widths[$0] - ($0 == 1 ? 8 : 0) < widths[$1] - ($1 == 1 ? 8 : 0)
            })
        {
            widths[column] -= 1
        }
        self.widths = widths
        try output.write((style(String(decoding: line(Self.headings), as: UTF8.self), .bold) + "\n").utf8)
        for row in waiting { try write(row) }
        waiting = []
    }

    private mutating func write(_ row: [String]) throws {
        try output.write(line(row) + [0x0A])
    }

    private func line(_ row: [String]) -> [UInt8] {
        var line: [UInt8] = []
        line.reserveCapacity(256)
        for (column, width) in (widths ?? []).enumerated() where width > 0 {
            var text = row[column]
            var used = text.displayWidth
            if used > width, Self.elastic.contains(column) {
                text = text.truncated(toWidth: width)
                used = text.displayWidth
            }
            text.withUTF8 { line += $0 }
            if column < row.count - 1 { line += repeatElement(0x20, count: max(width - used, 0) + 2) }
        }
        return line
    }
}
