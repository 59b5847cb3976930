import FoundationEssentials

/// A few seconds of acceleration at a fixed rate: what a device shows a peer to prove that they moved as one.
///
/// Its one form is `bytes`: a version byte, then x, y and z of each point as big-endian 16-bit thousandths of a g.
/// `Codable` carries those bytes as `Data`, which is base64 in JSON.
package struct MotionTrace: Hashable, Sendable {
    /// Points a second.
    package static let rate = 100.0
    /// Seconds that devices normally compare.
    package static let standardDuration = 2.5
    /// Less motion than this says too little, since any two shakes look alike for a moment.
    package static let minimumDuration = 1.8
    package static let maximumDuration = 4.0

    /// A longer silence from the sensor, in seconds, ends a trace.
    private static let longestGap = 0.3
    private static let version: UInt8 = 1
    private static let bytesPerPoint = 6
    private static let unitsPerG = 1000.0
    private static let pointCounts = Int((minimumDuration * rate).rounded())...Int(maximumDuration * rate)

    /// The canonical form, to commit to and to send.
    package let bytes: [UInt8]

    /// Reads `bytes` back. Nil if they are of another version, cut off, too short or too long.
    package init?(bytes: [UInt8]) {
        let (points, extra) = (bytes.count - 1).quotientAndRemainder(dividingBy: Self.bytesPerPoint)
        guard bytes.first == Self.version, extra == 0, Self.pointCounts.contains(points) else { return nil }
        self.bytes = bytes
    }

    /// Cuts `duration` seconds, beginning at `start`, from samples in time order.
    ///
    /// The trace is shorter if the samples stop early. Nil if they cover less than `minimumDuration` from `start`.
    package init?(samples: some Sequence<MotionSample>, from start: Double, duration: Double = standardDuration) {
        guard start.isFinite, duration >= Self.minimumDuration else { return nil }
        let wanted = Int((min(duration, Self.maximumDuration) * Self.rate).rounded())
        var bytes = [Self.version]
        for point in Self.resample(samples, from: start, count: wanted) {
            for value in [point.x, point.y, point.z] {
                let units = Int16(clamping: Int((value * Self.unitsPerG).rounded()))
                bytes += [UInt8(truncatingIfNeeded: units >> 8), UInt8(truncatingIfNeeded: units)]
            }
        }
        self.init(bytes: bytes)
    }

    /// Seconds of motion held.
    package var duration: Double { Double(bytes.count / Self.bytesPerPoint) / Self.rate }

    /// Acceleration in g, the first at the trace's start.
    var points: [Vector] {
        func value(at index: Int) -> Double {
            Double(Int16(truncatingIfNeeded: Int(bytes[index]) << 8 | Int(bytes[index + 1]))) / Self.unitsPerG
        }
        return stride(from: 1, to: bytes.count, by: Self.bytesPerPoint).map {
            Vector(x: value(at: $0), y: value(at: $0 + 2), z: value(at: $0 + 4))
        }
    }

    private static func resample(_ samples: some Sequence<MotionSample>, from start: Double, count: Int) -> [Vector] {
        var points: [Vector] = []
        var resampler: Resampler?
        var previous: (time: Double, value: Vector)?
        for sample in samples {
            guard let value = Vector(sample), sample.time > previous?.time ?? -.infinity else { continue }
            let before = previous ?? (start, value)
            previous = (sample.time, value)
            guard sample.time > start else { continue }
            guard sample.time - max(before.time, start) <= longestGap else { break }
            if resampler == nil {
                let share = (start - before.time) / (sample.time - before.time)
                let first = before.value + (value - before.value) * share
                resampler = Resampler(interval: 1 / rate, origin: start, value: first)
            }
            while let point = resampler?.advance(to: sample.time, value: value) {
                points.append(point)
                if points.count == count { return points }
            }
        }
        return points
    }
}

extension MotionTrace: Codable {
    package init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        guard let trace = MotionTrace(bytes: [UInt8](try container.decode(Data.self))) else {
            throw DecodingError.dataCorruptedError(
                in: container,
                debugDescription: "not a version \(Self.version) motion trace of "
                    + "\(Self.minimumDuration) to \(Self.maximumDuration) seconds")
        }
        self = trace
    }

    package func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        try container.encode(Data(bytes))
    }
}
