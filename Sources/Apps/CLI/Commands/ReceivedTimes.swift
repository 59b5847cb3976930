import FoundationEssentials
import ShakeText

/// Times as people read and type them, in the machine's time zone.
enum LocalTime {
    static func text(_ date: Date) -> String {
        CalendarTime(date, inLocalZone: true).formatted("%Y-%m-%d %H:%M")
    }

    /// Reads `2026-01-31`, the same with a time and perhaps a zone, `today`, `yesterday`, or an age such as `2h`.
    static func parse(_ typed: String, now: Date = Date()) -> Date? {
        let text = typed.lowercased()
        if text == "today" { return midnight(before: now) }
        if text == "yesterday" { return midnight(before: now).flatMap { midnight(before: $0 - 1) } }
        let units: [Character: Double] = ["s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800]
        if let unit = text.last.flatMap({ units[$0] }), let count = Double(text.dropLast()), (0...1e9).contains(count) {
            return now - count * unit
        }
        return CalendarTime(iso: text)?.date(inLocalZone: true)
    }

    private static func midnight(before time: Date) -> Date? {
        parse(CalendarTime(time, inLocalZone: true).formatted("%F"))
    }
}
