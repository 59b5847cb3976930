import FoundationEssentials
import Glibc
import ShakeMotion
import ShakeRecordings
import Testing

/// The motion corpus, if it lies beside the checkout.
private let corpus = (0..<6).reduce(URL(filePath: #filePath)) { folder, _ in folder.deletingLastPathComponent() }
    .appending(path: "shared/motion")

/// A real shake, from its first strong sample to its last.
private struct RealShake {
    /// In strokes there and back a second.
    let tempo: Double
    private let gravity: SIMD3<Double>
    private let motion: [SIMD3<Double>]
    private let rate: Double

    init(_ samples: [MotionSample]) {
        let gravity = samples.reduce(SIMD3<Double>.zero) { $0 + $1.acceleration } / Double(samples.count)
        let all = samples.map { $0.acceleration - gravity }
        let motion = Array(all[(all.firstIndex { $0.length > 1 } ?? 0)...(all.lastIndex { $0.length > 1 } ?? 0)])
        let rate = Double(samples.count - 1) / (samples[samples.count - 1].time - samples[0].time)
        let axes = [motion.map { $0.x }, motion.map { $0.y }, motion.map { $0.z }]
        func power(at hertz: Double) -> Double {
            axes.reduce(0) { total, axis in
                // Goertzel's recurrence, which a debug build runs much faster than sines of vectors.
                let factor = 2 * cos(2 * .pi * hertz / rate)
                var (last, before) = (0.0, 0.0)
                for value in axis { (last, before) = (value + factor * last - before, last) }
                return total + last * last + before * before - factor * last * before
            }
        }
        tempo = stride(from: 1.2, to: 7, by: 0.25).map { (power(at: $0), $0) }.max { $0.0 < $1.0 }?.1 ?? 0
        self.gravity = gravity
        self.motion = motion
        self.rate = rate
    }

    /// Its strongest strokes, with this deviation in g, at 30 Hz or more, and with rest before and after.
    func changed(deviation: Double? = nil, tempo: Double? = nil, strokes: Double = 6) -> [MotionSample] {
        let count = min(motion.count, max(2, Int(strokes / self.tempo * rate)))
        let sums = motion.reduce(into: [0.0]) { $0.append($0[$0.count - 1] + $1.length * $1.length) }
        let first = (0...motion.count - count).max { sums[$0 + count] - sums[$0] < sums[$1 + count] - sums[$1] } ?? 0
        let scale = deviation.map { $0 / ((sums[first + count] - sums[first]) / Double(count)).squareRoot() } ?? 1
        let newRate = rate * (tempo ?? self.tempo) / self.tempo
        let moved = stride(from: 0, to: Double(count - 1), by: 1 / (30 / newRate).rounded(.up)).map { position in
            let (from, to) = (motion[first + Int(position)], motion[first + Int(position) + 1])
            let value = from + (to - from) * (position - position.rounded(.down))
            return MotionSample(time: 1 + position / newRate, acceleration: gravity + value * scale)
        }
        func rest(from start: Double) -> [MotionSample] {
            stride(from: start + 0.04, to: start + 1, by: 0.04).map { MotionSample(time: $0, acceleration: gravity) }
        }
        return rest(from: 0) + moved + rest(from: moved.last?.time ?? 1)
    }
}

/// What is said of motion that is no shake.
private struct Advice {
    let reason: NearMiss.Reason?
    /// Whichever is on show for the most samples, unprompted and while a partner shakes.
    let nudge: Nudge?
    let eagerNudge: Nudge?

    init?(for samples: [MotionSample]) {
        var detector = ShakeDetector()
        var finder = NearMissFinder()
        var shown: [Nudge: Int] = [:]
        var shownEagerly: [Nudge: Int] = [:]
        for sample in samples {
            guard detector.add(sample) == nil else { return nil }
            if let evaluation = detector.evaluation { finder.add(evaluation) }
            if let nudge = detector.nudge { shown[nudge, default: 0] += 1 }
            if let nudge = detector.eagerNudge { shownEagerly[nudge, default: 0] += 1 }
        }
        func longest(_ counts: [Nudge: Int]) -> Nudge? {
            counts.max { ($0.value, $0.key.rawValue) < ($1.value, $1.key.rawValue) }?.key
        }
        nudge = longest(shown)
        eagerNudge = longest(shownEagerly)
        reason = finder.nearest?.reason
    }
}

@Suite(.enabled(if: FileManager.default.fileExists(atPath: corpus.path), "needs the corpus"))
struct RealAdviceTests {
    private static let shakes: Result<[RealShake], any Error> = Result {
        try read(corpus) + read(corpus.appending(path: "people"))
    }

    private static func read(_ folder: URL) throws -> [RealShake] {
        let table = try String(contentsOf: folder.appending(path: "clips.tsv"), encoding: .utf8)
        let rows: [[Substring]] = table.split(separator: "\n").map { $0.split(separator: "\t") }
        return try rows.filter { $0[1] == "shake" }.map {
            RealShake(try RecordingReader(path: folder.appending(path: $0[0]).path).readAll())
        }
    }

    /// The shakes must be quick, so that each copy lacks only one thing.
    private func expect(_ reason: NearMiss.Reason, _ nudge: Nudge, of change: (RealShake) -> [MotionSample]) throws {
        let missed = try Self.shakes.get().filter { $0.tempo > 2.4 }.compactMap { Advice(for: change($0)) }
        let nudged = missed.compactMap(\.nudge)
        let rightReasons = missed.count { $0.reason == reason }
        let rightNudges = nudged.count { $0 == nudge }
        let rightEagerNudges = missed.count { $0.eagerNudge == nudge }
        print(
            "\(reason): \(rightReasons) of \(missed.count) misses. \(nudge): \(rightNudges) of \(nudged.count) nudges,",
            "and \(rightEagerNudges) misses while a partner shakes.")
        #expect(missed.count >= 50 && nudged.count >= 20)
        #expect(10 * rightReasons >= 9 * missed.count && 10 * rightEagerNudges >= 9 * missed.count)
        #expect(10 * rightNudges >= 9 * nudged.count)
    }

    @Test func weakened() throws {
        try expect(.tooWeak, .harder) { $0.changed(deviation: 0.4) }
    }

    @Test func slowed() throws {
        try expect(.tooSlow, .faster) { $0.changed(deviation: 0.9, tempo: 1.2) }
    }

    @Test func cutShort() throws {
        try expect(.tooBrief, .keepGoing) { $0.changed(deviation: 2, strokes: 1.25) }
    }

    @Test func noMissThatPeaksAtThreeGIsCalledWeak() throws {
        let hard = try Self.shakes.get().flatMap { [$0.changed(strokes: 0.6), $0.changed(tempo: 1, strokes: 3)] }
            .filter { $0.contains { $0.acceleration.length >= 3 } }.compactMap(Advice.init)
        #expect(hard.count >= 50)
        #expect(hard.count { $0.reason == .tooWeak } == 0)
    }
}
