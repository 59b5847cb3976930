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
        var index = 0
        let value = number(at: &index, decimalMarks: (UInt8(ascii: "."), UInt8(ascii: ",")))
        return index == count && value.isFinite ? value : nil
    }

    /// Reads the number that starts at the index, and moves the index past it. NaN if there is none.
    @inline(__always)
    func number(at index: inout Int, decimalMarks: (UInt8, UInt8)) -> Double {
        // Nearly every cell is short and has no exponent, so away from the buffer's end it needs few checks.
        guard count &- index > 2 * Self.safeDigits + 2 else { return anyNumber(at: &index, decimalMarks: decimalMarks) }
        let isNegative = self[index].is("-") ? 1 : 0
        var end = index &+ isNegative
        var mantissa = 0
        let whole = appendDigits(at: &end, to: &mantissa)
        var decimals = 0
        if self[end] == decimalMarks.0 || self[end] == decimalMarks.1 {
            end &+= 1
            decimals = appendDigits(at: &end, to: &mantissa)
        }
        guard whole > 0, whole &+ decimals < Self.safeDigits, !(self[end] | 0x20).is("e") else {
            var slow = index
            defer { index = slow }
            return anyNumber(at: &slow, decimalMarks: decimalMarks)
        }
        index = end
        return Double(mantissa &* (1 &- 2 &* isNegative)) / Self.powersOfTen[decimals]
    }

    private static var safeDigits: Int { 18 }

    /// Takes at most `safeDigits`, and returns how many.
    @inline(__always)
    private func appendDigits(at index: inout Int, to value: inout Int) -> Int {
        let start = index
        while index < start &+ Self.safeDigits, case let digit = self[index] &- 48, digit < 10 {
            value = value &* 10 &+ Int(digit)
            index &+= 1
        }
        return index &- start
    }

    @inline(never)
    private func anyNumber(at index: inout Int, decimalMarks: (UInt8, UInt8)) -> Double {
        guard index < count else { return .nan }
        // Signs come at random, so a branch here would often be mispredicted.
        let isNegative = self[index].is("-") ? 1 : 0
        index &+= isNegative | (self[index].is("+") ? 1 : 0)
        var mantissa: Int64 = 0
        var exponent = 0
        var digits = 0
        while index < count, self[index].isDigit {
            if mantissa < Self.fullMantissa {
                mantissa = mantissa &* 10 &+ Int64(self[index] &- 48)
            } else {
                exponent &+= 1
            }
            index &+= 1
            digits &+= 1
        }
        if index < count, self[index] == decimalMarks.0 || self[index] == decimalMarks.1 {
            index &+= 1
            while index < count, self[index].isDigit {
                if mantissa < Self.fullMantissa {
                    mantissa = mantissa &* 10 &+ Int64(self[index] &- 48)
                    exponent &-= 1
                }
                index &+= 1
                digits &+= 1
            }
        }
        guard digits > 0 else { return .nan }
        if index < count, (self[index] | 0x20).is("e") {
            var scanner = ByteScanner(part(index + 1, count))
            let sign = scanner.skip("-") ? -1 : 1
            if sign == 1 { _ = scanner.skip("+") }
            let power = scanner.digits()
            guard (1...4).contains(power.count) else { return .nan }
            exponent += sign * power.reduce(0) { $0 * 10 + Int($1 - 48) }
            index = count - scanner.rest.count
        }
        let size = abs(exponent)
        let scale = size < Self.powersOfTen.count ? Self.powersOfTen[size] : pow(10, Double(size))
        let signed = Double(mantissa &* Int64(1 &- 2 &* isNegative))
        return exponent < 0 ? signed / scale : signed * scale
    }

    /// Digits past the eighteenth are beyond a Double, and would overflow.
    private static var fullMantissa: Int64 { 100_000_000_000_000_000 }

    private static let powersOfTen: [Double] = [
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22,
    ]

    /// A number as a locale or a spreadsheet formats it: a Unicode minus, odd spaces, thousands marks.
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
