import Glibc
import ShakeMotion
import ShakeRecordings
import ShakeSystem
import Testing

/// A second at rest and two of shaking, at 50 Hz.
private let motion = (0..<150).map { (index: Int) in
    let time = Double(index) / 50
    return MotionSample(time: time, acceleration: [time < 1 ? 0 : 2.5 * sin(8 * .pi * time), 0, 1])
}

private func rows(_ line: (_ milliseconds: Int, _ reading: SIMD3<Double>) -> String) -> String {
    motion.enumerated().map { line($0 * 20, $1.acceleration) + "\n" }.joined()
}

private func cells(_ reading: SIMD3<Double>, decimals: Int = 3) -> String {
    [reading.x, reading.y, reading.z].map { $0.fixed(decimals) }.joined(separator: ", ")
}

private func counts(perG: Double, zero: Double = 0) -> String {
    "Timestamp (ms), X, Y, Z\n" + rows { "\($0), " + cells($1 * perG + zero, decimals: 0) }
}

private func stamp(_ milliseconds: Int) -> String {
    "14:02:" + (10 + Double(milliseconds) / 1000).fixed(3) + " -> "
}

private func expectTheMotion(in reading: Reading, sourceLocation: SourceLocation = #_sourceLocation) {
    let isSame = zip(reading.samples, motion).allSatisfy {
        abs($0.time - $1.time) < 1e-5 && ($0.acceleration - $1.acceleration).length < 0.01
    }
    #expect(isSame && reading.samples.count == motion.count, sourceLocation: sourceLocation)
}

/// These lines as a monitor stamps them before the first reading, and then the readings.
private func monitorLog(after lines: String..., readings: (_ milliseconds: Int, _ reading: SIMD3<Double>) -> String)
    -> String
{
    lines.map { stamp(0) + $0 + "\n" }.joined() + rows(readings)
}

private let monitorLogs: [String] = [
    monitorLog(after: "Adafruit LIS3DH test, range 4 G", "ax,ay,az") { stamp($0) + cells($1) },
    monitorLog(after: "02, 0.00, 1.00") { stamp($0) + cells($1) },
    monitorLog(after: "Ready", "Offsets: 3, 1, 2") { stamp($0) + cells($1) },
    monitorLog(after: "ms,x,y,z") { "\(stamp($0 / 100 * 100))\($0),\(cells($1))" },
    rows { "\(stamp($0))Gyro X: 4, Y: 0, Z: 9\n\(stamp($0))Accel X: \($1.x.fixed(3)), Y: 0, Z: 1" },
    "00\r\n" + rows { "\(stamp($0))X: \(($1.x * 9.80665).fixed(2)) \tY: 0.00 \tZ: 9.81 m/s^2 \r" },
    "Ready\n" + rows { "millis:\($0),x:\($1.x.fixed(3)),y:0,z:1" },
    "Ready\n" + rows { "\(stamp($0))x:\($1.x.fixed(3))\n\(stamp($0))y:0\n\(stamp($0))z:1" },
]

@Suite struct LoggersTables {
    private let header = "time (ms),x (g),y (g),z (g)\n"

    @Test func rowsMayGrowAtTheirEnd() throws {
        let text = rows { "\($0), \(cells($1))" + ($0 % 60 == 20 ? ", 4, 0.010, 0.020, 0.005" : "") }
        expectTheMotion(in: try Reading(header + text))
        expectTheMotion(in: try Reading(text, options: .init(columns: ["1", "2", "3", "4"])))
    }

    @Test(arguments: ["#", "//", "%", ";", ";;", "!", "*", "'", "@", "--"])
    func aCommentMayHaveAnyUsualMark(mark: String) throws {
        let text = rows { ($0 == 500 ? mark + " paused at 1, 2, 3\n" : "") + "\($0),\(cells($1))" }
        let title = mark + "Version, 7, 50, 2020, SN:0\n"
        for names in [header, mark + header, mark + "Headers, " + header, mark + " Fields: " + header] {
            expectTheMotion(in: try Reading(title + names + text))
        }
    }

