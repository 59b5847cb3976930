import ShakeMotion
import ShakeRecordings
import Testing

private let header = "time (s),x (g),y (g),z (g)\n"

/// Each holds (1, 0, -2) g twice, 20 ms apart, the way that an app writes it.
private let exports: [String] = [
    """
    "Time (s)"\t"Acceleration x (m/s^2)"\t"Acceleration y (m/s^2)"\t"Acceleration z (m/s^2)"
    1,0E-2\t9,80665E0\t0,0E0\t-1,96133E1
    3,0E-2\t9,80665E0\t0,0E0\t-1,96133E1
    """,
    """
    Zeit (s);Beschleunigung x (m/s²);Beschleunigung y (m/s²);Beschleunigung z (m/s²)
    0;9,80665;0;−19,6133
    0,02;9,80665;0;−19,6133
    """,
    """
    time,seconds_elapsed,z,y,x
    1700000000000000000,0.1,-19.6133,0,9.80665
    1700000000020000000,0.12,-19.6133,0,9.80665
    """,
    "time,seconds_elapsed,z,y,x\n1.7E+18,0.1,-19.6133,0,9.80665\n1.7E+18,0.12,-19.6133,0,9.80665\n",
    "\ntime,ax,ay,az,gFx,gFy,gFz,\n23:59:59:990,5,5,5,1,0,-2,\n00:00:00:010,5,5,5,1,0,-2,\n",
    "# Target Sample Rate: 50 Hz\ntime,ax,ay,az,atotal\n0,9.80665,0,-19.6133,22\n0.02,9.80665,0,-19.6133,22\n",
    """
    loggingTime(txt),accelerometerAccelerationX(G),accelerometerAccelerationY(G),accelerometerAccelerationZ(G)
    2026-02-28 23:59:59.990 +0900,1,0,-2
    2026-03-01 00:00:00.010 +0900,1,0,-2
    """,
    """
    epoc (ms),timestamp (-0700),elapsed (s),x-axis (g),y-axis (g),z-axis (g)
    1500000000000,2017-07-14T02.40.00.000,0,1,0,-2
    1500000000020,2017-07-14T02.40.00.020,0.02,1,0,-2
    """,
    """
    timestamp,gravity.x,gravity.y,gravity.z,userAcceleration.x,userAcceleration.y,userAcceleration.z
    5,0,0,-1,1,0,-1
    5.02,0,0,-1,1,0,-1
    """,
    "# time_ms acc_x_mg acc_y_mg acc_z_mg\n  0  1000 0 -2000\n 20  1000 0 -2000\n",
    "t,x,y,z\nms,g,g,g\n0,1,0,-2\n20,1,0,-2\n",
    """
    # A comment
    {"t_s": 0, "x (g)": 1, "y (g)": 0, "z (g)": -2}
    {"z (g)": "-2", "y (g)": 0, "x (g)": 1e0, "t_s": 0.02}
    """,
    """
    {"device": {"id": 1}, "samples": [{"t": 0, "gF": [1, 0, -2]}, {"t": 0.02, "gF": {"x": 1, "y": 0, "z": -2}}]}
    """,
    """
    {"payload": [{"name": "accelerometer", "time": 1700000000000000000,
    "values": {"x": 9.80665, "y": 0, "z": -19.6133}},
    {"name": "light", "values": {"lux": 3}}]}
    {"payload": [{"name": "Accelerometer", "time": 1700000000020000000,
    "values": {"x": 9.80665, "y": 0, "z": -19.6133}}]}
    """,
]

@Suite struct TableTests {
    @Test(arguments: exports)
    func readsEachAppWithNoOptionsAndNoWarning(text: String) throws {
        let reading = try Reading(text)
        #expect(isClose(reading.samples, [0, 0.02].map { MotionSample(time: $0, acceleration: [1, 0, -2]) }))
        #expect(reading.warnings == [])
    }

    @Test func datesGiveUnixTime() throws {
        #expect(try Reading(header + "2024-02-29T01:00:00.5+01:00,0,0,1\n").startTime == 1_709_164_800.5)
    }

