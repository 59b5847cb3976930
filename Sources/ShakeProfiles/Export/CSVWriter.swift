import FoundationEssentials

/// Writes contacts as a spreadsheet opens them: UTF-8 with a byte order mark, and no cell that is a formula.
enum CSVWriter {
    static let header =
        Charset.byteOrderMark
        + Array(
            "id,receivedAt,firstMetAt,timesMet,device,userName,userID,emails,phones,links,organisation,title,note\r\n"
                .utf8)

    static func row(for contact: Contact) -> [UInt8] {
        let fields: [ProfileField] = [.name, .id, .emails, .phones, .links, .organisation, .title, .note]
        let facts = [
            String(contact.id), contact.receivedAt.formatted(.iso8601), contact.firstMetAt.formatted(.iso8601),
            String(contact.timesMet), cell(contact.device),
        ]
        let texts = fields.map { cell(contact.profile.texts(of: $0).joined(separator: ", ")) }
        return Array((facts + texts).joined(separator: ",").utf8) + [0x0D, 0x0A]
    }

    private static func cell(_ raw: String) -> String {
        let text = raw.safeForFiles
        guard !text.isEmpty else { return "" }
        // As a number, 0123 would lose its zero and a long one its last digits.
        let isDigits = text.utf8.allSatisfy { (0x30...0x39).contains($0) }
        var cell = isDigits && (text.hasPrefix("0") || text.utf8.count > 11) ? "\"'" : "\""
        // A spreadsheet that is set to semicolons or tabs starts a new cell at those too, and at a line's end.
        var (atStart, lead) = (true, "")
        for scalar in text.unicodeScalars {
            let piece = scalar == "\"" ? "\"\"" : String(scalar)
            if scalar == ";" || scalar == "\t" || scalar == "\n" {
                cell += (cell == "\"" && scalar != ";" ? "'" : "") + lead + piece
                (atStart, lead) = (true, "")
            } else if !atStart {
                cell += piece
            } else if scalar == "\"" || scalar.properties.isWhitespace {
                lead += piece
            } else {
                cell += ("=+-@＝＋－＠".unicodeScalars.contains(scalar) ? "'" : "") + lead + piece
                (atStart, lead) = (false, "")
            }
        }
        return cell + lead + "\""
    }
}
