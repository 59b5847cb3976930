import ShakeEvdev
import ShakeMotion

/// The output of evtest or evemu-record: a device's description, then its events.
struct EvdevLog: SampleDecoder {
    private let stream: ByteStream
    private let name: String
    private let warnings: Warnings
    private var decoder: EvdevDecoder
    private var hasSamples = false

    static func recognizes(_ head: Bytes) -> Bool {
        let openings = ["# EVEMU ", "Input driver version", "Input device name:", "Input device ID:", "Event: time "]
        let lines = head.split { $0 == .lineFeed || $0 == .carriageReturn }.map { Bytes(rebasing: $0).trimmed }
        return lines.contains { line in openings.contains { line.starts(with: $0.utf8) } }
            || ["N: ", "I: "].allSatisfy { opening in lines.contains { $0.starts(with: opening.utf8) } }
    }

    init(_ stream: ByteStream, warnings: Warnings) throws(RecordingProblem) {
        var header = EvdevLogHeader()
        while let line = try stream.nextLine()?.trimmed {
            if Self.eventText(in: line) != nil {
                stream.unreadLine()
                break
            }
            header.read(line.text)
        }
        guard header.device != EvdevDescription() else { throw .undescribedDevice }
        let sensor: EvdevSensor
        do { sensor = try EvdevSensor(header.device) } catch { throw .notAMotionSensor(header.device.name, error) }
        if sensor.scaleSource == .gravity { warnings.add("The device states no scale, so it is taken from gravity.") }
        if sensor.scaleSource == .assumed { warnings.add("The device states no scale, so a typical one is assumed.") }
        self.stream = stream
        self.warnings = warnings
        name = header.device.name
        decoder = EvdevDecoder(sensor)
    }

    var fractionRead: Double? { stream.fractionRead }

    mutating func read(into batch: inout [MotionSample]) throws(RecordingProblem) {
        while batch.count < batchSize, let line = try stream.nextLine()?.trimmed {
            guard let (text, isEvemu) = Self.eventText(in: line) else { continue }
            var scanner = ByteScanner(text)
            guard let event = isEvemu ? Self.evemuEvent(&scanner) : Self.evtestEvent(&scanner) else {
                let number = stream.lineNumber
                let excerpt = line.text
                guard try stream.skipToEndIfBlank() else { throw .badEvent(line: number, text: excerpt) }
                warnings.addCutOff(line: number)
                break
            }
            if let sample = decoder.decode(event) {
                hasSamples = true
                batch.append(sample)
            }
        }
        guard hasSamples else { throw .noEvents(name) }
    }

    private static func eventText(in line: Bytes) -> (Bytes, isEvemu: Bool)? {
        var scanner = ByteScanner(line)
        if scanner.skip("E: ") { return (scanner.rest, true) }
        return scanner.skip("Event: time ") ? (scanner.rest, false) : nil
    }

    /// `0.028001 0003 0001 -392`: the type and the code are hexadecimal, the value decimal.
    private static func evemuEvent(_ scanner: inout ByteScanner) -> EvdevEvent? {
        guard let time = seconds(&scanner), let type: UInt16 = scanner.integer(radix: 16),
            let code: UInt16 = scanner.integer(radix: 16), let value: Int32 = scanner.integer()
        else { return nil }
        return EvdevEvent(type: type, code: code, value: value, time: time)
    }

    /// `1552637001.573312, type 3 (EV_ABS), code 0 (ABS_X), value -81`, or a time and a ruled-off name.
    private static func evtestEvent(_ scanner: inout ByteScanner) -> EvdevEvent? {
        guard let time = seconds(&scanner), scanner.skip(", ") else { return nil }
        guard scanner.skip("type") else {
            let code: UInt16
            if scanner.skip(past: "SYN_REPORT") || scanner.skip(past: "Report Sync") {
                code = EvdevCode.report
            } else if scanner.skip(past: "SYN_DROPPED") {
                code = EvdevCode.dropped
            } else if scanner.skip(past: "SYN_") || scanner.skip(past: "Sync") {
                code = .max
            } else {
                return nil
            }
            return EvdevEvent(type: EvdevCode.synchronization, code: code, value: 0, time: time)
        }
        guard let type: UInt16 = scanner.integer(), scanner.skip(past: "code"), let code: UInt16 = scanner.integer(),
            scanner.skip(past: "value")
        else { return nil }
        // evtest prints scan codes in hexadecimal.
        let isScanCode = type == EvdevCode.miscellaneous && code != EvdevCode.timestamp
        guard let value: Int64 = scanner.integer(radix: isScanCode ? 16 : 10) else { return nil }
        return EvdevEvent(type: type, code: code, value: Int32(truncatingIfNeeded: value), time: time)
    }

    private static func seconds(_ scanner: inout ByteScanner) -> Double? {
        guard let whole: UInt32 = scanner.integer(), scanner.skip("."), let micro: UInt32 = scanner.integer() else {
            return nil
        }
        return Double(whole) + Double(micro) / 1e6
    }
}