    @Test(arguments: ["# ", ";Headers, "]) func columnsMayBeAddedOrMovedUnderAHeaderInAComment(mark: String) throws {
        let text = rows { "\($1.z.fixed(3)),ok,\($1.y.fixed(3)),\($0),\($1.x.fixed(3))" }
        expectTheMotion(in: try Reading(mark + "z (g),remarks,y (g),time (ms),x (g)\n" + text))
    }

    @Test func aSemicolonMayAlsoFollowAnEmptyFirstCell() throws {
        expectTheMotion(in: try Reading(";time (ms);x (g);y (g);z (g)\n" + rows { ";\($0);\($1.x.fixed(3));0;1" }))
    }

    @Test(arguments: [
        ("sensor", "Accelerometer", "Gyroscope"), ("type", "ACC", "MAG"), ("Sensor Type", "acc", "light"),
    ])
    func ofMixedSensorsOnlyTheAccelerometerIsRead(title: String, wanted: String, other: String) throws {
        let mixed = rows { "\(other),\($0),40,50,60,70,80,90\n\(other),\($0),3\n\(wanted),\($0),\(cells($1))" }
        expectTheMotion(in: try Reading("\(title),\(header)\(other),0,1,2,3\n" + mixed))
    }

    @Test func sensorsMayFollowOneAnother() throws {
        let gyroscope = String(repeating: rows { time, _ in "gyro,\(time),40,50,60" }, count: 5)
        expectTheMotion(in: try Reading("sensor," + header + gyroscope + rows { "acc,\($0),\(cells($1))" }))
        #expect(problem("sensor," + header + gyroscope) == .noAccelerometerRows(column: "sensor", sensors: ["gyro"]))
    }

    @Test func sensorsThatAreOnlyNumberedAreAskedAbout() throws {
        let text = "sensor," + header + rows { "1,\($0),\(cells($1))\n4,\($0),0,0,0" }
        #expect(problem(text) == .noAccelerometerRows(column: "sensor", sensors: ["1", "4"]))
        expectTheMotion(in: try Reading("sensor," + header + rows { "mpu6050,\($0),\(cells($1))" }))
    }

    @Test func otherColumnsOfWordsOrReadingsHideNoRows() throws {
        let text = rows { "\($0 < 900 ? "accelerating" : "braking"),\($0),\($0),\(cells($1))" }
        expectTheMotion(in: try Reading("type,sensor," + header + text))
    }
}

@Suite struct RawCounts {
    @Test(arguments: [113.0, 256, 1365, 4096, 8192, 16384]) func gravityShowsTheirScale(perG: Double) throws {
        let reading = try Reading(counts(perG: perG))
        // 113 is within a chip's error of 128.
        if perG != 113 { expectTheMotion(in: reading) }
        #expect(reading.warnings.contains { $0.contains("raw counts, \(perG == 113 ? 128 : Int(perG)) to the g") })
    }

    @Test(arguments: [(102.0, 512.0), (68, 337), (410, 2048), (6554, 32768)])
    func aroundAnOffsetAreAskedAbout(perG: Double, zero: Double) throws {
        let text = counts(perG: perG, zero: zero)
        #expect(problem(text)?.description.contains("--counts") == true)
        expectTheMotion(in: try Reading(text, options: .init(counts: Counts(perG: perG, zero: zero))))
    }

    @Test func withoutTheirSignsAreRefused() {
        let text = "t (ms),x,y,z\n" + rows { "\($0),\(UInt16(bitPattern: Int16($1.x * 8192))),65530,8192" }
        #expect(problem(text) == .unsignedCounts)
    }

    @Test func aTiltedSensorInMilliGIsNotTakenForThem() throws {
        let text = "t (ms),x,y,z\n" + rows { "\($0)," + cells(SIMD3($1.x * 1000 + 577, 577, 577), decimals: 0) }
        #expect(try Reading(text).warnings.contains { $0.contains("to be mg") })
    }

