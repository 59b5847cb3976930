/// What a user can say about a recording that doesn't say it itself. Each overrides the file.
package struct RecordingOptions: Equatable, Sendable {
    /// The rates that `rate` may take, in samples a second.
    package static let rates = 0.001...1e6

    package var unit: AccelerationUnit?
    /// In place of a unit.
    package var counts: Counts?
    /// Samples a second, in place of a time column.
    package var rate: Double?
    /// The columns of time, x, y and z, or of x, y and z alone: each a name, or a number counted from 1.
    package var columns: [String]?

    package init(unit: AccelerationUnit? = nil, counts: Counts? = nil, rate: Double? = nil, columns: [String]? = nil) {
        self.unit = unit
        self.counts = counts
        self.rate = rate
        self.columns = columns
    }

    var givesScale: Bool { unit != nil || counts != nil }
}

/// Past these, a file is refused.
package enum RecordingLimits {
    /// Bytes in a line, or in one record of JSON.
    package static let longestLine = 64 << 10
    /// Bytes in a file from Edge Impulse, which is read whole.
    package static let largestEdgeImpulse = 8 << 20
    package static let deepestJSON = 32
    /// Lines searched for the header.
    package static let longestPreamble = 200
    /// Columns, or keys of a JSON record, searched for the ones to read.
    package static let mostColumns = 1000
    package static let mostArchiveEntries = 10_000
    package static let largestUnpacked: UInt64 = 4 << 30
    /// Real recordings pack to between a third and a twentieth.
    package static let highestPackingRatio: UInt64 = 300
    /// Up to this size, any ratio passes.
    package static let smallUnpacked: UInt64 = 16 << 20
    /// Seconds from the first sample to the last: about 30 years.
    package static let longestDuration = 1e9

    static func checkUnpacked(_ unpacked: UInt64, from packed: UInt64) throws(RecordingProblem) {
        if unpacked > largestUnpacked || (unpacked > smallUnpacked && unpacked / highestPackingRatio > packed) {
            throw .unpacksTooLarge
        }
    }
}
