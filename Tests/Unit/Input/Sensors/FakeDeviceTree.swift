import FoundationEssentials
import Glibc
import ShakeMotion
import ShakeSensors
import ShakeSystem
import ShakeTestSupport

/// A /sys and a /dev of plain files. A FIFO stands in for an IIO buffer.
final class FakeDeviceTree: Sendable {
    private let scratch: ScratchFolder

    var tree: DeviceTree { DeviceTree(root: scratch.path) }

    init() throws {
        scratch = try ScratchFolder()
        try write(["dev/null": "", "sys/bus/iio/devices/.keep": ""])
    }

    func path(_ relative: String) -> String { scratch.path + "/" + relative }

    func write(_ files: [String: String], in folder: String = "") throws {
        for (name, text) in files {
            let url = URL(filePath: path(folder + "/" + name))
            try FileManager.default.createDirectory(
                at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
            try Data((text + "\n").utf8).write(to: url)
        }
    }

    /// Puts an IIO device or trigger below a chip, and links it to the bus.
    func addIIO(as name: String = "iio:device0", on chip: String = "i2c/chip", _ files: [String: String]) throws {
        let folder = "sys/devices/\(chip)/\(name)"
        try write(files, in: folder)
        try FileManager.default.createSymbolicLink(
            atPath: path("sys/bus/iio/devices/" + name), withDestinationPath: path(folder))
    }

    func attribute(_ name: String, of device: String = "iio:device0") throws -> String {
        let text = try String(contentsOfFile: path("sys/bus/iio/devices/\(device)/\(name)"), encoding: .utf8)
        return String(text.dropLast())
    }

    /// Makes the device's node, with these bytes waiting in it. Close the descriptor that it returns.
    func addBuffer(holding bytes: [UInt8]) throws -> Int32 {
        try systemCall("make a FIFO") { mkfifo(path("dev/iio:device0"), 0o600) }
        let descriptor = try systemCall("open a FIFO") { open(path("dev/iio:device0"), O_RDWR | O_CLOEXEC) }
        try writeAll(bytes, to: descriptor, action: "fill a FIFO")
        return descriptor
    }

    /// An accelerometer that lies flat.
    static let polled = [
        "name": "mpu6050", "in_accel_x_raw": "0", "in_accel_y_raw": "0", "in_accel_z_raw": "1000",
        "in_accel_scale": "0.00980665",
    ]

    static let buffered = ["x", "y", "z"].enumerated().reduce(
        into: polled.with(["buffer/enable": "0", "buffer/length": "2", "trigger/current_trigger": ""])
    ) { files, axis in
        let prefix = "scan_elements/in_accel_\(axis.element)_"
        files = files.with([prefix + "en": "0", prefix + "index": "\(axis.offset)", prefix + "type": "be:s12/16>>4"])
    }
}

extension [String: String] {
    func with(_ changes: Self) -> Self { merging(changes) { $1 } }
}

/// A running `SensorSource`, whose events can be awaited.
@EventLoop
final class Listener {
    let source: SensorSource
    private let events: AsyncStream<MotionEvent>

    init(_ fake: FakeDeviceTree, path: String? = nil) throws {
        let (events, continuation) = AsyncStream.makeStream(of: MotionEvent.self)
        self.events = events
        source = SensorSource(path: path, tree: fake.tree)
        try source.start { continuation.yield($0) }
    }

    func samples() async -> [MotionSample] {
        for await case .samples(let samples) in events { return samples }
        return []
    }

    func notice() async -> String {
        for await case .notice(let text) in events { return text }
        return ""
    }
}

func isClose(_ vector: SIMD3<Double>?, _ expected: SIMD3<Double>) -> Bool {
    vector.map { (($0 - expected) * ($0 - expected)).sum() < 1e-10 } ?? false
}