    @Test func mixedJSONPrefersTotalAccelerationAndJoinsTheGyroscope() throws {
        let records = [("Accelerometer", 1.0), ("Gyroscope", 2), ("TotalAcceleration", 9.80665)].flatMap { name, z in
            [(-5000.0, 0), (0.1, z), (0.2, z)].map {
                #"{"sensor":"\#(name)","seconds_elapsed":"\#($0)","z":"\#($1)","y":"0","x":"0"}"#
            }
        }
        let expected = [0, 0.1].map { MotionSample(time: $0, acceleration: [0, 0, 1], rotationRate: [0, 0, 2]) }
        #expect(try isClose(Reading("[\(records.joined(separator: ","))]").samples, expected))
    }

    @Test(arguments: [("g", 1.0), ("m/s2", 9.80665), ("mg", 1000)])
    func gravityShowsAnUnnamedUnitAndItSaysSo(unit: String, scale: Double) throws {
        let rows = (0..<100).map { "\($0 * 20),0,\(Double($0 % 2) * 0.01 * scale),\(scale)\n" }
        let reading = try Reading("time,x,y,z\n" + rows.joined())
        #expect(isClose(reading.samples.last?.acceleration, [0, 0.01, 1]))
        #expect(reading.times.last == 1.98)
        #expect(reading.warnings.contains { $0.contains("to be \(unit).") })
        #expect(reading.warnings.contains { $0.contains("milliseconds") })
    }

    @Test func asksForWhatCannotBeKnown() throws {
        let rows = (0..<100).map { (row: Int) in "\(Double(row) / 50),\(row % 2 == 0 ? -1 : 1),0,0\n" }
        let withoutGravity = "time,x,y,z\n" + rows.joined()
        #expect(problem(withoutGravity) == .needsUnit)
        #expect(problem("time,x,y,z\n" + (0..<100).map { "\(Double($0) / 50),0,0,0\n" }.joined()) == .allZeros)
        #expect(try Reading(withoutGravity, options: .init(unit: .milliG)).samples[1].acceleration.x == 0.001)
        #expect(problem("x (g),y (g),z (g)\n0,0,1\n") == .needsRate)
        #expect(problem("t,x (g),y (g),z (g)\n0,0,0,1\n1,0,0,1\n2,0,0,1\n") == .needsRate)
        #expect(try Reading("x (g),y (g),z (g)\n0,0,1\n0,0,1\n", options: .init(rate: 50)).times == [0, 0.02])
        #expect(problem("0,0,0,1\n0.02,0,0,1\n") == .noHeader)
        #expect(problem("time (ms);x (g);y (g);z (g)\n980;0;0;1\n990;0;0;1\n1.000;0;0;1\n") == .thousandsMarks)
        #expect(problem("time (s);x (mg);y (mg);z (mg)\n0;25;0;990\n0,1;31;0;1.004\n") == .thousandsMarks)
    }

    @Test(arguments: [("when,a,b,c\n", ["WHEN", "c", "b", "a"]), ("Title\n", ["1", "4", "3", "2"])])
    func columnsCanBeChosen(firstLine: String, columns: [String]) throws {
        let reading = try Reading(firstLine + "0,1,2,3\n0.25,1,2,3\n", options: .init(unit: .g, columns: columns))
        #expect(reading.samples.last == MotionSample(time: 0.25, acceleration: [3, 2, 1]))
    }

    @Test func refusesOtherSensors() {
        let text = "time,seconds_elapsed,z,y,x\n1700000000000000000,0.1,1,2,3\n"
        #expect(problem(text, name: "walk/Gyroscope.csv") == .otherSensor("gyroscope"))
        for unit in ["rad/s", "µT"] {
            let names = ["Time (s)"] + ["X", "Y", "Z"].map { "\($0) (\(unit))" }
            #expect(problem(names.joined(separator: ",") + "\n0,1,2,3\n") == .noAcceleration(columns: names))
        }
    }

