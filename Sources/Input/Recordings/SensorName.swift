/// What the name of a file, or of a sensor in JSON, says about the readings in it.
struct SensorName {
    /// Sensor Logger's names for acceleration, best first.
    private static let sensorLoggers = ["totalacceleration", "accelerometer"]
    /// Then those of phyphox.
    private static let preferred = sensorLoggers + ["rawdata", "linearacceleration", "linearaccelerometer"]
    private static let extensions = ["csv", "tsv", "txt", "json", "jsonl", "ndjson", "log", "events", "evemu"]

    private let key: String
    let folder: [Substring]
    /// It is text, and not among an archive's notes about itself.
    let mayHoldSamples: Bool

    init(path: String) {
        let parts = path.split(separator: "/")
        let pieces = parts.last?.split(separator: ".", omittingEmptySubsequences: false) ?? []
        key = ColumnName.key(pieces.dropLast(pieces.count > 1 ? 1 : 0).joined())
        folder = parts.dropLast()
        mayHoldSamples =
            Self.extensions.contains(pieces.last?.lowercased() ?? "") && pieces.first != "" && key != "metadata"
            && folder.last != "meta" && folder.first != "__MACOSX"
    }

    init(_ sensor: [UInt8]) {
        self.init(path: ColumnName.key(String(decoding: sensor, as: UTF8.self)))
    }

    var isAcceleration: Bool { key.contains("acc") || key == "rawdata" || key == "wristmotion" }
    var isUncalibrated: Bool { key.contains("uncalibrated") }
    var isGyroscope: Bool { key.contains("gyro") && !isUncalibrated && !isAcceleration }
    var isSensorLoggers: Bool { Self.sensorLoggers.contains(key) || key == "gyroscope" }

    var otherSensor: String? {
        isAcceleration ? nil : ColumnNames.otherSensors.first { key.hasPrefix($0) || key.hasSuffix($0) }
    }

    /// Rows are often marked with no more than `GYR` or `MAG`.
    var isOtherSensor: Bool { !isAcceleration && (otherSensor != nil || key.contains("gyr") || key.hasPrefix("mag")) }

    /// The one to read among several sensors' names, or nil if none is an accelerometer's.
    static func best(of names: [[UInt8]], warnings: Warnings) -> [UInt8]? {
        guard let best = names.min(by: { SensorName($0).rank < SensorName($1).rank }), SensorName(best).isAcceleration
        else { return nil }
        if names.count(where: { SensorName($0).rank == SensorName(best).rank }) > 1 {
            warnings.add("Of several sensors, only \"\(String(decoding: best, as: UTF8.self).excerpt)\" is read.")
        }
        return best
    }

    /// Lower is better.
    var rank: Int { Self.preferred.firstIndex(of: key) ?? Self.preferred.count + (isAcceleration ? 0 : 1) }
}
