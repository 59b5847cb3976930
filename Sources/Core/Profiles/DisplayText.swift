import ShakeText

extension Unicode.Scalar {
    /// Steers a terminal or the direction of the text around it, rather than being text.
    var isSteering: Bool {
        switch value {
        case 0..<0x20, 0x7F...0x9F, 0x2028...0x202E, 0x2066...0x206F, 0x061C, 0x200E, 0x200F, 0xFEFF, 0xFFF9...0xFFFB:
            true
        default: false
        }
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

    /// The text as it is compared and searched: its `searchForm` on one line, with single spaces.
    package var folded: String {
        let words = safeForTerminal.searchForm.utf8.split(separator: UInt8(ascii: " "))
        return String(decoding: Array(words.joined(separator: " ".utf8)), as: UTF8.self)
    }

    /// Nil if the text is empty.
    package var nonEmpty: String? { isEmpty ? nil : self }
}

extension Array where Element: Hashable {
    /// Each element once, in order.
    package var distinct: [Element] {
        guard count > 1 else { return self }
        var seen: Set<Element> = []
        return filter { seen.insert($0).inserted }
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
