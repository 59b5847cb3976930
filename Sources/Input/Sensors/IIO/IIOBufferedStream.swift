import Glibc
import ShakeEvdev
import ShakeSystem

/// Reads the records that the kernel buffers for /dev/iio:deviceN. Setting that up takes write access in sysfs.
final class IIOBufferedStream: IIOStream {
    /// Records in the kernel's buffer. The odd number marks a buffer that a killed run of this program left running.
    private static let length = 509
    private static let timestamp = "in_timestamp"

    private var file: DeviceFile?
    private var settings = SavedSettings()
    private var sources: [(vector: IIOVector, fields: [IIOScanLayout.Field])] = []
    private var layout = IIOScanLayout([])
    private var data: [UInt8] = []
    private var clock = SensorClock()
    private var recordsRead = 0.0
    /// The rate in hertz, which spaces records that have no timestamp.
    private var rate = 100.0

    var descriptor: Int32? { file?.descriptor }

    /// Whether the buffer may be set up, and is no other program's. iio-sensor-proxy uses it without keeping it open.
    static func isAvailable(on device: IIODevice) -> Bool {
        guard device.folder.mayWrite("buffer/enable"), access(device.node, R_OK) == 0 else { return false }
        guard device.folder["buffer/enable"] == "1" else { return true }
        return device.folder["buffer/length"] == String(length) && (try? DeviceFile(device.node, O_RDONLY)) != nil
    }

    /// Stops a buffer that a killed run left running, which would forbid changing the rate and reading by polling.
    static func stopAbandonedBuffer(on device: IIODevice) {
        guard device.folder["buffer/enable"] == "1", isAvailable(on: device) else { return }
        try? device.folder.write("0", to: "buffer/enable")
    }

    /// Nil, with every setting as it was, if the device can't be read in this way.
    init?(_ device: IIODevice, rate: Double?) {
        guard Self.isAvailable(on: device) else { return nil }
        if let rate, rate >= 1 { self.rate = rate }
        do {
            file = try DeviceFile(device.node, O_RDONLY)
            try enableChannels(of: device)
            try startBuffer(of: device)
        } catch {
            close()
            return nil
        }
    }

    func read() throws(SystemError) -> [IIOReading] {
        guard let file else { return [] }
        let capacity = data.count
        let size = layout.recordSize
        let count: Int
        do {
            count = try systemCall("read \(file.path)") { Glibc.read(file.descriptor, &data, capacity) } / size
        } catch {
            if error.wouldBlock { return [] }
            throw error
        }
        // The timestamps may be on any clock, even a sensor hub's own. The newest record is taken to have just come.
        let microseconds = (0..<count).map { index in
            layout.fields[Self.timestamp].map { $0.value(in: data, recordAt: index * size) / 1000 }
                ?? Int64((recordsRead + Double(index)) / rate * 1e6)
        }
        recordsRead += Double(count)
        let now = Clocks.monotonic
        return microseconds.enumerated().map { index, stamp in
            let age = min(max(Double(microseconds[count - 1] - stamp) / 1e6, 0), Double(Self.length) / rate)
            let time = clock.time(ofFrameAt: now - age, stamped: UInt32(truncatingIfNeeded: stamp))
            var reading = IIOReading(time: time)
            for (vector, fields) in sources {
                var raw = SIMD3<Double>.zero
                for (axis, field) in fields.enumerated() {
                    raw[axis] = Double(field.value(in: data, recordAt: index * size))
                }
                reading.set(vector, raw: raw)
            }
            return reading
        }
    }

    func close() {
        settings.restore()
        file = nil
    }

    private func enableChannels(of device: IIODevice) throws(SystemError) {
        let elements = device.folder.folder("scan_elements")
        let wanted = device.vectors.flatMap(\.channels) + (elements.has(Self.timestamp + "_en") ? [Self.timestamp] : [])
        for name in elements.entries().map(\.name) where name.hasSuffix("_en") {
            if !wanted.contains(String(name.dropLast("_en".count))) { try settings.set(name, of: elements, to: "0") }
        }
        layout = IIOScanLayout(
            try wanted.map { name throws(SystemError) in
                try settings.set(name + "_en", of: elements, to: "1")
                guard let index = Int(try elements.read(name + "_index")),
                    let type = IIOScanType(try elements.read(name + "_type"))
                else { throw SystemError("understand the channel \(name)", code: EBADMSG) }
                return (name, index, type)
            })
        sources = device.vectors.map { vector in (vector, vector.channels.compactMap { layout.fields[$0] }) }
        data = [UInt8](repeating: 0, count: layout.recordSize * (Self.length + 3))
    }

    private func startBuffer(of device: IIODevice) throws(SystemError) {
        let folder = device.folder
        // A chip with a FIFO needs no trigger. One that needs a trigger and has none refuses the last step.
        if folder["trigger/current_trigger"] == "", let trigger = device.ownTrigger {
            try settings.set("trigger/current_trigger", of: folder, to: trigger)
        }
        try settings.set("buffer/length", of: folder, to: String(Self.length))
        if folder.mayWrite("buffer/watermark") { try settings.set("buffer/watermark", of: folder, to: "1") }
        try settings.set("buffer/enable", of: folder, to: "1")
    }
}
