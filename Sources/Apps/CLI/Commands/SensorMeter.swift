import ShakeMotion
import ShakeProfiles
import ShakeSensors
import ShakeSystem

/// A sensor's latest reading, a bar of its strength, and whether it is being shaken.
struct SensorMeter {
    /// The bar is full at this many g.
    private static let fullBar = 4.0
    private static let barWidth = 12

    private var detector: ShakeDetector
    private var peak = 0.0
    private(set) var latest: MotionSample?
    private(set) var shakes = 0

    var isShaking: Bool { detector.isShaking }

    init(sensitivity: Sensitivity) {
        detector = ShakeDetector(sensitivity: sensitivity)
    }

    mutating func handle(_ event: MotionEvent) {
        switch event {
        case .samples(let samples):
            for sample in samples {
                peak = max(peak, sample.acceleration.length)
                if case .began = detector.add(sample) { shakes += 1 }
            }
            latest = samples.last
        case .silent:
            _ = detector.finish()
        case .detached:
            _ = detector.finish()
            latest = nil
        case .attached, .notice, .hint, .finished:
            break
        }
    }

    /// The bar shows the strongest sample since the last line.
    mutating func line(showsRotation: Bool) -> String {
        guard let latest else { return "no reading" }
        let filled = Int(
            (min(max(peak, latest.acceleration.length) / Self.fullBar, 1) * Double(Self.barWidth)).rounded())
        peak = 0
        let bar = String(repeating: "█", count: filled) + String(repeating: "·", count: Self.barWidth - filled)
        let rotation = latest.rotationRate.flatMap {
            showsRotation ? " " + Self.cells($0, decimals: 1) + " rad/s" : nil
        }
        return bar + verdict + Self.cells(latest.acceleration, decimals: 2) + " g"
            + (rotation ?? "")
    }

    /// All of one width, so that the numbers after it stay put.
    private var verdict: String {
        switch detector.nudge {
        case .harder: " harder"
        case .keepGoing: " longer"
        case .faster: " faster"
        case nil: isShaking ? " SHAKE " : "       "
        }
    }

    private static func cells(_ vector: SIMD3<Double>, decimals: Int) -> String {
        [vector.x, vector.y, vector.z].map { $0.fixed(decimals) }
            .map { String(repeating: " ", count: max(6 - $0.count, 1)) + $0 }.joined()
    }
}

/// Lines at the foot of a terminal that are drawn over and over.
struct LiveLines {
    /// Seconds between drawings.
    static let interval = 0.1

    let console: Console
    private var height = 0

    init(on console: Console) {
        self.console = console
    }

    mutating func show(_ lines: [String]) throws(SystemError) {
        // A line that wrapped could not be taken back.
        let width = (console.columns ?? 80) - 1
        let erase = height == 0 ? "" : "\r\u{1B}[\(height)A\u{1B}[J"
        height = lines.count
        try console.write(Array((erase + lines.map { $0.truncated(toWidth: width) + "\n" }.joined()).utf8))
    }

    /// Prints a lasting line above them, on standard error.
    mutating func note(_ text: String) throws(SystemError) {
        try show([])
        Console.note(text)
    }
}
