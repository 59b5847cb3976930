import Glibc

/// Describes recent motion by numbers that depend neither on how the device is turned nor on gravity.
struct ShakeFeatures: Sendable {
    /// Numbers that describe one window. `describe` names them.
    static let perWindow = 8
    static let count = 2 * perWindow + 1
    /// There and back, twice. Less is a knock, a flick or a drop, however hard.
    private static let fewestStrokes = 4
    /// The least change from frame to frame, as a root mean square in g, that is worth a look.
    private static let weakestChange = 0.3

    /// The long window's numbers, then the short one's, then the square root of the background.
    private(set) var values = [Double](repeating: 0, count: count)
    /// The window's motion along its main axis, newest first.
    private var along = [Double](repeating: 0, count: MotionHistory.longWindow)

    /// Fills `values` on every second frame. False between those, and for motion that can't be a shake.
    mutating func measure(_ history: borrowing MotionHistory) -> Bool {
        let short = MotionHistory.shortWindow
        guard history.count & 1 == 0, history.count >= short,
            history.meanChange > Self.weakestChange * Self.weakestChange
        else { return false }
        let long = min(history.count, MotionHistory.longWindow)
        let variance = project(history, frames: long)
        guard strokes(frames: long) >= Self.fewestStrokes else { return false }
        describe(frames: long, totalVariance: variance, at: 0)
        describe(frames: short, totalVariance: project(history, frames: short), at: Self.perWindow)
        values[2 * Self.perWindow] = history.background.squareRoot()
        return true
    }

    /// Fills `along`, and returns the variance over all three axes.
    private mutating func project(_ history: borrowing MotionHistory, frames: Int) -> Double {
        var mean = Vector()
        for age in 0..<frames { mean += history[age] }
        mean = mean * (1 / Double(frames))
        var covariance = Matrix()
        for age in 0..<frames {
            let motion = history[age] - mean
            covariance.add(motion, times: motion)
        }
        let axis = covariance.mainAxis
        for age in 0..<frames { along[age] = (history[age] - mean).dot(axis) }
        return covariance.trace / Double(frames)
    }

    /// Swings to alternate sides that reach a quarter of the largest.
    private func strokes(frames: Int) -> Int {
        var peak = 1.0
        for age in 0..<frames where abs(along[age]) > peak { peak = abs(along[age]) }
        var (count, side) = (0, 0.0)
        for age in 0..<frames where abs(along[age]) > peak / 4 && along[age] * side <= 0 {
            (count, side) = (count + 1, along[age])
        }
        return count
    }

    private mutating func describe(frames: Int, totalVariance: Double, at index: Int) {
        let tiny = 1e-6
        var (squares, cubes, fourths, slopes, bends, halfTurns) = (tiny, 0.0, tiny, tiny, tiny, 0.0)
        for age in 0..<frames {
            let value = along[age]
            let square = value * value
            squares += square
            cubes += square * value
            fourths += square * square
            guard age >= 1 else { continue }
            let slope = value - along[age - 1]
            slopes += slope * slope
            guard age >= 2 else { continue }
            let bend = slope - (along[age - 1] - along[age - 2])
            bends += bend * bend
            if age >= 4 { halfTurns += value * along[age - 4] }
        }
        let variance = squares / Double(frames)
        // Strength, and straightness: how much of the motion lies along one line.
        values[index] = log(variance) / 2
        values[index + 1] = variance / (totalVariance + tiny)
        // Lopsidedness and spikiness. Footfalls and claps are brief, and all in one direction.
        values[index + 2] = abs(cubes) / (squares * variance.squareRoot())
        values[index + 3] = log(fourths / (squares * variance))
        // Tempo, and roughness, which is zero for one pure frequency.
        values[index + 4] = log(slopes / squares) / 2
        values[index + 5] = log(bends * squares / (slopes * slopes))
        // Likeness to itself 0.16 s earlier: -1 for a steady 3 Hz, and 1 for a steady 6 Hz.
        values[index + 6] = halfTurns / squares
        values[index + 7] = Double(strokes(frames: frames)) / Double(frames)
    }
}
