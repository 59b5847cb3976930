/// Goes through the cells of one line.
struct CellSplitter {
    private let line: Bytes
    /// A space stands for any run of white space.
    private let delimiter: UInt8
    private var position = 0

    init(_ line: Bytes, delimiter: UInt8) {
        self.line = delimiter == .space ? line.trimmed : line
        self.delimiter = delimiter
    }

    /// The next cell, without its quotes and the blanks around it.
    @inline(__always)
    mutating func next() -> Bytes? {
        guard position <= line.count, let bytes = line.baseAddress else { return nil }
        let count = line.count
        var index = position
        while index < count, bytes[index] == .space || (delimiter == .space && bytes[index] == .tab) { index &+= 1 }
        let start = index
        var quoted: Bytes?
        if index < count, bytes[index] == .quote {
            // A doubled quote closes and opens again.
            var isOpen = false
            while index < count, isOpen || bytes[index] == .quote {
                if bytes[index] == .quote { isOpen.toggle() }
                index &+= 1
            }
            quoted = line.part(start + 1, isOpen ? index : index - 1)
        }
        let afterQuotes = index
        if delimiter == .space {
            while index < count, !bytes[index].isBlank { index &+= 1 }
        } else {
            while index < count, bytes[index] != delimiter { index &+= 1 }
        }
        position = index &+ 1
        if let quoted, line.part(afterQuotes, index).trimmed.isEmpty { return quoted.trimmed }
        return line.part(start, index).trimmed
    }

    static func cells(in line: Bytes, delimiter: UInt8) -> [Bytes] {
        var splitter = CellSplitter(line, delimiter: delimiter)
        var cells: [Bytes] = []
        while let cell = splitter.next() { cells.append(cell) }
        return cells
    }
}
