import ShakeMotion

/// The samples that a guest's page sends in one request, timed on the page's own clock.
///
/// It is little-endian 64-bit floats: the time of sending, and then for each sample its time, three accelerations in g,
/// and three rates in radians a second, which are NaN without a gyroscope.
package struct MotionBatch: Equatable, Sendable {
    package static let mostBytes = (1 + 256 * numbersPerSample) * 8
    private static let numbersPerSample = 7
    /// No phone's sensor reaches this, in g or in radians a second.
    private static let largestReading = 100.0
    private static let latestTime = 1e10

    package let sentAt: Double
    package let samples: [MotionSample]

    package init(sentAt: Double, samples: [MotionSample]) {
        self.sentAt = sentAt
        self.samples = samples
    }

    /// A sample that no sensor could have given is left out.
    package init(bytes: [UInt8]) throws(RequestError) {
        guard bytes.count <= Self.mostBytes, bytes.count % (Self.numbersPerSample * 8) == 8 else {
            throw RequestError("The motion is not a time followed by up to 256 samples of seven numbers.")
        }
        let numbers = bytes.withUnsafeBytes { bytes in
            stride(from: 0, to: bytes.count, by: 8).map {
                Double(bitPattern: UInt64(littleEndian: bytes.loadUnaligned(fromByteOffset: $0, as: UInt64.self)))
            }
        }
        guard abs(numbers[0]) <= Self.latestTime else { throw RequestError("The motion's time is not a time.") }
        sentAt = numbers[0]
        samples = stride(from: 1, to: numbers.count, by: Self.numbersPerSample).compactMap { first in
            guard numbers[first].isFinite, let acceleration = Self.reading(in: numbers, at: first + 1) else {
                return nil
            }
            let rate = Self.reading(in: numbers, at: first + 4)
            return MotionSample(time: numbers[first], acceleration: acceleration, rotationRate: rate)
        }
    }

    private static func reading(in numbers: [Double], at first: Int) -> SIMD3<Double>? {
        let axes = numbers[first..<first + 3]
        return axes.allSatisfy { abs($0) <= largestReading } ? SIMD3(axes) : nil
    }
}
