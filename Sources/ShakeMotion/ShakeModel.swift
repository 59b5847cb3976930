/// Scores features with one small layer of rectified units. The score is the log of the odds of a shake, but for a
/// constant.
struct ShakeModel: Sendable {
    /// Rows with a column for each unit: its weight in the score, its bias, and then its weight for each feature.
    private let weights: [Double]
    private var activations: [Double]

    init(weights: [Double]) {
        self.weights = weights
        activations = [Double](repeating: 0, count: weights.count / (2 + ShakeFeatures.count))
    }

    mutating func score(_ features: [Double]) -> Double {
        let (weights, units) = (weights, activations.count)
        // A buffer, and one feature at a time, lets the compiler work on several units at once.
        return activations.withUnsafeMutableBufferPointer { activations in
            for unit in 0..<units { activations[unit] = weights[units + unit] }
            var row = 2 * units
            for feature in features {
                for unit in 0..<units { activations[unit] += feature * weights[row &+ unit] }
                row += units
            }
            var score = 0.0
            for unit in 0..<units { score += weights[unit] * max(0, activations[unit]) }
            return score
        }
    }
}
