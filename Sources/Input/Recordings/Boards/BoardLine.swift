/// A line as a sketch or a script prints it: `1,2,3`, `(1, 2, 3)`, `X: 1  Y: 2  Z: 3 m/s^2` or `{"x": 1, ...}`.
struct BoardLine {
    private static let escape: UInt8 = 0x1B
    private static let otherSensors = ["gyr", "rot", "angular", "mag", "compass", "orient", "euler"]

    /// The time that a serial monitor put in front, as in `14:02:10.020 -> `.
    let stamp: Bytes?
    let text: Bytes

    init(_ line: Bytes) {
        var scanner = ByteScanner(line.part(min(line.count, "14:02:10.020".utf8.count), line.count))
        let front = line.part(0, line.count - scanner.rest.count)
        let isStamped = (scanner.skip(" ->") || scanner.skip(" >")) && ClockTime(front) != nil
        stamp = isStamped ? front : nil
        text = Self.withoutColour((isStamped ? scanner.rest : line).trimmed)
    }

    /// Each number, with the word before it if there is one.
    var fields: [(label: Bytes?, value: Bytes)] {
        var fields: [(label: Bytes?, value: Bytes)] = []
        var label: Bytes?
        for word in words {
            if let value = Self.number(in: word) {
                fields.append((label, value))
                label = nil
            } else {
                label = word
            }
        }
        return fields
    }

    /// Sketches often print `Accel X: ...` and `Gyro X: ...` in turn, which differ in the first word alone.
    var isOfAnotherSensor: Bool {
        let lead = words.prefix { Self.number(in: $0) == nil }.map { $0.text.lowercased() }
        return lead.contains { Self.otherSensors.contains(where: $0.hasPrefix) } && fields.count <= 4
            && !lead.contains { $0.contains("acc") }
    }

    private var words: [Bytes] { text.split(whereSeparator: Self.isSeparator).map(Bytes.init(rebasing:)) }

    /// A unit may be run on, as in `0.98g`.
    private static func number(in word: Bytes) -> Bytes? {
        if word.number != nil { return word }
        let digits = word.part(0, word.prefix { $0.isDigit || $0.is("-") || $0.is(".") }.count)
        return digits.number != nil && Unit(spelled: word.part(digits.count, word.count).text) != nil ? digits : nil
    }

    /// ESP-IDF's log puts a colour's code before each line, and another after it.
    private static func withoutColour(_ line: Bytes) -> Bytes {
        let start = line.first == escape ? (line.firstIndex { $0.is("m") } ?? 0) + 1 : 0
        return line.part(start, line[start...].firstIndex(of: escape) ?? line.count).trimmed
    }

    private static func isSeparator(_ byte: UInt8) -> Bool {
        switch Unicode.Scalar(byte) {
        case " ", "\t", ",", ";", "|", ":", "=", "(", ")", "[", "]", "{", "}", "\"", "'": true
        default: false
        }
    }
}
