/// Makes one line of the three on which a micro:bit's `serial write value` prints a reading: `x:12`, `y:-40`, `z:1020`.
final class AxisJoiner {
    private static let longestAxisLine = 80

    private let joined = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: 3 * (longestAxisLine + 1))
    private var length = 0
    private var nextAxis = 0

    deinit {
        joined.deallocate()
    }

    /// Nil while a reading is incomplete. Any other line comes back as it is. The bytes are valid until the next call.
    func whole(_ line: Bytes) -> Bytes? {
        guard line.count <= Self.longestAxisLine, let axis = Self.loneAxis(of: line) else { return line }
        if axis != nextAxis { nextAxis = 0 }
        guard axis == nextAxis else { return nil }
        if axis == 0 { length = 0 }
        // A serial monitor stamps every line, and the reading keeps the first stamp.
        length = joined[length...].initialize(fromContentsOf: axis == 0 ? line.trimmed : BoardLine(line).text) + 1
        joined[length - 1] = .space
        nextAxis = (axis + 1) % 3
        return nextAxis == 0 ? Bytes(rebasing: joined[..<length]) : nil
    }

    private static func loneAxis(of line: Bytes) -> Int? {
        let fields = BoardLine(line).fields
        guard fields.count == 1, let letter = fields[0].label?.last else { return nil }
        return Array("xyz".utf8).firstIndex(of: letter | 0x20)
    }
}
