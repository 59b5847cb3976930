/// How a board's lines hold their numbers.
struct BoardLayout {
    /// The name of the column that a monitor's stamps make. Any clock of the board's own is preferred to it.
    fileprivate static let stampName = "monitor time"

    fileprivate enum Shape {
        case table(delimiter: UInt8)
        /// Labels tell a line of readings from any other with as many numbers.
        case fields(labels: [[UInt8]?], isOfAnotherSensor: Bool)
    }

    let plan: ColumnPlan
    fileprivate let shape: Shape
    fileprivate let isStamped: Bool

    /// Fills the row. False for a line of another kind, such as a banner or a line that was cut.
    func read(_ line: BoardLine, into row: inout Row) -> Bool {
        var cells: [Bytes]
        switch shape {
        case .table(let delimiter):
            cells = CellSplitter.cells(in: line.text, delimiter: delimiter)
            while cells.last?.isEmpty == true { cells.removeLast() }
        case .fields(let labels, let isOfAnotherSensor):
            let fields = line.fields
            guard fields.map({ $0.label.map(Array.init) }) == labels, line.isOfAnotherSensor == isOfAnotherSensor
            else { return false }
            cells = fields.map(\.value)
        }
        if isStamped { cells.append(line.stamp ?? .none) }
        guard cells.count == plan.names.count else { return false }
        for case (let slot, let column?) in plan.columns.enumerated() { row[slot] = cells[column] }
        return row[ColumnPlan.Slot.vector].number != nil
    }
}

/// Finds the layout of a board's lines, among whatever else it prints.
struct LayoutSearch {
    private static let unnamed = [3: ["x", "y", "z"], 4: ["time", "x", "y", "z"]]

    private let request: TableRequest
    private var header: DelimitedHeader?
    /// Reading may have begun in the middle of a line, so the first one counts only as a header.
    private var isAtFirstLine = true
    /// Why nothing was found so far.
    private(set) var problem = RecordingProblem.noSamples

    init(request: TableRequest) {
        self.request = request
    }

    /// Nil unless the line holds a reading.
    mutating func layout(of line: BoardLine) -> BoardLayout? {
        guard !line.text.isEmpty else { return nil }
        defer { isAtFirstLine = false }
        let fields = line.fields.prefix(RecordingLimits.mostColumns)
        guard fields.count >= 2 else {
            header = DelimitedHeader.named(by: line.text, request) ?? header
            return nil
        }
        guard !isAtFirstLine, !line.text.isComment else { return nil }
        let isOfAnotherSensor = line.isOfAnotherSensor
        guard !isOfAnotherSensor || request.quantity == .rotation else { return nil }

        if let header {
            let names = header.plan.names.reversed().drop(while: \.isEmpty).reversed()
            if let layout = layout(.table(delimiter: header.delimiter), Array(names), of: line) { return layout }
        }
        let shape = BoardLayout.Shape.fields(
            labels: fields.map { $0.label.map(Array.init) }, isOfAnotherSensor: isOfAnotherSensor)
        let labels = fields.map { $0.label?.text ?? "" }
        if let layout = layout(shape, labels, of: line) { return layout }
        // One word may lead a line of bare numbers, as in `Acceleration: 1, 2, 3`.
        let isBare = labels.dropFirst().allSatisfy(\.isEmpty)
        if isBare, let names = Self.unnamed[fields.count], let layout = layout(shape, names, of: line) { return layout }
        if fields.count >= 3 { problem = isBare ? .noHeader : .noAcceleration(columns: labels) }
        return nil
    }

    private func layout(_ shape: BoardLayout.Shape, _ names: [String], of line: BoardLine) -> BoardLayout? {
        let isStamped = line.stamp != nil
        let all = isStamped ? names + [BoardLayout.stampName] : names
        guard let plan = ColumnPlan(names: all, request: request, impliedTime: isStamped ? names.count : nil) else {
            return nil
        }
        let layout = BoardLayout(plan: plan, shape: shape, isStamped: isStamped)
        var row = Row(repeating: .none, count: ColumnPlan.Slot.count)
        return layout.read(line, into: &row) ? layout : nil
    }
}