    @Test func aMissingAxisHasNoOffset() throws {
        let reading = try Reading("t (s),x,y\n0,614,512\n", options: .init(counts: Counts(perG: 102, zero: 512)))
        #expect(isClose(reading.samples.first?.acceleration, [1, 0, 0]))
    }

    @Test func theGyroscopeBesideThemIsNotReadAsDegrees() throws {
        let text = "ms,AcX,AcY,AcZ,GyX,GyY,GyZ\n" + rows { "\($0)," + cells($1 * 4096, decimals: 0) + ",0,0,9000" }
        #expect(try Reading(text).samples.allSatisfy { $0.rotationRate == nil })
    }
}

@Suite struct MakersFiles {
    @Test(arguments: [
        ("WallTimeMs,EventTimestampNano", 1_000_000), ("Processing Timestamp (ms),Arduino Timestamp (ms)", 1),
        ("CurrentTimeMillis,sensor_time_in_micros", 1000), ("Status,SensorTimestamp", 1),
    ])
    func theSensorsOwnClockIsPreferred(names: String, perMillisecond: Int) throws {
        let text = names + ",X,Y,Z\n" + rows { "\($0 / 100 * 100),\($0 * perMillisecond)," + cells($1) }
        expectTheMotion(in: try Reading(text))
    }

    private func edgeImpulse(units: String, interval: String = "20", values: String) -> String {
        let sensors = ["accX", "accY", "accZ"].map { #"{"name": "\#($0)", "units": "\#(units)"}"# }
        return """
            {"protected": {"ver": "v1", "alg": "none"}, "signature": "00", "payload": {"device_type": "BOARD",
            "interval_ms": \(interval), "sensors": [\(sensors.joined(separator: ","))], "values": [\(values)]}}
            """
    }

    @Test(arguments: [("m/s2", 9.80665), ("g", 1), ("N/A", 9.80665)])
    func edgeImpulseIsRead(units: String, scale: Double) throws {
        let values = motion.map { "[\(cells($0.acceleration * scale))]" }.joined(separator: ",\n")
        expectTheMotion(in: try Reading(edgeImpulse(units: units, values: values)))
    }

    @Test func damagedEdgeImpulseIsRefused() {
        #expect(problem(edgeImpulse(units: "g", values: "[0,0,1],[0,1]"))?.description.contains("row 2") == true)
        #expect(problem(edgeImpulse(units: "g", values: "")) == .noSamples)
        for text in [edgeImpulse(units: "g", interval: "0", values: "[0,0,1]"), edgeImpulse(units: "g", values: "[")] {
            #expect(problem(text)?.description.contains("Edge Impulse") == true)
        }
    }

    @Test(arguments: monitorLogs)
    func aSerialMonitorsLogIsRead(text: String) throws {
        expectTheMotion(in: try Reading(text))
    }

    @Test func aRestartInTheMiddleOfALogIsPassedOver() throws {
        let banner = stamp(500) + "0.1\n" + stamp(500) + "rst:0x1 (POWERON_RESET)\n" + stamp(500) + "x,y,z\n"
        let reading = try Reading("x,y,z\n" + rows { ($0 == 500 ? banner : "") + stamp($0) + cells($1) })
        expectTheMotion(in: reading)
        #expect(reading.warnings.contains("Lines with no whole reading are left out; the first is line 27."))
    }

    @Test(arguments: [("DualSense", FaceAxis.y), ("Joy-Con or Pro Controller", .z)])
    func aRecordingOfAControllerKeepsItsFaceAxis(model: String, axis: FaceAxis) throws {
        let columns = "time (s),x (g),y (g),z (g),gyro x (rad/s),gyro y (rad/s),gyro z (rad/s)"
        let reading = try Reading("# shakematch recording 1\n# model: \(model)\n\(columns)\n0,0,1,0,0,0,0\n")
        #expect(reading.samples.first?.faceAxis == axis)
    }
}
