import Glibc

/// Text in the encodings that address books use, converted by the C library.
enum Charset {
    /// Writers name the old standard, but use its vendor's larger successor.
    private static let successors = [
        "SHIFT_JIS": "CP932", "SHIFT-JIS": "CP932", "SJIS": "CP932", "X-SJIS": "CP932", "GB2312": "GB18030",
        "KS_C_5601-1987": "CP949", "EUC-KR": "CP949", "ISO-8859-1": "CP1252", "ISO-8859-8-I": "ISO-8859-8",
    ]

    /// Nil if the encoding is unknown or the bytes aren't in it.
    static func decode(_ bytes: [UInt8], from name: String) -> String? {
        // A slash would pass options to iconv.
        guard (1...40).contains(name.utf8.count), name.utf8.allSatisfy({ $0 > 0x20 && $0 < 0x7F && $0 != 0x2F }),
            let converter = iconv_open("UTF-8", successors[name.uppercased()] ?? name),
            Int(bitPattern: converter) != -1
        else { return nil }
        defer { iconv_close(converter) }
        var input = bytes.map { CChar(truncatingIfNeeded: $0) }
        var succeeded = false
        let text = String(unsafeUninitializedCapacity: bytes.count * 4 + 16) { output in
            output.withMemoryRebound(to: CChar.self) { output in
                input.withUnsafeMutableBufferPointer { input in
                    var (source, unread) = (input.baseAddress, input.count)
                    var (target, room) = (output.baseAddress, output.count)
                    // Some converters hold a letter back in case an accent follows; the second call lets it go.
                    succeeded =
                        iconv(converter, &source, &unread, &target, &room) != -1
                        && iconv(converter, nil, nil, &target, &room) != -1
                    return output.count - room
                }
            }
        }
        return succeeded ? text : nil
    }

    /// A whole file's bytes with UTF-16 and UTF-32 turned into UTF-8, and no byte order mark.
    static func narrowed(_ bytes: [UInt8]) -> [UInt8] {
        let narrow = wideEncoding(of: bytes).flatMap { decode(bytes, from: $0) }.map { Array($0.utf8) } ?? bytes
        return narrow.starts(with: byteOrderMark) ? Array(narrow.dropFirst(byteOrderMark.count)) : narrow
    }

    static let byteOrderMark: [UInt8] = [0xEF, 0xBB, 0xBF]

    /// Both formats begin with an ASCII character, so its zero bytes give the width away where there is no mark.
    private static func wideEncoding(of bytes: [UInt8]) -> String? {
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
