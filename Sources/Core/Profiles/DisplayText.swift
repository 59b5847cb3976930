extension Unicode.Scalar {
    /// Steers a terminal or the direction of the text around it, rather than being text.
    var isSteering: Bool {
        switch value {
        case 0..<0x20, 0x7F...0x9F, 0x2028...0x202E, 0x2066...0x206F, 0x061C, 0x200E, 0x200F, 0xFEFF, 0xFFF9...0xFFFB:
            true
        default: false
        }
    }

    /// The blocks that Unicode's East Asian Width calls wide or full-width.
    fileprivate var isWide: Bool {
        switch value {
        case 0x1100...0x115F, 0x2E80...0x303E, 0x3041...0xA4CF, 0xA960...0xA97F, 0xAC00...0xD7A3, 0xF900...0xFAFF,
            0xFE10...0xFE19, 0xFE30...0xFE6F, 0xFF01...0xFF60, 0xFFE0...0xFFE6, 0x16FE0...0x1B2FF, 0x1F200...0x1F2FF,
            0x20000...0x3FFFD:
            true
        default: properties.isEmojiPresentation
        }
    }

    fileprivate var columns: Int {
        switch properties.generalCategory {
        case .nonspacingMark, .enclosingMark, .format, .control: 0
        default: (0x1160...0x11FF).contains(value) ? 0 : isWide ? 2 : 1
        }
    }
}

extension Character {
    fileprivate var columns: Int {
        // Looking up a character's properties is slow, and printable ASCII and Latin letters need none.
        if let first = utf8.first,
            (utf8.count == 1 && (0x20..<0x7F).contains(first)) || (utf8.count == 2 && (0xC3..<0xCC).contains(first))
        {
            return 1
        }
        let isEmoji = unicodeScalars.contains { $0.value == 0xFE0F || $0.properties.isEmojiPresentation }
        return isEmoji ? 2 : unicodeScalars.reduce(0) { $0 + $1.columns }
    }
}

extension String {
    /// Only printable ASCII and the Latin letters up to U+02FF, each one column wide. Most text is, and is quick to show.
    private var isPlain: Bool {
        var text = self
        return text.withUTF8 { bytes in
            guard bytes.hasByte(where: { $0 &- 0x20 >= 0x5F }) else { return true }
            // Of the two-byte characters, U+0080 to U+009F are controls, and U+00AD is an unseen hyphen.
            let isOdd = { (lead: UInt8, next: UInt8) in lead == 0xC2 && (next < 0xA0 || next == 0xAD) }
            return !bytes.contains { $0 < 0x20 || $0 == 0x7F || $0 >= 0xCC }
                && !zip(bytes, bytes.dropFirst()).contains(where: isOdd)
        }
    }

    var hasSteering: Bool { !isPlain && unicodeScalars.contains(where: \.isSteering) }

    /// One line with no escapes, control characters or direction overrides. Every script and emoji is kept.
    package var safeForTerminal: String {
        guard hasSteering else { return self }
        var safe = ""
        for scalar in unicodeScalars {
            if !scalar.isSteering {
                safe.unicodeScalars.append(scalar)
            } else if scalar.properties.isWhitespace, safe.utf8.last != 0x20 {
                safe.append(" ")
            }
        }
        return safe
    }

    /// The lines of a text that may have several, each of them safe for a terminal.
    package var safeLines: [String] {
        split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).map { String($0).safeForTerminal }
    }

    /// The text with one kind of line end, and no control characters or direction overrides but tabs and marks.
    package var safeForFiles: String {
        guard hasSteering else { return self }
        var safe = ""
        var previous = Unicode.Scalar(0 as UInt8)
        for scalar in unicodeScalars {
            defer { previous = scalar }
            if Character(scalar).isNewline {
                if scalar != "\n" || previous != "\r" { safe += "\n" }
            } else if !scalar.isSteering || "\t\u{061C}\u{200E}\u{200F}".unicodeScalars.contains(scalar) {
                safe.unicodeScalars.append(scalar)
            }
        }
        return safe
    }

    /// How many columns of a terminal the text takes.
    package var displayWidth: Int {
        isPlain ? utf8.count { !UTF8.isContinuation($0) } : reduce(0) { $0 + $1.columns }
    }

    /// The text cut to this many columns, with an ellipsis if some of it had to go.
    package func truncated(toWidth width: Int) -> String {
        guard displayWidth > width else { return self }
        var used = 1
        let kept = prefix { character in
            used += character.columns
            return used <= width
        }
        return kept + "…"
    }

    /// The text with spaces after it to fill this many columns.
    package func padded(toWidth width: Int) -> String {
        self + String(repeating: " ", count: max(width - displayWidth, 0))
    }

    /// The text without white space at either end.
    package var trimmed: String {
        let isVisibleASCII = { (byte: UInt8?) in (0x21..<0x7F).contains(byte ?? 0) }
        if isVisibleASCII(utf8.first), isVisibleASCII(utf8.last) { return self }
        var rest = unicodeScalars.drop(while: \.properties.isWhitespace)
        while rest.last?.properties.isWhitespace == true { rest = rest.dropLast() }
        return String(rest)
    }

    /// The text for comparing and searching: lower case, single spaces, no accents on Latin letters, nothing invisible.
    package var folded: String {
        var plain = ""
        for scalar in lowercased().safeForTerminal.unicodeScalars {
            switch scalar.value {
            case 0..<0x80: plain.unicodeScalars.append(scalar)
            case 0xDF: plain += "ss"
            case 0x131: plain += "i"
            case 0x3C2: plain += "σ"
            case 0x300...0x36F: break
            case 0xC0...0x24F, 0x1E00...0x1EFF: plain += scalar.baseLetter
            case 0xFF01...0xFF5E: plain.unicodeScalars.append(Unicode.Scalar(UInt8(scalar.value - 0xFEE0)))
            default: if !scalar.properties.isDefaultIgnorableCodePoint { plain.unicodeScalars.append(scalar) }
            }
        }
        return plain.split(whereSeparator: \.isWhitespace).joined(separator: " ")
    }
}

extension Unicode.Scalar {
    /// "e" for "é", read from a name such as LATIN SMALL LETTER E WITH ACUTE: decomposition would need all of ICU.
    fileprivate var baseLetter: String {
        let words = (properties.name ?? "").split(separator: " ")
        return words.count > 5 && words[3].count == 1 && words[4] == "WITH" ? words[3].lowercased() : String(self)
    }
}

extension UnsafeBufferPointer<UInt8> {
    /// Like `contains(where:)`, but with no early way out, so that the compiler tests many bytes at once.
    @inline(__always) func hasByte(where test: (UInt8) -> Bool) -> Bool {
        var found: UInt8 = 0
        for index in indices { found |= test(self[index]) ? 1 : 0 }
        return found != 0
    }
}
