/// A time written for people: `12:30:05.250`, `12:30:05:250`, `30:05.25`, or one of those after a date.
struct ClockTime {
    /// Since 1970 if there is a date that starts with its year, else since midnight.
    let seconds: Double
    /// After how many seconds the clock starts again from zero, if it does.
    let period: Double?

    init?(_ cell: Bytes) {
        var scanner = ByteScanner(cell)
        let days = Self.skipDate(&scanner)
        guard let first = scanner.digits().number, scanner.skip(":"), let second = scanner.digits().number else {
            return nil
        }
        var seconds = first * 60 + second
        let hasHours = scanner.skip(":")
        if hasHours {
            guard let third = scanner.digits().number else { return nil }
            seconds = seconds * 60 + third
        }
        let afterColon = scanner.skip(":")
        if afterColon || scanner.skip(".") || scanner.skip(",") {
            let digits = scanner.digits()
            guard digits.count <= 12, let fraction = digits.number else { return nil }
            // After a colon come milliseconds, which may lack their leading zeros.
            seconds += (0..<max(digits.count, afterColon ? 3 : 0)).reduce(fraction) { value, _ in value / 10 }
        } else if !hasHours {
            // Without a fraction, these are hours and minutes: too coarse for motion.
            return nil
        }
        scanner.skipBlanks()
        if scanner.skip("PM") || scanner.skip("pm") {
            if first < 12 { seconds += 12 * 3600 }
        } else if scanner.skip("AM") || scanner.skip("am"), first == 12 {
            seconds -= 12 * 3600
        }
        guard let offset = Self.zoneOffset(&scanner), scanner.rest.isEmpty, seconds < 1e9 else { return nil }
        self.seconds = seconds - offset + Double(days ?? 0) * 86400
        period = days != nil ? nil : hasHours ? 86400 : 3600
    }

    /// Passes over a date, if there is one. Only with the year first is its order certain, and its day returned.
    private static func skipDate(_ scanner: inout ByteScanner) -> Int? {
        var ahead = scanner
        func mark() -> Bool { ahead.skip("-") || ahead.skip("/") || ahead.skip(".") }
        guard let year: UInt16 = ahead.integer(), mark(), let month: UInt8 = ahead.integer(), mark(),
            let day: UInt16 = ahead.integer(), ahead.skip("T") || ahead.skip(", ") || ahead.skip(" ") || ahead.skip("_")
        else { return nil }
        ahead.skipBlanks()
        scanner = ahead
        guard year > 1000, (1...12).contains(month) else { return nil }
        // Years that start in March put the leap day last.
        let years = Int(year) - (month < 3 ? 1 : 0)
        let months = (Int(month) + 9) % 12
        return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + Int(day) - 719_469
    }

    /// Seconds ahead of UTC: zero if no zone is given, nil if it is garbled.
    private static func zoneOffset(_ scanner: inout ByteScanner) -> Double? {
        scanner.skipBlanks()
        _ = scanner.skip("Z") || scanner.skip("UTC") || scanner.skip("GMT")
        let sign: Double = scanner.skip("+") ? 1 : scanner.skip("-") ? -1 : 0
        if sign == 0 { return 0 }
        let digits = scanner.digits()
        guard digits.count <= 4, let hours = digits.part(0, min(2, digits.count)).number else { return nil }
        let minutes = scanner.skip(":") ? scanner.digits() : digits.part(min(2, digits.count), digits.count)
        return minutes.count <= 2 ? sign * (hours * 3600 + (minutes.number ?? 0) * 60) : nil
    }
}
