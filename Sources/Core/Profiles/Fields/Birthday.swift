import ShakeText

enum Birthday {
    /// The leap year that stands for none, in Apple's vCards and here.
    static let noYear = "1604"

    /// `1990-05-09` or `--05-09`, from a date that begins with its year or has none. Nil for any other text.
    static func standardForm(of written: String) -> String? {
        var day = String(written.compatibilityForm.prefix { $0 != "T" })
        if day.hasPrefix("--") {
            day = noYear + (day.count == 6 ? "" : "-") + day.dropFirst(2)
        } else if day.count == 5, day.contains("-") {
            day = noYear + "-" + day
        }
        guard day.count >= 8, day.prefix(4).allSatisfy(\.isNumber),
            let parts = CalendarTime(day, formats: ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日"])
        else { return nil }
        let date = parts.formatted("%Y-%m-%d")
        return date.hasPrefix(noYear) ? "-" + date.dropFirst(4) : date
    }

    /// The same for a date as Outlook or a spreadsheet writes it in some country, if its day and month can't be swapped.
    static func standardForm(ofCell text: String) -> String? {
        if let date = standardForm(of: text) { return date }
        guard text.suffix(4).allSatisfy(\.isNumber) else { return nil }
        let formats = ["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%m-%d-%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"]
        let readings = formats.compactMap { CalendarTime(text, formats: [$0])?.formatted("%F") }.distinct
        return readings.count == 1 ? standardForm(of: readings[0]) : nil
    }

    /// "9 May" for a birthday without its year, whose two hyphens few people know. Any other stays as it is.
    static func inWords(_ birthday: String) -> String {
        guard birthday.hasPrefix("--") else { return birthday }
        return CalendarTime(noYear + birthday.dropFirst(), formats: ["%Y-%m-%d"])?.formatted("%-d %B") ?? birthday
    }
}
