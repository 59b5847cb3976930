import Glibc
import ShakeMotion
import ShakeRecordings
import ShakeSystem
import ShakeTestSupport
import Testing

/// A board that prints 50 lines a second, rests, and is shaken from 5 s to 7 s. The receiver's clock is 100 s ahead.
private struct Board {
    var reader: LiveReader
    var samples: [MotionSample] = []
    var notices: [String] = []

    init(options: RecordingOptions = .init()) {
        reader = LiveReader(options: options)
    }

    mutating func send(_ text: String, at time: Double) {
        let new = reader.read(text.utf8, at: 100 + time)
        #expect(new.allSatisfy { $0.time <= 100.001 + time }, "no sample is from the future")
        samples += new
        notices += reader.takeNotices()
    }

    /// Lines are handed over `burst` at a time, in two pieces that part in the middle of a line.
    mutating func play(_ lines: Range<Int> = 0..<450, burst: Int = 1, _ line: (Int, SIMD3<Double>) -> String) {
        var chance = SeededGenerator(seed: 1)
        var pending = ""
        for index in lines {
            let time = Double(index) / 50
            pending += line(index * 20, [(5..<7).contains(time) ? 2.5 * sin(8 * .pi * time) : 0, 0, 1]) + "\r\n"
            guard (index + 1) % burst == 0 else { continue }
            let delay = Double.random(in: 0...0.008, using: &chance)
            send(String(pending.prefix(pending.count / 2)), at: time + delay)
            send(String(pending.dropFirst(pending.count / 2)), at: time + delay + 0.002)
            pending = ""
        }
    }

    func expectTheShake(sourceLocation: SourceLocation = #_sourceLocation) {
        let starts = ShakeDetector.shakes(in: samples).map(\.start)
        #expect(starts.count == 1 && abs(starts[0] - 105) < 0.2, sourceLocation: sourceLocation)
        #expect(abs((samples.last?.acceleration.z ?? 0) - 1) < 0.01, sourceLocation: sourceLocation)
        #expect(zip(samples, samples.dropFirst()).allSatisfy { $0.time < $1.time }, sourceLocation: sourceLocation)
    }
}

private func bare(_ milliseconds: Int, _ reading: SIMD3<Double>) -> String { "\(reading.x.fixed(3)),0.000,1.000" }

private let styles: [String: @Sendable (Int, SIMD3<Double>) -> String] = [
    "bare": { bare($0, $1) },
    "with a time": { "\($0),\($1.x.fixed(3)),0,1" },
    "with a count": { "\($0 / 20)\t\($1.x.fixed(3))\t0\t1" },
    "a tuple in mg": { "(\(Int($1.x * 1000)), 0, 1000)" },
    "raw counts": { "Accel: \(Int($1.x * 8192)) 0 8192" },
    "labelled": { "X: \(($1.x * 9.80665).fixed(2)) \tY: 0.00 \tZ: 9.81 m/s^2" },
    "JSON": { #"{"t": \#(Double($0) / 1000), "x": \#($1.x), "y": 0, "z": 1}"# },
    "units run on": { "X:\($1.x.fixed(2))g Y:0.00g Z:1.00g" },
    "in colour": { "\u{1B}[0;32mimu: x=\($1.x.fixed(2)) y=0 z=1\u{1B}[0m" },
    "an axis a line": { "x:\(Int($1.x * 1000))   \r\ny:0   \r\nz:1000   " },
    "beside a gyroscope": { "Rotation X: 4, Y: 0, Z: 9 rad/s\nAcceleration X: \($1.x.fixed(2)), Y: 0, Z: 1 g" },
    "beside a compass": { "Mag: 40 12 -9\nAccel: \($1.x.fixed(2)) 0 1" },
    "a dictionary": { "{'x': \($1.x), 'y': 0.0, 'z': 1.0}" },
]

@Suite struct LiveReaderTests {
    @Test(arguments: styles.keys.sorted()) func readsWhatBoardsPrintAfterABanner(style: String) {
        var board = Board()
        board.send("97,0.00,1.00\nets Jun  8 2016 00:22:57\n\u{FFFD}\u{0}\nFirmware 1, 2, 3\n", at: -0.5)
        board.play(burst: 1, styles[style, default: { _, _ in "" }])
        board.expectTheShake()
        #expect(board.samples.allSatisfy { $0.acceleration.length < 3 })
    }

    @Test func aHeaderNamesTheColumnsAndTheUnit() {
        var board = Board()
        board.send("temperature;z (mg);y (mg);x (mg)\n", at: 0)
        board.play { "21,5;1000;0;\(Int($1.x * 1000))" }
        board.expectTheShake()
        #expect(board.samples.count == 450 && board.notices == [])
    }

    @Test(arguments: ["bare", "with a time"], [1, 5, 12, 25]) func burstsKeepTheTempo(style: String, burst: Int) throws
    {
        var board = Board()
        board.play(burst: burst, styles[style, default: { _, _ in "" }])
        board.expectTheShake()
        // Each stroke's true length is 0.25 s.
        let times = board.samples.map(\.time).filter { $0 > 104 }
        let stretch = zip(times, times.dropFirst(12)).map { abs(($1 - $0) / 0.24 - 1) }.max()
        #expect(try #require(stretch) < 0.1)
    }

    @Test func damagedLinesARestartAndAPauseDoNoHarm() {
        var board = Board()
        board.play(0..<100) { "\($0 + 900_000),\($1.x.fixed(3)),0,1" }
        board.send(String(repeating: "9", count: 10_000) + "\n" + String(repeating: "boot: 0x13\n", count: 20), at: 2)
        board.play(200..<450) { $0 % 500 == 0 ? "0.1,0" : "\($0),\($1.x.fixed(3)),0,1" }
        board.expectTheShake()
    }

    @Test func optionsSayWhatTheLinesDoNot() {
        var board = Board(options: .init(counts: Counts(perG: 102, zero: 512), columns: ["3", "4", "5"]))
        board.play { "7,7,\(Int($1.x * 102) + 512),512,614" }
        board.expectTheShake()
    }

    @Test(arguments: [
        ("512,512,614", "--counts"), ("0.01,0.02,0.01", "--unit"), ("1,2,3,4,5", "--columns"), ("~\u{7F}x~", "--baud"),
    ])
    func whatCannotBeReadIsExplainedOnce(line: String, advice: String) {
        var board = Board()
        board.play { _, _ in line }
        #expect(board.samples == [])
        #expect(board.notices.count == 1 && board.notices[0].contains(advice))
    }

    @Test func linesThatComeSecondsLateAreRemarkedOn() {
        var board = Board()
        board.play(0..<1600, burst: 400, bare)
        #expect(board.notices.contains { $0.contains("flush") })
    }

    @Test(arguments: UInt64(0)..<10) func noiseGivesOnlySoundSamples(seed: UInt64) {
        var chance = SeededGenerator(seed: seed)
        let pieces = ["0,0,1\n", "0,0,1\n", "5,0,0,1\n", "1e308,", "-", "\n", "x:", "nan,", "t,x,y,z\n", "9", "\""]
        var board = Board(options: .init(unit: .g))
        for step in 0..<500 {
            board.send(pieces.randomElement(using: &chance) ?? "", at: Double(step / 3) * 0.1)
        }
        #expect(!board.samples.isEmpty && board.samples.allSatisfy { ($0.time + $0.acceleration.sum()).isFinite })
    }
}
