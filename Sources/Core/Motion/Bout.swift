import Glibc

/// A stretch of motion, and what it lacks to be a shake. These rules only explain a verdict; the network reaches it.
struct Bout: Sendable {
    /// In g: the deviations from which slow and quick motion are firm enough, and the peak that is never called weak.
    private static let firmIfSlow = 0.65
    private static let firm = 0.9
    static let hardPeak = 3.0
    /// In strokes there and back a second.
    private static let slow = 2.2
    private static let quick = 3.0
    private static let slowestSteps = 1.4
    /// In strokes there and back.
    private static let oneStroke = 1.5
    private static let fewStrokes = 3.5
    private static let fewestSteps = 5.0

    /// The evaluation that scored highest.
    private(set) var nearest: Evaluation
    private(set) var last: Double
    /// When it was last near its strongest.
    private(set) var lastStrong: Double
    private var strongest = 0.0
    private var peak = 0.0
    private var largestEnergy = 0.0
    /// Sums over its evaluations.
    private var change = 0.0
    private var energy = 0.0
    private var verticalEnergy = 0.0

    init(_ first: Evaluation) {
        nearest = first
        last = first.time
        lastStrong = first.time
        add(first)
    }

    mutating func add(_ evaluation: Evaluation) {
        if evaluation.margin > nearest.margin { nearest = evaluation }
        if evaluation.energy > largestEnergy / 4 { lastStrong = evaluation.time }
        last = evaluation.time
        strongest = max(strongest, evaluation.strength)
        peak = max(peak, evaluation.peak)
        largestEnergy = max(largestEnergy, evaluation.energy)
        change += evaluation.change
        energy += evaluation.energy
        verticalEnergy += evaluation.verticalEnergy
    }

    /// That of the wave which changes as much from frame to frame.
    private var tempo: Double { asin(min(1, (change / energy).squareRoot() / 2)) / (.pi * MotionHistory.interval) }

    /// How many it would have had at its strongest, so that a faint tail counts for little.
    private var strokes: Double { 2 * energy / largestEnergy * Evaluation.interval * tempo }

    /// Motion that is not over can't yet be too brief, unless it lacks nothing else.
    func lack(isOver: Bool) -> NearMiss.Reason {
        let isUpAndDown = verticalEnergy > 0.4 * energy
        if strokes >= Self.fewestSteps, isUpAndDown, tempo >= Self.slowestSteps, !nearest.isAttempt {
            return .likeWalking
        }
        let isSlow = tempo < Self.slow
        let isWeak = peak < Self.hardPeak && strongest < (isSlow ? Self.firmIfSlow : Self.firm)
        if isOver, strokes < Self.oneStroke, !isWeak || strongest > Self.firmIfSlow { return .tooBrief }
        if isWeak { return .tooWeak }
        if isSlow { return .tooSlow }
        if strokes < Self.fewStrokes { return .tooBrief }
        return tempo < Self.quick ? .tooSlow : .irregular
    }
}
