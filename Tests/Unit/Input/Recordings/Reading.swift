import ShakeMotion
import ShakeRecordings
import ShakeTestSupport

/// A recording, read to its end.
struct Reading {
    let samples: [MotionSample]
    let warnings: [String]
    let startTime: Double

    init(bytes: [UInt8], name: String = "test", options: RecordingOptions = .init()) throws(RecordingError) {
        let reader = try RecordingReader(bytes: bytes, name: name, options: options)
        samples = try reader.readAll()
        warnings = reader.warnings
        startTime = reader.startTime
    }

    init(_ text: String, name: String = "test", options: RecordingOptions = .init()) throws(RecordingError) {
        try self.init(bytes: Array(text.utf8), name: name, options: options)
    }

    var times: [Double] { samples.map(\.time) }
}

/// Why the text can't be read, or nil if it can.
func problem(_ text: String, name: String = "test", options: RecordingOptions = .init()) -> RecordingProblem? {
    do {
        _ = try Reading(text, name: name, options: options)
        return nil
    } catch {
        return error.problem
    }
}

func isClose(_ a: SIMD3<Double>?, _ b: SIMD3<Double>?) -> Bool {
    guard let a, let b else { return a == nil && b == nil }
    return ((a - b) * (a - b)).sum() <= 1e-10
}

func isClose(_ a: [MotionSample], _ b: [MotionSample]) -> Bool {
    a.count == b.count
        && zip(a, b).allSatisfy {
            abs($0.time - $1.time) <= 1e-5 && isClose($0.acceleration, $1.acceleration)
                && isClose($0.rotationRate, $1.rotationRate)
        }
}

/// Readings in thousandths of a g, a whole number of milliseconds apart.
func randomSamples(_ count: Int, using generator: inout SeededGenerator) -> [MotionSample] {
    var milliseconds = 0
    return (0..<count).map { _ in
        defer { milliseconds += Int.random(in: 5...30, using: &generator) }
        let reading = SIMD3<Double>(SIMD3<Int32>.random(in: -4000...4000, using: &generator)) / 1000
        return MotionSample(time: Double(milliseconds) / 1000, acceleration: reading)
    }
}
