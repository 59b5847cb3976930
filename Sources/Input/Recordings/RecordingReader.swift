import ShakeMotion

/// Streams the samples of a recording in any of the supported formats, in constant memory.
package final class RecordingReader {
    /// The file's name for messages, with the entry's if it is an archive.
    package let name: String
    private let notes = Warnings()
    private var queue: SampleQueue<Timeline>

    /// `-` is standard input.
    package convenience init(path: String, options: RecordingOptions = .init()) throws(RecordingError) {
        let name = path == "-" ? "standard input" : path
        let stored: StoredBytes
        do { stored = try StoredBytes(path: path) } catch { throw RecordingError(file: name, problem: error) }
        try self.init(stored, name: name, options: options)
    }

    package convenience init(bytes: [UInt8], name: String, options: RecordingOptions = .init()) throws(RecordingError) {
        try self.init(StoredBytes(bytes), name: name, options: options)
    }

    private init(_ stored: StoredBytes, name: String, options: RecordingOptions) throws(RecordingError) {
        var formats = Formats(options: options, warnings: notes)
        func fullName() -> String { formats.entry.map { "\(name) (\($0.excerpt))" } ?? name }
        do throws(RecordingProblem) {
            guard RecordingOptions.rates.contains(options.rate ?? 1), (3...4).contains(options.columns?.count ?? 4)
            else { throw .badOptions }
            queue = SampleQueue(try Timeline(formats.open(stored, named: name), warnings: notes))
        } catch {
            throw RecordingError(file: fullName(), problem: error)
        }
        self.name = fullName()
    }

    /// The first sample's time on the file's own clock, in seconds.
    package var startTime: Double { queue.decoder.startTime }
    /// From 0 to 1; nil for a pipe.
    package var fractionRead: Double? { queue.decoder.fractionRead }
    /// What has been assumed or repaired so far, as sentences that don't name the file.
    package var warnings: [String] { notes.all }

    /// The next sample, timed from the first, or nil at the end. There is always a first.
    package func next() throws(RecordingError) -> MotionSample? {
        do { return try queue.next() } catch { throw RecordingError(file: name, problem: error) }
    }

    /// The next few hundred samples, or nil at the end: faster than `next`.
    package func nextBatch() throws(RecordingError) -> ArraySlice<MotionSample>? {
        do { return try queue.nextBatch() } catch { throw RecordingError(file: name, problem: error) }
    }

    /// The remaining samples, for recordings that are known to be short.
    package func readAll() throws(RecordingError) -> [MotionSample] {
        var samples: [MotionSample] = []
        while let batch = try nextBatch() { samples += batch }
        return samples
    }
}
