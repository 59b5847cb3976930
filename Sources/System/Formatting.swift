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

extension Sequence<UInt8> {
    /// Two lower-case hexadecimal digits a byte.
    package var hexadecimal: String {
        map { ($0 < 16 ? "0" : "") + String($0, radix: 16) }.joined()
    }
}

/// Bytes from the kernel's secure generator.
package func randomBytes(_ count: Int) -> [UInt8] {
    (0..<count).map { _ in UInt8.random(in: .min ... .max) }
}
