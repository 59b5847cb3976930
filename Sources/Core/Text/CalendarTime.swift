import CShakeText
import FoundationEssentials
import Glibc

/// A date and time of day, as the C library reads and writes it.
package struct CalendarTime {
    private var parts = tm()
    /// Whether the text gave its offset from UTC.
    private var hasZone = false

    /// Reads a whole text in the first of `strptime`'s formats that fits. Nil for a day that no calendar has.
    package init?(_ text: String, formats: [String]) {
        let format = formats.first { format in
            parts = tm()
            return text.withCString { strptime($0, format, &parts)?.pointee == 0 }
        }
        var carried = parts
        timegm(&carried)
        // The C library takes 31 February for a day in March.
        guard let format, carried.tm_mday == parts.tm_mday else { return nil }
        hasZone = format.hasSuffix("%z")
    }

    /// Reads ISO 8601, from a bare day to a time with a fraction of a second and a zone.
    package init?(iso written: String) {
        var text = written.uppercased().replacing(" ", with: "T", maxReplacements: 1)
        if let point = text.firstIndex(of: ".") {
            text = String(text[..<point] + text[point...].dropFirst().drop(while: \.isNumber))
        }
        guard text.count >= 8, text.prefix(4).allSatisfy(\.isNumber) else { return nil }
        let times = ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y%m%dT%H%M%S"]
        self.init(text, formats: times.map { $0 + "%z" } + times + ["%Y-%m-%d", "%Y%m%d"])
    }

    package init(_ date: Date, inLocalZone: Bool) {
        var seconds = time_t(date.wholeSeconds)
        if inLocalZone { localtime_r(&seconds, &parts) } else { gmtime_r(&seconds, &parts) }
    }

    /// - Parameter inLocalZone: Where a time that named no zone is meant, if not in UTC.
    package func date(inLocalZone: Bool) -> Date {
        var parts = parts
        parts.tm_isdst = -1
        let offset = hasZone ? parts.tm_gmtoff : 0
        return Date(clamping: Double(inLocalZone && !hasZone ? mktime(&parts) : timegm(&parts) - offset))
    }

    package func formatted(_ format: String) -> String {
        var parts = parts
        return withUnsafeTemporaryAllocation(byteCount: 64, alignment: 1) { buffer in
            let text = buffer.assumingMemoryBound(to: CChar.self)
            let count = text.baseAddress.map { strftime($0, text.count, format, &parts) } ?? 0
            return String(decoding: UnsafeRawBufferPointer(rebasing: buffer[..<count]), as: UTF8.self)
        }
    }
}

extension Date {
    /// Kept between the years 1970 and 9999, which every format that we write can hold.
    package init(clamping unixSeconds: Double) {
        self.init(timeIntervalSince1970: unixSeconds.isNaN ? 0 : min(max(unixSeconds, 0), 253_402_214_400))
    }

    /// Reads ISO 8601, as in 2026-01-31T09:30:00Z or 20260131T093000Z. A time with no zone is in UTC.
    package init?(timestamp: String) {
        guard let time = CalendarTime(iso: timestamp) else { return nil }
        self = time.date(inLocalZone: false)
    }

    package var wholeSeconds: Int { Int(Date(clamping: timeIntervalSince1970).timeIntervalSince1970) }

    /// ISO 8601 in UTC.
    package var timestamp: String { CalendarTime(self, inLocalZone: false).formatted("%Y-%m-%dT%H:%M:%SZ") }
}
