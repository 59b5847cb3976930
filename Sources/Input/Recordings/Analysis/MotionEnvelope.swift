import ShakeMotion

/// The lowest and highest reading of each axis in each slice of time: all that a plot can show, in bounded memory.
struct MotionEnvelope {
    typealias Point = (time: Double, value: Double)

    private struct Slice {
        var start: Double
        var low: SIMD3<Double>
        var high: SIMD3<Double>
        var lowTimes: SIMD3<Double>
        var highTimes: SIMD3<Double>
    }

    private static let mostSlices = 1600

    private var slices: [Slice] = []
    /// Of a slice, in seconds.
    private(set) var width = 1.0 / 1024

    mutating func add(_ sample: MotionSample) {
        let reading = sample.acceleration
        let times = SIMD3(repeating: sample.time)
        add(Slice(start: sample.time, low: reading, high: reading, lowTimes: times, highTimes: times))
        while slices.count > Self.mostSlices {
            let narrow = slices
            slices = []
            width *= 2
            for slice in narrow { add(slice) }
        }
    }

    private mutating func add(_ slice: Slice) {
        guard var last = slices.last, (last.start / width).rounded(.down) == (slice.start / width).rounded(.down) else {
            return slices.append(slice)
        }
        last.lowTimes.replace(with: slice.lowTimes, where: slice.low .< last.low)
        last.highTimes.replace(with: slice.highTimes, where: slice.high .> last.high)
        last.low = pointwiseMin(last.low, slice.low)
        last.high = pointwiseMax(last.high, slice.high)
        slices[slices.count - 1] = last
    }

    /// In order of time.
    func points(ofAxis axis: Int) -> [Point] {
        slices.flatMap { slice -> [Point] in
            let low: Point = (slice.lowTimes[axis], slice.low[axis])
            let high: Point = (slice.highTimes[axis], slice.high[axis])
            return low.time == high.time ? [low] : low.time < high.time ? [low, high] : [high, low]
        }
    }
}
