import Glibc

extension Double {
    /// The number with this many decimals. `String(format:)` would pull in all of Foundation.
    package func fixed(_ decimals: Int) -> String {
        // The largest Double has 309 digits before the point.
        String(unsafeUninitializedCapacity: 320 + decimals) { buffer in
            buffer.withMemoryRebound(to: CChar.self) { text in
                Int(withVaList([Int32(decimals), self]) { vsnprintf(text.baseAddress, text.count, "%.*f", $0) })
            }
        }
    }
}

extension Collection<UInt8> {
    /// Two lower-case hexadecimal digits a byte.
    @inlinable package var hexadecimal: String {
        let digit = { (value: UInt8) in value + (value < 10 ? UInt8(ascii: "0") : UInt8(ascii: "a") - 10) }
        return String(unsafeUninitializedCapacity: 2 * count) { text in
            for (index, byte) in enumerated() {
                text[2 * index] = digit(byte >> 4)
                text[2 * index + 1] = digit(byte & 15)
            }
            return 2 * count
        }
    }
}

/// Bytes from the kernel's secure generator.
package func randomBytes(_ count: Int) -> [UInt8] {
    (0..<count).map { _ in UInt8.random(in: .min ... .max) }
}
