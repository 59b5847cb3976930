import FoundationEssentials
import ShakeText

/// Writes contacts for a spreadsheet, with a column for each key of their JSON.
enum CSVWriter {
    static let columns = [
        "id", "receivedAt", "firstMetAt", "timesMet", "device", "userName", "userID", "emails", "phones", "links",
        "organisation", "title", "note", "ownNote", "tags", "events",
    ]
    private static let fields: [ProfileField] = [.name, .id, .emails, .phones, .links, .organisation, .title, .note]

    static func row(for contact: Contact) -> [UInt8] {
        var row = CSVRow()
        row.add(bare: String(contact.id))
        row.add(bare: contact.receivedAt.timestamp)
        row.add(bare: contact.firstMetAt.timestamp)
        row.add(bare: String(contact.timesMet))
        row.add(contact.device)
        for field in fields { row.add(contact.profile.texts(of: field)) }
        row.add(contact.ownNote ?? "")
        row.add(contact.tags)
        row.add(contact.meetings.events)
        return row.finished()
    }
}

/// One line of CSV as a spreadsheet opens it: UTF-8 after a byte order mark, and no cell that is a formula.
struct CSVRow {
    private var bytes = [UInt8](roomFor: nil)

    static func heading(_ columns: [String]) -> [UInt8] {
        Charset.byteOrderMark + (columns.joined(separator: ",") + "\r\n").utf8
    }

    /// For a text that is known to need no quotes and no guard.
    mutating func add(bare text: String) {
        bytes.append(text: text)
        bytes.append(UInt8(ascii: ","))
    }

    mutating func add(_ list: [String]) {
        add(list.count == 1 ? list[0] : list.joined(separator: ", "))
    }

    mutating func add(_ raw: String) {
        let text = raw.safeForFiles
        guard !text.isEmpty else { return add(bare: "") }
        bytes.append(UInt8(ascii: "\""))
        // As a number, 0123 would lose its zero and a long one its last digits.
        let isDigits = text.utf8.allSatisfy { (0x30...0x39).contains($0) }
        let wouldBeSpoilt = isDigits && (text.hasPrefix("0") || text.utf8.count > 11)
        let first = text.unicodeScalars.first { !Self.isPadding($0) }
        if wouldBeSpoilt || first == "\t" || first == "\n" { bytes.append(UInt8(ascii: "'")) }
        // A spreadsheet that is set to semicolons or tabs starts a new cell at those too, and at a line's end.
        var rest = text
        while let end = rest.utf8.firstIndex(where: { $0 == UInt8(ascii: ";") || $0 == 0x09 || $0 == 0x0A }) {
            append(piece: String(rest.unicodeScalars[...end]))
            rest = String(rest.unicodeScalars[rest.utf8.index(after: end)...])
        }
        append(piece: rest)
        add(bare: "\"")
    }

    consuming func finished() -> [UInt8] {
        bytes.removeLast()
        bytes.append(text: "\r\n")
        return bytes
    }

    private mutating func append(piece: String) {
        switch piece.unicodeScalars.first(where: { !Self.isPadding($0) }) {
        case "=", "+", "-", "@", "＝", "＋", "－", "＠": bytes.append(UInt8(ascii: "'"))
        default: break
        }
        bytes.append(text: piece, escaping: { $0 == UInt8(ascii: "\"") }, with: { _ in "\"\"" })
    }

    /// What a spreadsheet may skip on its way to a formula.
    private static func isPadding(_ scalar: Unicode.Scalar) -> Bool {
        scalar.isASCII ? scalar == " " || scalar == "\"" : scalar.properties.isWhitespace
    }
}
