import ShakeMotion
import ShakeSensors
import ShakeSystem
import Testing

struct SensorSurveyTests {
    @Test func listsAccelerometersAloneAndChoosesTheBest() throws {
        let fake = try FakeDeviceTree()
        try fake.addIIO(as: "iio:device0", on: "a/light", ["name": "als", "in_illuminance_raw": "3"])
        try fake.addIIO(as: "iio:device1", on: "b/flat", FakeDeviceTree.polled.filter { $0.key != "in_accel_z_raw" })
        try fake.addIIO(as: "iio:device2", on: "c/lid", FakeDeviceTree.buffered.with(["label": "lid\u{1B}[2J"]))
        let found = SensorSurvey.find(in: fake.tree)
        #expect(found.map(\.name) == ["mpu6050 (lid?[2J)", "mpu6050"])
        #expect(found.map(\.axisCount) == [3, 2])
        #expect(found.map(\.isChosen) == [true, false])
        #expect(found.map { $0.range?.fixed(3) } == ["2.048", nil])
    }

    @Test(arguments: [
        ("dev/input/event9", "no such file"), ("dev/null", "neither an evdev node nor an IIO device"),
        ("dev/input/event0", "neither an evdev node"),
        ("sys/bus/iio/devices/iio:device0", "no channels of acceleration"),
    ])
    func refusesAPathThatIsNoSensor(path: String, reason: String) throws {
        let fake = try FakeDeviceTree()
        try fake.write(["dev/input/event0": ""])
        try fake.addIIO(["name": "als", "in_illuminance_raw": "3"])
        do {
            _ = try SensorSurvey.sensor(at: fake.path(path), in: fake.tree)
            Issue.record("It was taken for a sensor.")
        } catch {
            #expect(error.summary.contains(reason))
        }
    }

    @Test(arguments: [(10.0, 10.0), (19.5, nil), (250, nil)] as [(Double, Double?)])
    func measuresTheRateFromMotionAlone(rate: Double, reported: Double?) {
        var check = RateCheck()
        let still = (0..<50).map { MotionSample(time: Double($0), acceleration: [Double($0 % 2) / 100, 0, 1]) }
        let moving = (0..<50).map { MotionSample(time: 50 + Double($0) / rate, acceleration: [Double($0 % 2), 0, 1]) }
        #expect(check.add(still) == nil)
        #expect(check.add(moving)?.rounded() == reported)
        #expect(check.add(moving) == nil)
    }

    @Test func aSteamDeckWithoutItsMotionNodeIsExplained() async throws {
        let fake = try FakeDeviceTree()
        #expect(SensorSurvey.withdrawnSensor(among: [], in: fake.tree) == nil)
        try fake.write(["sys/bus/hid/devices/0003:28DE:1205.0004/uevent": ""])
        let listener = try await Listener(fake)
        #expect(await listener.notice().contains("Quit Steam"))
        await listener.source.stop()
    }
}
