import Glibc

extension Bytes {
    /// A decimal number, with a point or a comma. It may be off in the last bit, which no sensor resolves.
    @inline(__always)
    var number: Double? { plainNumber ?? decoratedNumber }

    /// What programs write for a reading that they don't have.
    var isMissingValue: Bool {
        isEmpty || (count <= 4 && ["nan", "-nan", "null", "none", "na", "n/a", "#n/a"].contains(text.lowercased()))
    }

    private var plainNumber: Double? {
        guard let bytes = baseAddress, count > 0 else { return nil }
        let isNegative = bytes[0].is("-")
        var index = isNegative || bytes[0].is("+") ? 1 : 0
        var (mantissa, exponent): (Int64, Int) = (0, 0)
        var (hasDigits, isInFraction) = (false, false)
        while index < count {
            let byte = bytes[index]
            if byte.isDigit {
                hasDigits = true
                if mantissa < 100_000_000_000_000_000 {
                    mantissa = mantissa &* 10 &+ Int64(byte &- 48)
                    if isInFraction { exponent &-= 1 }
                } else if !isInFraction {
                    exponent &+= 1
                }
            } else if byte.is(".") || byte.is(","), !isInFraction {
                isInFraction = true
            } else {
                break
            }
            index &+= 1
        }
        guard hasDigits else { return nil }
        if index < count {
            guard (bytes[index] | 0x20).is("e") else { return nil }
            var scanner = ByteScanner(part(index + 1, count))
            _ = scanner.skip("+")
            guard let power: Int16 = scanner.integer(), scanner.rest.isEmpty else { return nil }
            exponent += Int(power)
        }
        let size = exponent.magnitude
        let scale = size < Self.powersOfTen.count ? Self.powersOfTen[Int(size)] : pow(10, Double(size))
        let magnitude = exponent < 0 ? Double(mantissa) / scale : Double(mantissa) * scale
        return magnitude.isFinite ? (isNegative ? -magnitude : magnitude) : nil
    }

    private static let powersOfTen: InlineArray<23, Double> = [
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22,
    ]

    /// A number as a locale or a spreadsheet dresses it: a Unicode minus, odd spaces, thousands marks.
    @inline(never)
    private var decoratedNumber: Double? {
        guard count <= 64 else { return nil }
        return withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 64) { plain in
            let groupMark = groupMark
            var scanner = ByteScanner(self)
            var length = 0
            while let byte = scanner.rest.first {
                if scanner.skip("\u{2212}") || scanner.skip("\u{2013}") {
                    plain[length] = UInt8(ascii: "-")
                    length += 1
                } else if scanner.skipMark(byte == groupMark) {
                    // Inside a number, a mark must stand before exactly three digits.
                    var ahead = scanner
                    guard length == 0 || scanner.rest.isEmpty || ahead.digits().count == 3 else { return nil }
                } else {
                    plain[length] = byte
                    length += 1
                    scanner.advance(1)
                }
            }
            return Bytes(start: plain.baseAddress, count: length).plainNumber
        }
    }

    /// The first point or comma, if another follows: then it can't be the decimal mark.
    private var groupMark: UInt8? {
        let marks = lazy.filter { $0.is(".") || $0.is(",") }
        return marks.count > 1 ? marks.first : nil
    }
}

extension ByteScanner {
    fileprivate mutating func skipMark(_ isGroupMark: Bool) -> Bool {
        if isGroupMark { advance(1) }
        return isGroupMark || skip(" ") || skip("'") || skip("\u{A0}") || skip("\u{202F}") || skip("\u{2019}")
            || skip("\u{200B}") || skip("\u{200E}")
    }
}
