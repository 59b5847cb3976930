/// Cuts an unreliable message into datagrams, and puts it together again.
///
/// Only the newest few messages are waited for, so lost datagrams take no room for long.
package struct Fragments {
    package static let messageLimit = 16 << 10
    private static let pieceSize = 960
    private static let pieceLimit = messageLimit / pieceSize + 1
    private static let unfinishedLimit = 4

    private var lastNumber: UInt16 = 0
    private var unfinished: [(number: ArraySlice<UInt8>, pieces: [ArraySlice<UInt8>?])] = []

    package init() {}

    /// Each piece starts with the message's number, its own index and the count.
    package mutating func split(_ message: [UInt8]) -> [[UInt8]] {
        lastNumber &+= 1
        let count = max(1, (message.count + Self.pieceSize - 1) / Self.pieceSize)
        return (0..<count).map { index in
            [UInt8(lastNumber >> 8), UInt8(lastNumber & 255), UInt8(index), UInt8(count)]
                + message.dropFirst(index * Self.pieceSize).prefix(Self.pieceSize)
        }
    }

    /// The message, if this piece completes it.
    package mutating func add(_ piece: [UInt8]) -> [UInt8]? {
        guard (4...4 + Self.pieceSize).contains(piece.count) else { return nil }
        let number = piece[..<2]
        let index = Int(piece[2])
        let count = Int(piece[3])
        guard index < count, count <= Self.pieceLimit else { return nil }
        let known = unfinished.firstIndex { $0.number == number && $0.pieces.count == count }
        var pieces = known.map { unfinished.remove(at: $0).pieces } ?? .init(repeating: nil, count: count)
        pieces[index] = piece[4...]
        guard pieces.contains(nil) else { return Array(pieces.compactMap(\.self).joined()) }
        unfinished = unfinished.suffix(Self.unfinishedLimit - 1) + [(number, pieces)]
        return nil
    }
}
