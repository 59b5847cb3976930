import FoundationEssentials

/// Writes vCard 3.0, the version that every address book reads.
package enum VCardWriter {
    static let idProperty = "X-SHAKEMATCH-ID"
    private static let lineBytes = 75

    /// The UID holds the sender's key, so that nobody can replace another's entry in an address book by taking their id.
    package static func card(for contact: Contact) -> [UInt8] {
        let id = contact.profile.texts(of: .id)
        return card(
            for: contact.profile,
            identity: [("UID", ([contact.device] + id).joined(separator: "-"))] + id.map { (idProperty, $0) }
                + [("REV", contact.receivedAt.formatted(.iso8601))])
    }

    package static func card(forOwn profile: Profile) -> [UInt8] {
        card(for: profile, identity: profile.texts(of: .id).map { ("UID", $0) })
    }

    private static func card(for profile: Profile, identity: [(String, String)]) -> [UInt8] {
        let name = profile.texts(of: .name).first ?? profile.displayName
        // Phones show N rather than FN. The last word as the family name is a guess, but it keeps the words' order.
        let words = name.safeForTerminal.split(separator: " ").map { escaped(String($0)) }
        let structured =
            words.count > 1 ? [words[words.count - 1], words.dropLast().joined(separator: " ")] : ["", words.joined()]
        var lines = ["BEGIN:VCARD", "VERSION:3.0", "FN:" + escaped(name), "N:\(structured[0]);\(structured[1]);;;"]
        let fields: [(String, ProfileField)] = [
            ("ORG", .organisation), ("TITLE", .title), ("EMAIL;TYPE=INTERNET", .emails), ("TEL", .phones),
            ("URL", .links), ("NOTE", .note),
        ]
        for (property, field) in fields { lines += profile.texts(of: field).map { property + ":" + escaped($0) } }
        lines += identity.map { $0 + ":" + escaped($1) }
        if let picture = profile.userImage, let format = PictureFormat(of: picture) {
            lines.append("PHOTO;ENCODING=b;TYPE=\(format.rawValue):" + picture.base64EncodedString())
        }
        var bytes: [UInt8] = []
        for line in lines + ["END:VCARD"] { fold(Array(line.utf8)[...], into: &bytes) }
        return bytes
    }

    private static func escaped(_ text: String) -> String {
        var result = ""
        for scalar in text.safeForFiles.unicodeScalars {
            if scalar == "\\" || scalar == "," || scalar == ";" || scalar == "\n" { result.unicodeScalars.append("\\") }
            result.unicodeScalars.append(scalar == "\n" ? "n" : scalar)
        }
        return result
    }

    private static func fold(_ line: ArraySlice<UInt8>, into bytes: inout [UInt8]) {
        var (rest, room) = (line, lineBytes)
        while rest.count > room {
            var end = rest.startIndex + room
            // Many readers decode each line by itself, so a character stays in one piece.
            while UTF8.isContinuation(rest[end]) { end -= 1 }
            bytes += rest[..<end] + [0x0D, 0x0A, 0x20]
            (rest, room) = (rest[end...], lineBytes - 1)
        }
        bytes += rest + [0x0D, 0x0A]
    }
}
