import Glibc
import ShakeSensors
import ShakeSystem
import Testing

@EventLoop @Suite(.timeLimit(.minutes(1))) struct IIOSourceTests {
    private let fake: FakeDeviceTree

    init() throws {
        fake = try FakeDeviceTree()
    }

    @Test(
        arguments: [
            ([:], [0, 0, 1]),
            (["in_accel_offset": "500"], [0.5, 0.5, 1.5]),
            (["in_accel_z_scale": "0.0196133", "in_accel_x_offset": "-250"], [-0.25, 0, 2]),
            (["in_accel_mount_matrix": "0, 0, -1; 0, 1, 0; 1, 0, 0"], [-1, 0, 0]),
            (["mount_matrix": "1, 0, 0; 0, 0.6, 0.8; 0, -0.8, 0.6"], [0, 0.8, 0.6]),
            (["mount_matrix": "0, 0, 0; 0, 0, 0; 0, 0, 0"], [0, 0, 1]),
            (["mount_matrix": "nan, 0, 0; 0, 1, 0; 0, 0, 1"], [0, 0, 1]),
            (["dev": "240:0", "mount_matrix": "0, 0, 1; 0, 1, 0; -1, 0, 0"], [0, 0, -1]),
        ] as [([String: String], SIMD3<Double>)])
    func appliesScaleOffsetAndMountMatrix(files: [String: String], expected: SIMD3<Double>) async throws {
        try fake.addIIO(FakeDeviceTree.polled.with(files))
        try fake.write(["run/udev/data/c240:0": "I:1\nE:ACCEL_MOUNT_MATRIX=-1, 0, 0; 0, 1, 0; 0, 0, -1"])
        let listener = try Listener(fake)
        defer { listener.source.stop() }
        #expect(isClose(await listener.samples().first?.acceleration, expected))
    }

    @Test(arguments: [
        ("12.5 26.000000 52.000000 104.000000 208.000000", "104.000000"), ("1 10 40", "40"), ("[1 1 400]", "100"),
        ("[1 1 60]", "60"), ("", "100"),
    ])
    func raisesASlowRateAndPutsItBack(offered: String, chosen: String) async throws {
        let rates = ["sampling_frequency": "0", "sampling_frequency_available": offered]
        try fake.addIIO(FakeDeviceTree.polled.with(rates))
        let listener = try Listener(fake)
        _ = await listener.samples()
        #expect(try fake.attribute("sampling_frequency") == chosen)
        listener.source.stop()
        #expect(try fake.attribute("sampling_frequency") == "0")
    }

    @Test func takesTheGyroscopeOfTheSameChip() async throws {
        func gyroscope(_ z: String) -> [String: String] {
            ["in_anglvel_x_raw": "0", "in_anglvel_y_raw": "0", "in_anglvel_z_raw": z, "scale": "0.5"]
        }
        try fake.addIIO(as: "iio:device0", on: "i2c/other", gyroscope("100"))
        try fake.addIIO(as: "iio:device1", FakeDeviceTree.polled)
        try fake.addIIO(as: "iio:device2", gyroscope("6"))
        let listener = try Listener(fake)
        defer { listener.source.stop() }
        #expect(isClose(await listener.samples().first?.rotationRate, [0, 0, 3]))
    }

    @Test func readsTheBufferWithTheDevicesOwnTrigger() async throws {
        try fake.addIIO(FakeDeviceTree.buffered.with(["scan_elements/in_temp_en": "1", "sampling_frequency": "200"]))
        try fake.addIIO(as: "trigger0", ["name": "mpu6050-any-motion"])
        try fake.addIIO(as: "trigger1", ["name": "mpu6050-dev0"])
        let buffer = try fake.addBuffer(holding: [0x1F, 0x4F, 0xC1, 0x80, 0, 0] + [0, 0, 0, 0, 0x7D, 0x00])
        defer { close(buffer) }
        let names = ["buffer/enable", "trigger/current_trigger", "scan_elements/in_temp_en"]
        let listener = try Listener(fake)
        let samples = await listener.samples()
        #expect(try names.map { try fake.attribute($0) } == ["1", "mpu6050-dev0", "0"])
        listener.source.stop()
        #expect(try names.map { try fake.attribute($0) } == ["0", "", "1"])
        try #require(samples.count == 2)
        #expect(isClose(samples[0].acceleration, [0.5, -1, 0]) && isClose(samples[1].acceleration, [0, 0, 2]))
        #expect(abs(samples[1].time - samples[0].time - 0.005) < 1e-5)
    }

    @Test func pollsWhenTheTriggerNeverFires() async throws {
        try fake.addIIO(FakeDeviceTree.buffered)
        let buffer = try fake.addBuffer(holding: [])
        defer { close(buffer) }
        let listener = try Listener(fake)
        defer { listener.source.stop() }
        #expect(isClose(await listener.samples().first?.acceleration, [0, 0, 1]))
        #expect(try fake.attribute("buffer/enable") == "0")
    }

    @Test func namesTheProxyAndTakesTheDeviceOnceItIsFree() async throws {
        try fake.addIIO(FakeDeviceTree.buffered.filter { !$0.key.hasSuffix("_raw") }.with(["buffer/enable": "1"]))
        let buffer = try fake.addBuffer(holding: [0, 0, 0, 0, 0x3E, 0x80])
        defer { close(buffer) }
        let listener = try Listener(fake)
        defer { listener.source.stop() }
        #expect(await listener.notice().contains("mask --runtime --now iio-sensor-proxy"))
        try fake.write(["sys/bus/iio/devices/iio:device0/buffer/enable": "0"])
        #expect(isClose(await listener.samples().first?.acceleration, [0, 0, 1]))
    }

    @Test func passesOverASensorThatGivesNonsense() async throws {
        try fake.addIIO(FakeDeviceTree.polled.with(["name": "broken", "in_accel_y_raw": "inf"]))
        try fake.addIIO(as: "iio:device1", on: "i2c/other", FakeDeviceTree.polled)
        let listener = try Listener(fake)
        defer { listener.source.stop() }
        #expect(await listener.notice().contains("(broken): bad message"))
        #expect(listener.source.current?.name == "mpu6050")
    }

    @Test func waitsForANamedSensorAndTakesNoOther() async throws {
        try fake.addIIO(FakeDeviceTree.polled.with(["name": "other"]))
        let path = fake.path("dev/iio:device1")
        let listener = try Listener(fake, path: path)
        defer { listener.source.stop() }
        #expect(await listener.notice().contains("no such file"))
        #expect(await listener.notice() == "Waiting for \(path).")
        try fake.addIIO(as: "iio:device1", on: "i2c/late", FakeDeviceTree.polled)
        try fake.write(["dev/iio:device1": ""])
        #expect(await listener.samples().count == 1)
        #expect(listener.source.current?.name == "mpu6050")
    }

    @Test func waitsForANamedSensorThatIsBusy() async throws {
        try fake.addIIO(FakeDeviceTree.buffered.filter { !$0.key.hasSuffix("_raw") }.with(["buffer/enable": "1"]))
        let buffer = try fake.addBuffer(holding: [0, 0, 0, 0, 0x3E, 0x80])
        defer { close(buffer) }
        let listener = try Listener(fake, path: fake.path("dev/iio:device0"))
        defer { listener.source.stop() }
        #expect(await listener.notice().contains("another program holds it"))
        try fake.write(["sys/bus/iio/devices/iio:device0/buffer/enable": "0"])
        #expect(isClose(await listener.samples().first?.acceleration, [0, 0, 1]))
    }

    @Test func waitsForASensor() async throws {
        let listener = try Listener(fake)
        defer { listener.source.stop() }
        #expect(await listener.notice() == "Waiting for a motion sensor: none is connected.")
        try fake.addIIO(FakeDeviceTree.polled)
        try fake.write(["dev/iio:device0": ""])
        #expect(await listener.samples().count == 1)
    }
}
