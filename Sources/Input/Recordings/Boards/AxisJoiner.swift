/// Makes one line of the three on which a micro:bit's `serial write value` prints a reading: `x:12`, `y:-40`, `z:1020`.
struct AxisJoiner {
    private var axes: [[UInt8]] = []

    /// Nil while a reading is incomplete. Any other line comes back as it is.
    mutating func whole(_ line: [UInt8]) -> [UInt8]? {
        guard let axis = line.withUnsafeBufferPointer(Self.loneAxis) else { return line }
        if axis == 0 { axes = [] }
        axes = axis == axes.count ? axes + [line] : []
        return axes.count == 3 ? Array(axes.joined(separator: [.space])) : nil
    }

    private static func loneAxis(of line: Bytes) -> Int? {
        let fields = BoardLine(line).fields
        guard fields.count == 1, let letter = fields[0].label?.last else { return nil }
        return Array("xyz".utf8).firstIndex(of: letter | 0x20)
    }
}
