import ShakeMotion

/// Gives each acceleration the latest rotation rate from another table on the same clock.
struct JoinedTables<Rotation: SampleDecoder>: SampleDecoder {
    /// A rate older than this many seconds no longer holds.
    private static var longestHold: Double { 0.5 }

    private var acceleration: any SampleDecoder
    private var rotation: SampleQueue<Rotation>?
    private let warnings: Warnings
    private var latest: MotionSample?
    private var upcoming: MotionSample?

    init(acceleration: any SampleDecoder, rotation: Rotation, warnings: Warnings) {
        self.acceleration = acceleration
        self.rotation = SampleQueue(rotation)
        self.warnings = warnings
    }

    var fractionRead: Double? { acceleration.fractionRead }

    mutating func read(into batch: inout [MotionSample]) throws(RecordingProblem) {
        try acceleration.read(into: &batch)
        for index in batch.indices {
            advance(to: batch[index].time)
            if let latest, abs(batch[index].time - latest.time) < Self.longestHold {
                batch[index].rotationRate = latest.acceleration
            }
        }
    }

    private mutating func advance(to time: Double) {
        while rotation != nil, upcoming?.time ?? -.infinity <= time {
            latest = upcoming
            do {
                upcoming = try rotation?.next()
            } catch {
                warnings.add("The rest of the gyroscope is left out: \(error)")
                upcoming = nil
            }
            if upcoming == nil { rotation = nil }
        }
    }
}
