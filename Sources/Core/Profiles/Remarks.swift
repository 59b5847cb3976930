/// The rules for what the user writes about contacts and cards: notes, tags and names.
package enum Remarks {
    package static let mostTags = 200
    private static let nameBytes = 128

    /// Nil if it is blank.
    package static func note(_ text: String?) throws(ProfileError) -> String? {
        guard let note = text?.trimmed, !note.isEmpty else { return nil }
        guard note.utf8.count <= ProfileLimits.contact.noteBytes else {
            throw ProfileError(
                "A note may have \(ProfileLimits.contact.noteBytes) bytes, and this has \(note.utf8.count).")
        }
        return note
    }

    /// Two notes on one person as one, with neither said twice.
    package static func joining(_ first: String?, _ second: String?) -> String? {
        guard let first = first?.nonEmpty, let second = second?.nonEmpty else { return first?.nonEmpty ?? second }
        let lines = { (note: String) in Set(note.split(whereSeparator: \.isNewline).map { String($0).folded }) }
        if lines(first).isSuperset(of: lines(second)) { return first }
        return lines(second).isSuperset(of: lines(first)) ? second : first + "\n" + second
    }

    /// Commas separate tags. A leading "#" is no part of one, and tags that differ only in case or accents are one.
    package static func tags(_ texts: [String]) throws(ProfileError) -> [String] {
        var tags: [String] = []
        var seen: Set<String> = []
        for word in texts.flatMap({ $0.split(separator: ",") }) {
            let bare = String(word.drop { $0 == "#" || $0.isWhitespace })
            if let tag = try name(bare, of: "A tag"), seen.insert(tag.folded).inserted { tags.append(tag) }
            guard tags.count <= mostTags else { throw ProfileError("A contact may have \(mostTags) tags.") }
        }
        return tags
    }

    /// Nil if it is blank.
    package static func event(_ text: String?) throws(ProfileError) -> String? {
        try name(text ?? "", of: "An event's name")
    }

    /// One short line, or nil if it is blank.
    package static func name(_ text: String, of subject: String) throws(ProfileError) -> String? {
        let name = text.safeForTerminal.trimmed
        guard name.utf8.count <= nameBytes else {
            throw ProfileError("\(subject) may have \(nameBytes) bytes, and this has \(name.utf8.count).")
        }
        return name.isEmpty ? nil : name
    }
}