    @Test(arguments: [
        ("0.1,0,abc,1", "line 3, column 3 (y (g)): \"abc\" is not a number."),
        ("0.1,0,,1", "line 3, column 3 (y (g)): a number is missing."),
        ("0.1,0,1", "line 3, column 4 (z (g)): a number is missing."),
        ("0.1,NaN,0,1", "line 3, column 2 (x (g)): \"NaN\" is not a number."),
        ("0.1,1e300,0,1", "line 3, column 2 (x (g)): \"1e300\" is not a possible reading."),
        ("#DIV/0!,0,0,1", "line 3, column 1 (time (s)): \"#DIV/0!\" is not a time."),
        ("0.1,\u{1B}[2J,0,1", "\"?[2J\" is not a number."),
        ("0,1,0,5,0,2,1,0", "line 3 has 8 cells where 4 are expected."),
    ])
    func namesABadCell(row: String, message: String) {
        #expect(problem(header + "0,0,0,1\n\(row)\n0.2,0,0,1\n")?.description.contains(message) == true)
    }

    @Test(arguments: ["0.2", "0.2,1E0,1E0,", "0.2,1E0,1E0,-", "0.2,1E0,1E0,9.6", "0.2,1E0,1E0,9.6E", "0.2,1E0\n\n"])
    func leavesOutACutOffLastLine(end: String) throws {
        let reading = try Reading(header + "0,0E0,0E0,1E0\n0.1,0E0,0E0,1E0\n" + end)
        #expect(reading.times == [0, 0.1])
        #expect(reading.warnings == ["The end (line 4) is incomplete and was left out."])
    }

    @Test(arguments: [
        "-1.25", "-125e-2", "-.125E1", "-1.2499999999999999", "-1.24999999999999999", "-1.2500000000000000000000001",
        "-0000000000000000000001.25", "-125000000000000000000000e-23", "-0.000000000000000000000125e22",
    ])
    func aNumberIsTheSameAmidAFileAndAtItsEnd(cell: String) throws {
        let samples = try Reading(header + (0..<8).map { "0.\($0),\(cell),0,1\n" }.joined()).samples
        #expect(samples.count == 8 && samples.allSatisfy { abs($0.acceleration.x + 1.25) < 1e-12 })
    }

    @Test func timesAlwaysRise() throws {
        func times(_ written: [Double]) throws -> [Double] {
            let rows = written.enumerated().map { "\($1),\($0),0,1\n" }
            return try Reading(header + rows.joined()).times.map { ($0 * 1000).rounded() }
        }
        #expect(try times([1, 1, 1.1, 1.1, 1.2, 1.2]) == [0, 50, 100, 150, 200, 250])
        #expect(try times([5, 5.02, 5.04, 0, 0.02]) == [0, 20, 40, 60, 80])
        #expect(problem(header + (0..<20).map { "\(20 - $0),0,0,1\n" }.joined()) == .timeRunsBackwards)
        #expect(problem(header + (0..<20).map { "7,\($0),0,1\n" }.joined()) == .timeStandsStill)
        #expect(problem(header + "0,0,0,1\n1e15,0,0,1\n") == .tooLong)
    }

    @Test func refusesWhatIsPastTheLimits() {
        let long = String(repeating: "1", count: RecordingLimits.longestLine + 1)
        #expect(problem(header + long) == .lineTooLong(line: 2))
        #expect(problem("{\"x\": \"\(long)\"}") == .lineTooLong(line: 1))
        #expect(problem(String(repeating: "[", count: RecordingLimits.deepestJSON + 1)) == .tooDeep(line: 1))
        #expect(problem("{\"t\": 0,\n\"x\" 1}") == .badJSON(line: 2, expected: "a colon"))
        #expect(problem("# shakematch recording 2\n" + header + "0,0,0,1\n") == .newerFormat)
        #expect(problem(String(repeating: "# note\n", count: 300) + header + "0,0,0,1\n") == .preambleTooLong)
        #expect(problem("[0, 0, 0, 1]\n[0.02, 0, 0, 1]\n") == .nothingInJSON)
        #expect(problem("") == .empty)
        #expect(problem(header) == .noSamples)
    }
}
