import FoundationEssentials
import Glibc

/// Times as people read and type them, in the machine's time zone.
enum LocalTime {
    static func text(_ date: Date) -> String {
        var parts = parts(of: date)
        return String(unsafeUninitializedCapacity: 32) { buffer in
            buffer.withMemoryRebound(to: CChar.self) { text in
                text.baseAddress.map { strftime($0, text.count, "%Y-%m-%d %H:%M", &parts) } ?? 0
            }
        }
    }

    /// Reads `2026-01-31`, the same with a time and perhaps a zone, `today`, `yesterday`, or an age such as `2h`.
    static func parse(_ typed: String, now: Date = Date()) -> Date? {
        let text = typed.lowercased()
        if let daysBack = ["today": 0, "yesterday": Int32(1)][text] {
            var day = parts(of: now)
            day.tm_mday -= daysBack
            day.tm_hour = 0
            day.tm_min = 0
            day.tm_sec = 0
            day.tm_isdst = -1
            return Date(timeIntervalSince1970: Double(mktime(&day)))
        }
        let units: [Character: Double] = ["s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800]
        if let unit = text.last.flatMap({ units[$0] }), let count = Double(text.dropLast()), (0...1e9).contains(count) {
            return now - count * unit
        }
        return calendarTime(text)
    }

    private static func calendarTime(_ text: String) -> Date? {
        let day = text.prefix { $0 != "t" && $0 != " " }
        let clock = text[day.endIndex...].dropFirst().prefix { $0.isNumber || $0 == ":" }
        let zone = text[clock.endIndex...].drop { $0.isNumber || $0 == "." || $0 == " " }
        let words = day.split(separator: "-") + clock.split(separator: ":")
        let numbers = words.compactMap { UInt16($0).map(Int32.init) }
        guard numbers.count == words.count, day.split(separator: "-").count == 3, [3, 5, 6].contains(words.count),
            words[0].count == 4, words.count > 3 || day.endIndex == text.endIndex
        else { return nil }
        let all = numbers + [0, 0, 0]
        var given = tm()
        given.tm_year = all[0] - 1900
        given.tm_mon = all[1] - 1
        given.tm_mday = all[2]
        given.tm_hour = all[3]
        given.tm_min = all[4]
        given.tm_sec = all[5]
        given.tm_isdst = -1
        var carried = given
        let universal = Double(timegm(&carried))
        // The C library reads 31 February as a day in March.
        guard
            (carried.tm_mon, carried.tm_mday, carried.tm_hour, carried.tm_min) == (given.tm_mon, all[2], all[3], all[4])
        else { return nil }
        if zone.isEmpty { return Date(timeIntervalSince1970: Double(mktime(&given))) }
        return offset(of: zone).map { Date(timeIntervalSince1970: universal - $0) }
    }

    private static func offset(of zone: Substring) -> Double? {
        if zone == "z" { return 0 }
        let digits = zone.dropFirst().filter { $0 != ":" }
        guard zone.first == "+" || zone.first == "-", digits.count == 4, let number = UInt16(digits) else { return nil }
        return (Double(number / 100) * 3600 + Double(number % 100) * 60) * (zone.first == "-" ? -1 : 1)
    }

    private static func parts(of date: Date) -> tm {
        var seconds = time_t(date.timeIntervalSince1970)
        var parts = tm()
        localtime_r(&seconds, &parts)
        return parts
    }
}
