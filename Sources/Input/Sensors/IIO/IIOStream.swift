import Glibc
import ShakeSystem

/// What one IIO device measured at one moment.
struct IIOReading {
    var time: Double
    var acceleration: SIMD3<Double>?
    var rotationRate: SIMD3<Double>?

    mutating func set(_ vector: IIOVector, raw: SIMD3<Double>) {
        switch vector.quantity {
        case .acceleration: acceleration = vector.converted(raw)
        case .rotationRate: rotationRate = vector.converted(raw)
        }
    }
}

/// A way to read an IIO device. Its calls wait for a slow bus, so they stay off the event loop.
protocol IIOStream: AnyObject {
    /// What to wait on for more, or nil if the stream has to be asked.
    var descriptor: Int32? { get }
    func read() throws(SystemError) -> [IIOReading]
    func close()
}

/// Reads the `_raw` attributes, which any user may. The axes are then a moment apart.
final class IIOPolledStream: IIOStream {
    let descriptor: Int32? = nil
    private var sources: [(vector: IIOVector, files: [DeviceFile])] = []
    private var text = [UInt8](repeating: 0, count: 32)

    init(_ device: IIODevice) throws(SystemError) {
        for vector in device.vectors {
            let files = try vector.channels.map { channel throws(SystemError) in
                try DeviceFile("\(device.folder.path)/\(channel)_raw", O_RDONLY)
            }
            sources.append((vector, files))
        }
    }

    func read() throws(SystemError) -> [IIOReading] {
        var reading = IIOReading(time: Clocks.monotonic)
        for (vector, files) in sources {
            var raw = SIMD3<Double>.zero
            for (axis, file) in files.enumerated() {
                let count = try file.readFromStart(into: &text)
                let digits = text[..<count].prefix { $0 > UInt8(ascii: " ") }
                guard let value = Double(String(decoding: digits, as: UTF8.self)), value.isFinite else {
                    throw SystemError("read a number from \(file.path)", code: EBADMSG)
                }
                raw[axis] = value
            }
            reading.set(vector, raw: raw)
        }
        return [reading]
    }

    func close() {
        sources = []
    }
}
