import FoundationEssentials
import Glibc

extension Date {
    /// Kept between the years 1970 and 9999, which every format that we write can hold.
    package init(clamping unixSeconds: Double) {
        self.init(timeIntervalSince1970: unixSeconds.isNaN ? 0 : min(max(unixSeconds, 0), 253_402_214_400))
    }

    /// Reads ISO 8601 with a zone, as in 2026-01-31T09:30:00Z.
    package init?(timestamp written: String) {
        // No number reaches the parser that could overflow in it.
        guard written.split(whereSeparator: { !$0.isNumber }).allSatisfy({ $0.count <= 9 }) else { return nil }
        let timestamp = String(written.map { $0 == " " ? "T" : $0 })
        let withFraction = { try? Date(timestamp, strategy: Date.ISO8601FormatStyle(includingFractionalSeconds: true)) }
        guard let date = (try? Date(timestamp, strategy: .iso8601)) ?? withFraction() else { return nil }
        self.init(clamping: date.timeIntervalSince1970)
    }

    package var wholeSeconds: Int { Int(Date(clamping: timeIntervalSince1970).timeIntervalSince1970) }

    /// ISO 8601 in UTC. An export writes three for each contact, and Foundation's take longer than all the rest.
    package var timestamp: String {
        var seconds = time_t(wholeSeconds)
        var parts = tm()
        gmtime_r(&seconds, &parts)
        return String(unsafeUninitializedCapacity: 20) { text in
            func put(_ number: Int32, at index: Int) {
                text[index] = UInt8(ascii: "0") + UInt8(number / 10)
                text[index + 1] = UInt8(ascii: "0") + UInt8(number % 10)
            }
            _ = text.initialize(from: "0000-00-00T00:00:00Z".utf8)
            put(19 + parts.tm_year / 100, at: 0)
            put(parts.tm_year % 100, at: 2)
            put(parts.tm_mon + 1, at: 5)
            put(parts.tm_mday, at: 8)
            put(parts.tm_hour, at: 11)
            put(parts.tm_min, at: 14)
            put(parts.tm_sec, at: 17)
            return 20
        }
    }
}
