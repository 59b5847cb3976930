import Glibc

/// An encoding of text, which the C library turns into UTF-8.
package final class Charset {
    package static let byteOrderMark: [UInt8] = [0xEF, 0xBB, 0xBF]

    /// Writers name the old standard, but use its vendor's larger successor.
    private static let successors = [
        "SHIFT_JIS": "CP932", "SHIFT-JIS": "CP932", "SJIS": "CP932", "X-SJIS": "CP932", "GB2312": "GB18030",
        "KS_C_5601-1987": "CP949", "EUC-KR": "CP949", "ISO-8859-1": "CP1252", "ISO-8859-8-I": "ISO-8859-8",
    ]

    private let converter: iconv_t

    /// Nil if the encoding is unknown.
    package init?(named name: String) {
        // A slash would pass options to iconv.
        guard (1...40).contains(name.utf8.count), name.utf8.allSatisfy({ $0 > 0x20 && $0 < 0x7F && $0 != 0x2F }),
            let converter = iconv_open("UTF-8", Self.successors[name.uppercased()] ?? name),
            Int(bitPattern: converter) != -1
        else { return nil }
        self.converter = converter
    }

    deinit {
        iconv_close(converter)
    }

    /// Converts whole characters until the input ends, the output is full or a byte is invalid.
    /// With no input, it lets go of a letter that was held back in case an accent followed.
    package func convert(
        _ input: UnsafeRawBufferPointer?, into output: UnsafeMutableRawBufferPointer
    ) -> (read: Int, written: Int) {
        var source = UnsafeMutablePointer(mutating: input?.baseAddress?.assumingMemoryBound(to: CChar.self))
        var unread = input?.count ?? 0
        var target = output.baseAddress?.assumingMemoryBound(to: CChar.self)
        var room = output.count
        iconv(converter, &source, &unread, &target, &room)
        return ((input?.count ?? 0) - unread, output.count - room)
    }

    /// Nil if the encoding is unknown or the bytes aren't in it.
    package static func decode(_ bytes: [UInt8], from name: String) -> String? {
        guard let charset = Charset(named: name) else { return nil }
        var isWhole = false
        let text = String(unsafeUninitializedCapacity: bytes.count * 4 + 16) { buffer in
            let output = UnsafeMutableRawBufferPointer(buffer)
            let body = bytes.withUnsafeBytes { charset.convert($0, into: output) }
            isWhole = body.read == bytes.count
            return body.written + charset.convert(nil, into: .init(rebasing: output[body.written...])).written
        }
        return isWhole ? text : nil
    }

    /// Cards and recordings begin with an ASCII character, whose zero bytes give the width away where there is no mark.
    package static func wideEncoding(of bytes: [UInt8]) -> String? {
        guard bytes.count >= 4 else { return nil }
        return switch (bytes[0], bytes[1], bytes[2], bytes[3]) {
        case (0, 0, _, _): "UTF-32BE"
        case (_, _, 0, 0): "UTF-32LE"
        case (0xFE, 0xFF, _, _), (0, _, _, _): "UTF-16BE"
        case (0xFF, 0xFE, _, _), (_, 0, _, _): "UTF-16LE"
        default: nil
        }
    }
}
