import ShakeEvdev
import ShakeMotion
import Testing

private func device(
    _ name: String, vendor: UInt16 = 0, product: UInt16 = 0, codes: [UInt16] = [0, 1, 2],
    range: ClosedRange<Int32> = -512...512,
    resolution: Int32 = 0, keys: Set<UInt16> = []
) -> EvdevDescription {
    let axis = EvdevDescription.Axis(minimum: range.lowerBound, maximum: range.upperBound, resolution: resolution)
    return EvdevDescription(
        name: name, vendor: vendor, product: product, properties: resolution > 0 ? [6] : [],
        axes: Dictionary(uniqueKeysWithValues: codes.map { ($0, axis) }), keys: keys)
}

private let sensors: [(EvdevDescription, countsPerG: Double)] = [
    (device("Wireless Controller Motion Sensors", vendor: 0x54C, product: 0x9CC), 8192),
    (device("DualSense Wireless Controller Motion Sensors", vendor: 0x54C, product: 0xCE6), 8192),
    (device("Sony PLAYSTATION(R)3 Controller Motion Sensors", vendor: 0x54C, product: 0x268), 113),
    (device("Nintendo Switch Left Joy-Con IMU", vendor: 0x57E), 4096),
    (device("Pro Controller (IMU)", vendor: 0x57E), 4096),
    (device("Steam Deck Motion Sensors"), 16384),
    (device("Nintendo Wii Remote Accelerometer", codes: [3, 4, 5]), 100),
    (device("ST LIS3LV02DL Accelerometer", keys: [0x133, 0x134, 0x135]), 1000),
    (device("ADXL34x accelerometer", keys: [0x14A]), 256),
    (device("mma8450"), 1024), (device("bma150"), 256),
    (device("applesmc", codes: [0, 1]), 256), (device("hdaps", codes: [0, 1]), 256),
    (device("Steam Deck Motion Sensors", resolution: 77), 77), (device("Something new", resolution: 77), 77),
]

private let otherDevices: [(EvdevDescription, NotAMotionSensor)] = [
    (device("Wireless Controller", vendor: 0x54C, codes: [0, 1, 2, 3, 4, 5], keys: [0x130]), .gamepad),
    (device("TouchPad", codes: [0, 1], range: 0...4000, keys: [0x145, 0x14A]), .touchDevice),
    (device("Touchscreen", codes: [0, 1], range: 0...4000, keys: [0x14A]), .touchDevice),
    (device("Wacom Intuos Pad", vendor: 0x56A, resolution: 8), .tablet),
    (device("Keyboard", codes: [], keys: [30]), .noAxes),
    (device("Nintendo Wii Remote Motion Plus", codes: [3, 4, 5]), .unmarked),
    (device("Pedals", range: 0...255), .unmarked),
]

extension EvdevDecoder {
    fileprivate mutating func frame(at time: Double, _ values: [UInt16: Int32], stamp: UInt32? = nil) -> MotionSample? {
        for (code, value) in values { _ = decode(EvdevEvent(type: 3, code: code, value: value, time: time)) }
        if let stamp { _ = decode(EvdevEvent(type: 4, code: 5, value: Int32(bitPattern: stamp), time: time)) }
        return decode(EvdevEvent(type: 0, code: 0, value: 0, time: time))
    }
}

@Suite struct EvdevTests {
    @Test(arguments: sensors)
    func takesTheScaleFromTheResolutionElseTheTable(description: EvdevDescription, countsPerG: Double) throws {
        let sensor = try EvdevSensor(description)
        var decoder = EvdevDecoder(sensor)
        let sample = decoder.frame(at: 1, [sensor.accelerationAxes[1]: Int32(-2 * countsPerG)])
        #expect(sample?.time == 1 && sample?.acceleration == [0, -2, 0])
    }

    @Test(arguments: [(0, FaceAxis.y), (1, .y), (3, .z), (5, .y)])
    func samplesNameTheAxisOutOfTheFace(row: Int, axis: FaceAxis) throws {
        var decoder = EvdevDecoder(try EvdevSensor(sensors[row].0))
        #expect(decoder.frame(at: 1, [0: 1])?.faceAxis == axis)
    }

    @Test func theADXL34xReadsLessThanItsDriverDeclares() throws {
        #expect(try EvdevSensor(device("ADXL34x accelerometer", range: -4096...4096)).range == 2)
    }

    @Test(arguments: otherDevices)
    func refusesOtherDevices(description: EvdevDescription, reason: NotAMotionSensor) {
        #expect(throws: reason) { try EvdevSensor(description) }
        #expect(((try? EvdevSensor(description, chosenByUser: true)) != nil) == (reason == .unmarked))
    }

    @Test func holdsAxesReadsTheGyroscopeAndSkipsADroppedFrame() throws {
        var description = device("Pad", codes: [0, 1, 2, 3, 4, 5], resolution: 100)
        description.axes[2]?.value = 100
        var decoder = EvdevDecoder(try EvdevSensor(description))
        let first = decoder.frame(at: 0, [0: 50, 5: 18000])
        #expect(first?.acceleration == [0.5, 0, 1])
        #expect((try #require(first?.rotationRate) - [0, 0, .pi]).length < 1e-9)
        _ = decoder.decode(EvdevEvent(type: 0, code: 3, value: 0, time: 1))
        #expect(decoder.frame(at: 1, [1: 200]) == nil)
        #expect(decoder.frame(at: 1.01, [:])?.acceleration == [0.5, 2, 1])
    }

    @Test func measuresGravityOnceTheDeviceLiesStill() throws {
        var decoder = EvdevDecoder(try EvdevSensor(device("Unknown chip")))
        for step in 0..<50 { _ = decoder.frame(at: Double(step) / 50, [2: step % 2 == 0 ? 400 : -300]) }
        #expect(decoder.countsPerG == 256)
        _ = decoder.frame(at: 1, [0: 30, 2: 40])
        #expect(decoder.frame(at: 2, [0: 100, 2: 0])?.acceleration == [2, 0, 0])
    }

    /// Three frames arrive together every 15 ms, from a clock that runs 1% slow, wraps, and is then reset.
    @Test func spacesFramesByTheSensorsClockWithoutDrifting() throws {
        var decoder = EvdevDecoder(try EvdevSensor(device("Pad", resolution: 100)))
        var (stamp, previous) = (UInt32.max - 1_000_000, 99.995)
        for frame in 0..<6000 {
            stamp = frame == 3000 ? 0 : stamp &+ 4950
            let arrival = 100 + Double(frame / 3) * 0.015
            let sample = decoder.frame(at: arrival, [:], stamp: stamp)
            let time = try #require(sample).time
            #expect(abs(time - arrival) < 0.02 && time > previous)
            if frame != 3000 { #expect(abs(time - previous - 0.005) < 0.0005) }
            previous = time
        }
    }
}
