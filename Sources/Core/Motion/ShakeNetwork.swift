/// A small neural network that scores motion one step at a time.
///
/// It has three layers of rectified units. The second and third see the layer before, and two running means of it,
/// which are all its memory. So a step costs the same however far back the network sees.
struct ShakeNetwork: Sendable {
    /// What Tests/Fitting/fit.py finds.
    struct Fit: Sendable {
        /// Layer by layer: a row of biases, then a row for each input. Each row has a column for each unit.
        let weights: [Float]
        /// The scores above which a shake begins.
        let thresholds: [Sensitivity: Double]
        /// The score above which motion is an attempt at a shake.
        let attemptThreshold: Double
    }

    /// Each is the log of the odds, but for a constant.
    struct Scores {
        let shake: Double
        let attempt: Double
    }

    // These are computed, since a debug build guards each read of a stored one with a call.
    private static var units: Int { 16 }
    /// A layer's units, their quick means and their slow means.
    private static var memorySize: Int { 3 * units }

    private let weights: [Float]
    /// The memories of the first two layers, the third layer's units and the features.
    private var state = [Float](repeating: 0, count: 2 * memorySize + units + ShakeFeatures.count)
    private var isReset = true

    init(weights: [Float]) {
        self.weights = weights
    }

    mutating func forget() {
        guard !isReset else { return }
        for index in state.indices { state[index] = 0 }
        isReset = true
    }

    mutating func evaluate(at history: borrowing MotionHistory) -> Scores {
        isReset = false
        return weights.withUnsafeBufferPointer { weights in
            state.withUnsafeMutableBufferPointer { state in
                guard var row = weights.baseAddress, let first = state.baseAddress else { preconditionFailure() }
                let second = first + Self.memorySize
                let third = second + Self.memorySize
                let features = third + Self.units
                ShakeFeatures.write(history, to: features)
                Self.applyLayer(at: &row, to: features, count: ShakeFeatures.count, giving: first)
                Self.remember(first, quickly: 0.5, slowly: 0.2)
                Self.applyLayer(at: &row, to: first, count: Self.memorySize, giving: second)
                Self.remember(second, quickly: 0.25, slowly: 0.07)
                Self.applyLayer(at: &row, to: second, count: Self.memorySize, giving: third)
                return Self.scores(at: row, of: third)
            }
        }
    }

    // Plain loops over pointers: an optimised build turns them into SIMD instructions, while the SIMD types would make
    // a debug build 16 times slower.

    private static func applyLayer(
        at row: inout UnsafePointer<Float>, to inputs: UnsafePointer<Float>, count: Int,
        giving outputs: UnsafeMutablePointer<Float>
    ) {
        let units = units
        withUnsafeTemporaryAllocation(of: Float.self, capacity: units) { buffer in
            guard let sums = buffer.baseAddress else { return }
            sums.initialize(from: row, count: units)
            var input = 0
            while input < count {
                let weights = row + (input &+ 1) &* units
                let value = inputs[input]
                var unit = 0
                while unit < units {
                    sums[unit] += weights[unit] * value
                    unit &+= 1
                }
                input &+= 1
            }
            for unit in 0..<units { outputs[unit] = max(0, sums[unit]) }
        }
        row += (count + 1) * units
    }

    private static func remember(_ memory: UnsafeMutablePointer<Float>, quickly: Float, slowly: Float) {
        let quick = memory + units
        let slow = quick + units
        // Without this, an idle unit's means would fade into subnormal numbers, which processors are slow at.
        let least: Float = 1e-20
        for unit in 0..<units {
            quick[unit] += (memory[unit] + least - quick[unit]) * quickly
            slow[unit] += (memory[unit] + least - slow[unit]) * slowly
        }
    }

    /// The last layer has two units, which are not rectified.
    private static func scores(at weights: UnsafePointer<Float>, of inputs: UnsafePointer<Float>) -> Scores {
        var shake = weights[0]
        var attempt = weights[1]
        for unit in 0..<units {
            shake += weights[2 * unit + 2] * inputs[unit]
            attempt += weights[2 * unit + 3] * inputs[unit]
        }
        return Scores(shake: Double(shake), attempt: Double(attempt))
    }
}
