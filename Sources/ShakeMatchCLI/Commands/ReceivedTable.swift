import ShakeProfiles
import ShakeSystem

/// Gathers small writes into large ones.
struct OutputBuffer {
    let console: Console
    private var pending: [UInt8] = []

    init(_ console: Console) {
        self.console = console
    }

    mutating func write(_ bytes: some Sequence<UInt8>) throws(SystemError) {
        pending += bytes
        if pending.count >= 1 << 16 { try flush() }
    }

    mutating func flush() throws(SystemError) {
        try console.write(pending)
        pending.removeAll(keepingCapacity: true)
    }
}

/// The table of `received`. Its first rows set the columns' widths, so that the rest can stream.
struct ContactTable {
    private static let headings = ["ID", "NAME", "USER ID", "ORGANISATION", "REACH", "LAST MET", "TIMES"]
    /// The columns that hold a peer's text, which are cut to fit.
    private static let elastic = [1, 2, 3, 4]
    private static let measuredRows = 1000
    private static let widestColumn = 40

    private var output = OutputBuffer(.output)
    private let style = Console.output.style
    private var waiting: [[String]] = []
    private var widths: [Int]?
    private var hasNamesakes = false

    mutating func add(_ contact: Contact) throws {
        let profile = contact.profile
        let reach = [ProfileField.emails, .phones, .links].flatMap(profile.texts(of:)).first
        hasNamesakes = hasNamesakes || contact.hasNamesake
        let row = [
            String(contact.id) + (contact.hasNamesake ? "!" : ""), profile.displayName, profile.userID ?? "",
            profile.organisation ?? "", reach ?? "", LocalTime.text(contact.receivedAt), String(contact.timesMet),
        ].map(\.safeForTerminal)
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
        try write(Self.headings, isHeading: true)
        for row in waiting { try write(row) }
        waiting = []
    }

    private mutating func write(_ row: [String], isHeading: Bool = false) throws {
        let cells = zip(row, widths ?? []).enumerated().filter { $0.element.1 > 0 }.map { column, cell in
            let text = Self.elastic.contains(column) ? cell.0.truncated(toWidth: cell.1) : cell.0
            return column == row.count - 1 ? text : text.padded(toWidth: cell.1)
        }
        let line = cells.joined(separator: "  ")
        try output.write(((isHeading ? style(line, .bold) : line) + "\n").utf8)
    }
}
