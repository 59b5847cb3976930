import CShakeText
import Glibc

extension String {
    /// Letters that Unicode does not decompose, though people type them as the plain letter.
    private static let plainLetters: [Unicode.Scalar: Unicode.Scalar] = [
        "ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ŧ": "t", "ı": "i",
    ]

    /// The text without its differences of case, width, accents and kana type, and without invisible characters.
    package var searchForm: String {
        if utf8.allSatisfy({ $0 < 0x80 }) { return lowercased() }
        var plain = ""
        for scalar in mapped(by: shake_folding).unicodeScalars {
            switch scalar {
            case "\u{300}"..."\u{36F}": break
            // Each katakana lies this far after its hiragana.
            case "ァ"..."ヶ": plain.unicodeScalars.append(Unicode.Scalar(scalar.value - 0x60) ?? scalar)
            default: plain.unicodeScalars.append(scalar.isASCII ? scalar : Self.plainLetters[scalar] ?? scalar)
            }
        }
        return plain.mapped(by: shake_nfc)
    }

    /// Unicode's NFKC, which turns full-width letters and digits into the usual ones.
    package var compatibilityForm: String { mapped(by: shake_nfkc) }

    private func mapped(by options: utf8proc_option_t) -> String {
        var result: UnsafeMutablePointer<UInt8>?
        defer { free(result) }
        var text = self
        let count = text.withUTF8 { utf8proc_map($0.baseAddress, $0.count, &result, options) }
        return count < 0 ? self : String(decoding: UnsafeBufferPointer(start: result, count: count), as: UTF8.self)
    }
}

extension Character {
    /// How many columns of a terminal it takes.
    package var columns: Int {
        // Looking up a scalar's properties would take a third of a listing's time.
        if utf8.count == 1 { return utf8.reduce(0) { $0 + Int(utf8proc_charwidth(Int32($1))) } }
        let isEmoji = unicodeScalars.contains { $0 == "\u{FE0F}" || $0.properties.isEmojiPresentation }
        // The vowel and final of a Korean syllable that is spelt out lie inside its first letter's columns.
        let spacing = unicodeScalars.filter { !(0x1160...0x11FF).contains($0.value) }
        return isEmoji ? 2 : spacing.reduce(0) { $0 + Int(utf8proc_charwidth(Int32($1.value))) }
    }
}
