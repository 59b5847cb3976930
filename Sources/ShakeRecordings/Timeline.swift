import ShakeMotion

/// Makes a file's times start at zero and rise.
///
/// A row that repeats the one before is dropped. Different readings under one time, from a coarse clock or a batch,
/// are spread up to the next time. After a jump back, the recording carries on from where it was.
struct Timeline {
    private static let longestRun = 4096
    /// Spreading doesn't reach far into a pause.
    private static let widestSpread = 0.1
    /// A smaller step back is jitter; a larger one is a clock that was set, or a second recording.
    private static let largestJitter = 0.5

    private var decoder: any SampleDecoder
    private let warnings: Warnings
    /// The first sample's time on the file's own clock.
    let startTime: Double
    private var origin: Double
    /// The first sample of the next run.
    private var upcoming: MotionSample?
    /// The others that shared the time of the sample last returned, last first.
    private var run: [MotionSample] = []
    private var step = 0.01

    init(_ decoder: any SampleDecoder, warnings: Warnings) throws(RecordingProblem) {
        self.decoder = decoder
        self.warnings = warnings
        guard var first = try self.decoder.next() else { throw .noSamples }
        (startTime, origin) = (first.time, first.time)
        first.time = 0
        upcoming = first
    }

    var fractionRead: Double? { decoder.fractionRead }

    mutating func next() throws(RecordingProblem) -> MotionSample? {
        if !run.isEmpty { return run.removeLast() }
        guard let first = upcoming else { return nil }
        upcoming = nil
        while var sample = try decoder.next() {
            // Whole microseconds, so that the clock's origin leaves no trace in the last digits.
            sample.time = ((sample.time - origin) * 1e6).rounded() / 1e6
            if sample.time < first.time - Self.largestJitter {
                warnings.add("Its clock jumps back. The samples after the jump are taken to follow on directly.")
                let resumed = first.time + step * Double(run.count + 1)
                origin -= resumed - sample.time
                sample.time = resumed
            }
            if sample.time > first.time {
                guard sample.time < RecordingLimits.longestDuration else { throw .tooLong }
                step = min(Self.widestSpread, (sample.time - first.time) / Double(run.count + 1))
                upcoming = sample
                break
            }
            let previous = run.last ?? first
            if sample.acceleration == previous.acceleration, sample.rotationRate == previous.rotationRate { continue }
            guard run.count < Self.longestRun else { throw .timeStandsStill }
            run.append(sample)
        }
        if !run.isEmpty {
            for index in run.indices { run[index].time = first.time + step * Double(index + 1) }
            run.reverse()
        }
        return first
    }
}
