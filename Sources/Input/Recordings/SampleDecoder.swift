import ShakeMotion

/// Samples in seconds, g and radians a second, on the file's own clock and in the file's order.
///
/// They move in batches: handing each one up through the layers would cost more than parsing it.
protocol SampleDecoder {
    var fractionRead: Double? { get }
    /// Fills an empty array with about `batchSize` samples. It stays empty only at the end.
    mutating func read(into batch: inout [MotionSample]) throws(RecordingProblem)
}

/// Few enough to stay in the processor's cache.
let batchSize = 256

/// Hands out a decoder's samples one by one.
struct SampleQueue<Decoder: SampleDecoder> {
    private(set) var decoder: Decoder
    private var batch: [MotionSample] = []
    private var position = 0

    init(_ decoder: Decoder) {
        self.decoder = decoder
    }

    mutating func next() throws(RecordingProblem) -> MotionSample? {
        guard try refill() else { return nil }
        position += 1
        return batch[position - 1]
    }

    /// The rest of the present batch. Nil at the end.
    mutating func nextBatch() throws(RecordingProblem) -> ArraySlice<MotionSample>? {
        guard try refill() else { return nil }
        defer { position = batch.count }
        return batch[position...]
    }

    private mutating func refill() throws(RecordingProblem) -> Bool {
        if position < batch.count { return true }
        batch.removeAll(keepingCapacity: true)
        position = 0
        try decoder.read(into: &batch)
        return !batch.isEmpty
    }
}
