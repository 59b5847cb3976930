import Glibc

protocol ByteSource: AnyObject {
    /// Fills some of the buffer, and returns how much: zero only at the end.
    func read(into buffer: UnsafeMutableRawBufferPointer) throws(RecordingProblem) -> Int
    /// From 0 to 1, where the length is known.
    var fractionRead: Double? { get }
}

/// A source behind one buffer of fixed size, read by line or in pieces.
final class ByteStream {
    private static let capacity = 4 * RecordingLimits.longestLine

    private let source: any ByteSource
    private let storage = UnsafeMutablePointer<UInt8>.allocate(capacity: capacity)
    // These change with every row, and the run-time check of each access would cost more than the parsing.
    @exclusivity(unchecked) private var start = 0
    @exclusivity(unchecked) private var end = 0
    @exclusivity(unchecked) private var lineStart = 0
    @exclusivity(unchecked) private var terminator = UInt8.lineFeed
    @exclusivity(unchecked) private(set) var lineNumber = 0
    /// False if the file ended in the middle of the latest line.
    @exclusivity(unchecked) private(set) var lineWasTerminated = true
    private var sourceHasEnded = false

    init(_ source: any ByteSource) {
        self.source = source
    }

    deinit {
        storage.deallocate()
    }

    var fractionRead: Double? { source.fractionRead }

    /// The unread bytes in the buffer: at least `count` of them, unless the source ends first.
    @inline(__always)
    func peek(atLeast count: Int = 1) throws(RecordingProblem) -> Bytes {
        while end &- start < count, try refill() {}
        return Bytes(start: storage + start, count: end &- start)
    }

    /// Passes over bytes that `peek` returned.
    @inline(__always)
    func consume(_ count: Int) {
        start &+= count
    }

    /// The unread bytes in the buffer, which may be none, without asking the source for more.
    @inline(__always)
    func buffered(atMost count: Int) -> Bytes {
        Bytes(start: storage + start, count: min(count, end &- start))
    }

    /// Passes over one line that `buffered` returned, with its terminator.
    @inline(__always)
    func consumeLine(length: Int) {
        start &+= length
        lineNumber &+= 1
    }

    var linesEndAtLineFeeds: Bool { terminator == .lineFeed }

    /// For files from old Macs and some spreadsheets.
    func endLinesAtCarriageReturns() {
        terminator = .carriageReturn
    }

    /// The next line, without its terminator. The CR of a CRLF stays, as trailing white space.
    func nextLine() throws(RecordingProblem) -> Bytes? {
        lineNumber &+= 1
        while true {
            let found = memchr(storage + start, Int32(terminator), end &- start)
            let length = found.map { $0 - UnsafeMutableRawPointer(storage + start) } ?? end &- start
            if length > RecordingLimits.longestLine { throw .lineTooLong(line: lineNumber) }
            if found == nil, try refill() { continue }
            if found == nil, length == 0 { return nil }
            lineStart = start
            lineWasTerminated = found != nil
            start &+= found == nil ? length : length &+ 1
            return Bytes(start: storage + lineStart, count: length)
        }
    }

    /// Puts back the line that was just read.
    func unreadLine() {
        start = lineStart
        lineNumber -= 1
    }

    /// Reads on to the first line that isn't blank, and says whether the file ended before one.
    func skipToEndIfBlank() throws(RecordingProblem) -> Bool {
        while let line = try nextLine() {
            if !line.trimmed.isEmpty { return false }
        }
        return true
    }

    private func refill() throws(RecordingProblem) -> Bool {
        if sourceHasEnded { return false }
        memmove(storage, storage + start, end - start)
        end -= start
        start = 0
        let count = try source.read(into: .init(start: storage + end, count: Self.capacity - end))
        end += count
        sourceHasEnded = count == 0
        return count > 0
    }
}
