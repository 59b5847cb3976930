/// Reads a board's lines one at a time, whether they come live or from a saved log.
struct BoardReader {
    /// After this many lines in a row that don't fit, the board has restarted, or the first fit was a banner.
    private static let mostStrayLines = 8

    private(set) var layout: BoardLayout?
    /// Counts the layouts that it has found.
    private(set) var layoutNumber = 0
    /// Nil if the layout is fixed.
    private var search: LayoutSearch?
    private let joiner = AxisJoiner()
    private var strayLines = 0

    /// It finds the layout, and finds it again if the lines change.
    init(request: TableRequest) {
        search = LayoutSearch(request: request)
    }

    init(fixed layout: BoardLayout) {
        self.layout = layout
    }

    /// Why it has no layout.
    var problem: RecordingProblem { search?.problem ?? .noSamples }
    /// Whether the last line was one that fits no layout, and not just blank or a part of a reading.
    var isAtStrayLine: Bool { strayLines > 0 }

    /// Fills the row if the line completes a reading. The cells are valid until the next call.
    mutating func read(_ bytes: Bytes, into row: inout Row) -> Bool {
        guard let line = joiner.whole(bytes).map(BoardLine.init), !line.text.isEmpty else { return false }
        if layout?.read(line, into: &row) != true {
            strayLines += 1
            // Lines that fit no layout are always searched, since a new header may be among them.
            guard let found = search?.layout(of: line), layout == nil || strayLines > Self.mostStrayLines,
                found.read(line, into: &row)
            else { return false }
            layout = found
            layoutNumber += 1
        }
        strayLines = 0
        return true
    }
}
