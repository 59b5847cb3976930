import ShakeMotion

/// Makes a file's times start at zero and rise.
///
/// A row that repeats the one before is dropped. Different readings under one time, from a coarse clock or a batch,
/// are spread up to the next time. After a jump back, the recording carries on from where it was.
struct Timeline: SampleDecoder {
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
    private var input: [MotionSample] = []
    /// The latest sample with a time of its own, held back until the next time is known. Nil after the end.
    private var leader: MotionSample?
    /// The samples since, which share its time.
    private var run: [MotionSample] = []
    private var step = 0.01

    init(_ decoder: any SampleDecoder, warnings: Warnings) throws(RecordingProblem) {
        self.decoder = decoder
        self.warnings = warnings
        try self.decoder.read(into: &input)
        guard var first = input.first else { throw .noSamples }
        startTime = first.time
        origin = first.time
        first.time = 0
        leader = first
        input.removeFirst()
    }

    var fractionRead: Double? { decoder.fractionRead }

    mutating func read(into batch: inout [MotionSample]) throws(RecordingProblem) {
        while batch.isEmpty, var leader {
            if input.isEmpty { try decoder.read(into: &input) }
            if input.isEmpty { release(leader, into: &batch) }
            for var sample in input {
                sample.time = rebased(sample.time, after: leader.time)
                if sample.time > leader.time {
                    guard sample.time < RecordingLimits.longestDuration else { throw .tooLong }
                    step = min(Self.widestSpread, (sample.time - leader.time) / Double(run.count + 1))
                    release(leader, into: &batch)
                    leader = sample
                } else if case let previous = run.last ?? leader,
                    sample.acceleration != previous.acceleration || sample.rotationRate != previous.rotationRate
                {
                    guard run.count < Self.longestRun else { throw .timeStandsStill }
                    run.append(sample)
                }
            }
            self.leader = input.isEmpty ? nil : leader
            input.removeAll(keepingCapacity: true)
        }
    }

    @inline(__always)
    private mutating func rebased(_ fileTime: Double, after previous: Double) -> Double {
        // Whole microseconds, so that the clock's origin leaves no trace in the last digits.
        let time = ((fileTime - origin) * 1e6).rounded(.toNearestOrEven) / 1e6
        if time >= previous - Self.largestJitter { return time }
        warnings.add("Its clock jumps back. The samples after the jump are taken to follow on directly.")
        let resumed = previous + step * Double(run.count + 1)
        origin = fileTime - resumed
        return resumed
    }

    @inline(__always)
    private mutating func release(_ leader: MotionSample, into batch: inout [MotionSample]) {
        batch.append(leader)
        if run.isEmpty { return }
        for index in run.indices { run[index].time = leader.time + step * Double(index + 1) }
        batch += run
        run.removeAll(keepingCapacity: true)
    }
}
