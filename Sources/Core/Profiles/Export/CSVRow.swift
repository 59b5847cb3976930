import ShakeText

/// One line of CSV as a spreadsheet opens it: UTF-8 after a byte order mark, and no cell that is a formula.
struct CSVRow {
    /// What spreadsheets take to mean that a cell is text.
    static let apostrophe: Unicode.Scalar = "'"
    /// Does the same, unseen, in a file for an address book, which would show an apostrophe.
    static let wordJoiner: Unicode.Scalar = "\u{2060}"

    private let formulaGuard: Unicode.Scalar
    private var bytes = [UInt8](roomFor: nil)

    init(formulaGuard: Unicode.Scalar) {
        self.formulaGuard = formulaGuard
    }

    static func heading(_ columns: [String]) -> [UInt8] {
        Charset.byteOrderMark + (columns.joined(separator: ",") + "\r\n").utf8
    }

    /// A cell without the guards that `add` has put into it.
    static func unguarded(_ cell: String) -> String {
        guard cell.unicodeScalars.contains(where: { $0 == apostrophe || $0 == wordJoiner }) else { return cell }
        let bare = pieces(of: cell).enumerated().map { index, piece in
            let rest = String(piece.unicodeScalars.dropFirst())
            let isGuarded = piece.unicodeScalars.first == apostrophe || piece.unicodeScalars.first == wordJoiner
            return isGuarded && (isFormula(rest) || (index == 0 && wouldBeSpoilt(rest))) ? rest : piece
        }
        return bare.joined()
    }

    /// For a text that is known to need no quotes and no guard.
    mutating func add(bare text: String) {
        bytes.append(text: text)
        bytes.append(UInt8(ascii: ","))
    }

    mutating func add(_ list: [String], partedBy joint: String) {
        add(list.count > 1 ? list.joined(separator: joint) : list.first ?? "")
    }

    mutating func add(_ entries: [Entry], partedBy joint: String, as text: (Entry) -> String) {
        add(entries.count > 1 ? entries.map(text).joined(separator: joint) : entries.first.map(text) ?? "")
    }

    mutating func add(_ raw: String) {
        guard !raw.isEmpty else { return bytes.append(UInt8(ascii: ",")) }
        bytes.append(UInt8(ascii: "\""))
        let startsWithLetter = (raw.utf8.first ?? 0) > UInt8(ascii: "@")
        if startsWithLetter, bytes.append(ifPlain: raw, isSpecial: { $0 == UInt8(ascii: "\"") || Self.isCellEnd($0) }) {
            return add(bare: "\"")
        }
        var text = raw.safeForFiles
        if formulaGuard == Self.apostrophe, Self.wouldBeSpoilt(text) { bytes += formulaGuard.utf8 }
        if text.withUTF8({ $0.hasByte(where: Self.isCellEnd) }) {
            for piece in Self.pieces(of: text) { append(piece: piece) }
        } else {
            append(piece: text)
        }
        add(bare: "\"")
    }

    consuming func finished() -> [UInt8] {
        bytes.removeLast()
        bytes.append(text: "\r\n")
        return bytes
    }

    private mutating func append(piece: String) {
        if Self.isFormula(piece) { bytes += formulaGuard.utf8 }
        bytes.append(text: piece, escaping: { $0 == UInt8(ascii: "\"") }, with: { _ in "\"\"" })
    }

    /// A spreadsheet that is set to semicolons or tabs starts a new cell at those too, and at a line's end.
    private static func isCellEnd(_ byte: UInt8) -> Bool { byte == UInt8(ascii: ";") || byte == 0x09 || byte == 0x0A }

    /// The text cut after each `isCellEnd`.
    private static func pieces(of text: String) -> [String] {
        var pieces: [[UInt8]] = [[]]
        for byte in text.utf8 {
            pieces[pieces.count - 1].append(byte)
            if isCellEnd(byte) { pieces.append([]) }
        }
        return pieces.map { String(decoding: $0, as: UTF8.self) }
    }

    private static func isFormula(_ piece: String) -> Bool {
        switch piece.unicodeScalars.first(where: { !isPadding($0) }) {
        case "=", "+", "-", "@", "＝", "＋", "－", "＠": true
        default: false
        }
    }

    /// As a number, 0123 would lose its zero and a long one its last digits.
    private static func wouldBeSpoilt(_ text: String) -> Bool {
        let first = text.unicodeScalars.first { !isPadding($0) }
        var text = text
        let isDigits = !text.withUTF8 { $0.hasByte { $0 &- 0x30 > 9 } }
        return first == "\t" || first == "\n" || (isDigits && (first == "0" || text.utf8.count > 11))
    }

    /// What a spreadsheet may skip on its way to a formula.
    private static func isPadding(_ scalar: Unicode.Scalar) -> Bool {
        scalar.isASCII ? scalar == " " || scalar == "\"" : scalar.properties.isWhitespace
    }
}
