/// Who is present, of whom only the earliest few are listed. Telling everyone of everyone would cost a crowd's square.
package struct Headcount: Sendable {
    /// Enough for a device to know a crowd from a small group. It hears those who aren't listed all the same.
    package static let crowd = 16

    private let limit: Int
    private var present: [RunID] = []

    package init(listing limit: Int = Self.crowd) {
        self.limit = limit
    }

    package var listed: [RunID] { Array(present.prefix(limit)) }

    /// Returns the changes to the list, as `found` and `lost`.
    package mutating func set(_ id: RunID, isPresent: Bool) -> [WayEvent] {
        switch (present.firstIndex(of: id), isPresent) {
        case (nil, true):
            present.append(id)
            return present.count <= limit ? [.found(id)] : []
        case (let place?, false):
            present.remove(at: place)
            guard place < limit else { return [] }
            return (present.count >= limit ? [.found(present[limit - 1])] : []) + [.lost(id)]
        default:
            return []
        }
    }
}
