/// The names that apps give their columns, in lower case and without units, axes or punctuation.
///
/// To support another app, add its names here. A name that isn't listed is still understood if its unit is.
enum ColumnNames {
    enum Kind {
        case withGravity
        /// Acceleration that may or may not include gravity.
        case plain
        case withoutGravity
        case gravity
        case rotation
    }

    struct Vector {
        let kind: Kind
        /// The unit that the name implies.
        var unit: Unit?
        let stems: [String]
    }

    /// Where a file has several, the first is taken.
    static let vectors: [Vector] = [
        // Physics Toolbox and SensorLog.
        .init(kind: .withGravity, unit: .acceleration(.g), stems: ["gf", "gforce", "accelerometeracceleration"]),
        .init(kind: .withGravity, stems: ["totalacceleration", "totalacc", "accelerationincludinggravity"]),
        .init(
            kind: .plain,
            stems: [
                "acceleration", "accelerometer", "accel", "accl", "acce", "acc", "ac", "a", "", "raw", "values",
                "value",
            ]),
        // Core Motion.
        .init(
            kind: .withoutGravity, unit: .acceleration(.g),
            stems: ["useracceleration", "motionuseracceleration", "useraccel", "useracc"]),
        .init(
            kind: .withoutGravity,
            stems: ["linearacceleration", "linearaccelerometer", "linearaccel", "linearacc", "linaccel", "linacc"]),
        .init(kind: .gravity, stems: ["gravity", "motiongravity", "grav"]),
        .init(kind: .rotation, unit: .radiansPerSecond, stems: ["gyrorotation", "motionrotationrate", "w"]),
        .init(kind: .rotation, stems: ["rotationrate", "gyroscope", "gyro", "gyr", "angularvelocity", "gy", "g"]),
    ]

    /// Where a file has several, the first is taken: the sensor's own clock, else one that two devices may share.
    static let times: [(unit: Unit?, names: [String])] = [
        (.seconds, ["accelerometertimestampsincereboot", "motiontimestampsincereboot"]),
        (nil, ["epoch", "epoc", "time", "timestamp", "t", "ts", "unixtime", "unixtimestamp"]),
        (.seconds, ["secondselapsed", "seconds", "secs", "sec"]),
        (.milliseconds, ["millis", "milliseconds", "ms", "timems", "timestampms"]),
        (.microseconds, ["micros", "microseconds", "us", "timeus", "timestampus"]),
        (.nanoseconds, ["nanos", "nanoseconds", "ns", "timens", "timestampns"]),
        (nil, ["elapsed", "elapsedtime", "timeelapsed", "loggingtime", "datetime", "clock", "uptime"]),
        (nil, ["zeit", "temps", "tiempo", "tempo", "tijd", "czas", "tid", "время", "时间", "時間"]),
    ]

    /// Any other name is a time's if it ends in one of these, perhaps with a unit run on: `EventTimestampNano`.
    static let wordsForTime = ["time", "timestamp", "timein", "timestampin", "clock", "elapsed", "epoch"]
    /// Among such names, these mark the sensor's clock, which is steadier than that of whatever logged it.
    static let wordsForSensor = ["sensor", "event", "arduino", "device", "board"]

    /// In place of a unit, these say only that the numbers are counts.
    static let wordsForCounts = ["raw", "count", "counts", "lsb", "adc"]

    /// A column that gives away the app, and the units that the app leaves unsaid.
    static let signatures: [(names: [String], units: [Quantity: Unit])] = [
        // Sensor Logger.
        (
            ["secondselapsed"],
            [.acceleration: .acceleration(.metresPerSecondSquared), .rotation: .radiansPerSecond]
        ),
        // Physics Toolbox.
        (["at", "atotal"], [.acceleration: .acceleration(.metresPerSecondSquared)]),
        // Core Motion.
        (["useraccelerationx", "attituderoll"], [.rotation: .radiansPerSecond]),
    ]

    /// Beside `ax`, these suggest Physics Toolbox, and so m/s², unless gravity says otherwise.
    static let physicsToolboxHints: Set = ["wx", "bx", "azimuth", "gain"]

    /// Where sensors share a file, one of these names each row's.
    static let sensorColumns = ["sensor", "sensor_type", "sensorType", "type", "name"]

    /// Words in the name of a file, or of a stream inside one, that show it to be some other sensor's.
    static let otherSensors = ["gyroscope", "magnetometer", "gravity", "orientation"]
}

/// A column's name, taken apart.
struct ColumnName {
    /// Letters and digits only, in lower case, without the unit.
    let key: String
    let unit: Unit?
    /// It names a unit, but not one of ours: microteslas, say.
    let hasForeignUnit: Bool

    init(_ text: String) {
        var name = Substring(text)
        var unit: Unit?
        var hasForeignUnit = false
        if let open = name.lastIndex(where: "([（".contains) {
            let inside = name[open...].dropFirst().prefix { !")]）".contains($0) }
            // `acc[x]` names an axis.
            if !["x", "y", "z"].contains(inside.lowercased()) {
                unit = Unit(spelled: inside)
                hasForeignUnit = unit == nil && !ColumnNames.wordsForCounts.contains(inside.lowercased())
                name = name[..<open]
            }
        } else {
            // As in `x_g`, `x in m/s^2` or `time / s`.
            for index in name.indices.dropFirst().suffix(14) where "_ /".contains(name[index]) {
                unit = Unit(spelled: name[index...].dropFirst())
                if unit == nil { continue }
                name = name[..<index]
                while name.last == " " { name.removeLast() }
                if name.lowercased().hasSuffix(" in") { name.removeLast(3) }
                break
            }
        }
        key = Self.key(name)
        self.unit = unit
        self.hasForeignUnit = hasForeignUnit
    }

    /// Stated apart, or run into the name.
    var timeUnit: Unit? {
        if let unit { return unit.quantity == .time ? unit : nil }
        let endings = ColumnNames.wordsForTime.compactMap { word in
            key.ranges(of: word).last.map { key[$0.upperBound...] }
        }
        // A lone `s` is a plural.
        return endings.filter { $0 != "s" }.compactMap { Unit(spelled: $0) }.first { $0.quantity == .time }
    }

    var endsInWordForTime: Bool {
        unit == nil && !hasForeignUnit && ColumnNames.wordsForTime.contains(where: key.hasSuffix)
    }
    var isSensorsOwn: Bool { ColumnNames.wordsForSensor.contains { key.contains($0) } }

    static func key(_ text: some StringProtocol) -> String {
        text.lowercased().filter { $0.isLetter || $0.isNumber }
    }

    /// Each way to read the name as a stem and an axis: `accX`, `x-axis`, `X acceleration`.
    var components: [(stem: String, axis: Int)] {
        var name = Substring(key)
        for word in ["axis", "achse"] {
            if name.hasSuffix(word) { name.removeLast(word.count) }
            if name.hasPrefix(word) { name.removeFirst(word.count) }
            if name.dropFirst().hasPrefix(word) { name = name.prefix(1) + name.dropFirst(1 + word.count) }
        }
        return [(name.dropLast(), name.last), (name.dropFirst(), name.first)].compactMap { stem, letter in
            ["x", "y", "z"].firstIndex(of: letter).map { (String(stem), $0) }
        }
    }
}
