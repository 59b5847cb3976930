/// Reads NTT Docomo's MECARD, the short form in many QR codes: `MECARD:N:Olsen,Mira;TEL:112;;`.
enum MECARDReader {
    static let start = "MECARD:"

    static func read(_ input: ByteReader, decoder: TextDecoder, each: (ImportedCard) throws -> Void) throws {
        var card = ""
        while try input.peek() != nil {
            var bytes: [UInt8] = []
            let number = input.line
            try input.readLine(into: &bytes)
            let line = try decoder.text(bytes, line: number)
            if line.trimmed.uppercased().hasPrefix(start), !card.isEmpty {
                try each(parse(card.trimmed))
                card = ""
            }
            card += line + "\n"
            guard card.utf8.count <= ProfileLimits.contact.allTextBytes else {
                throw ProfileError("The MECARD at line \(number) is far too long.")
            }
        }
        try each(parse(card.trimmed))
    }

    private static func parse(_ text: String) -> ImportedCard {
        var builder = CardBuilder()
        for item in String(text.dropFirst(start.count)).escapedParts(partedAt: ";") {
            guard let colon = item.firstIndex(of: ":") else {
                builder.keep(item.trimmed, labelled: nil)
                continue
            }
            let name = String(item[..<colon]).trimmed.uppercased()
            let raw = String(item[colon...].dropFirst())
            let parts = raw.vCardParts(partedAt: ",")
            let whole = raw.vCardParts(partedAt: nil)[0]
            switch name {
            case "N" where parts.count == 1: builder.add(Entry(whole), to: .name)
            case "N": builder.add(Entry(parts: parts), to: .nameParts)
            case "SOUND": builder.add(Entry(parts: parts.count == 1 ? ["", whole] : parts), to: .reading)
            case "TEL-AV": builder.add(Entry(whole, label: "video"), to: .phones)
            case "BDAY": builder.add(Entry(Birthday.standardForm(of: whole) ?? whole), to: .birthday)
            case "ADR":
                builder.add(parts.count == 7 ? PostalAddress.entry(fromVCard: parts) : Entry(whole), to: .addresses)
            case "MEMO": builder.add(Entry(whole), to: .note)
            default:
                if let row = FieldDefinition.byVCardName[name] {
                    builder.add(Entry(whole), to: row.field)
                } else {
                    builder.keep(whole, labelled: name)
                }
            }
        }
        return builder.finished()
    }
}
