// vCard's backslash escapes.
extension String {
    var vCardEscaped: String {
        var bytes: [UInt8] = []
        bytes.append(vCardText: self)
        return String(decoding: bytes, as: UTF8.self)
    }

    /// The parts between the separators that aren't escaped, each still with its escapes. There is at least one.
    func escapedParts(partedAt separator: Unicode.Scalar?) -> [String] {
        guard let separator = separator.map(UInt8.init(ascii:)), utf8.contains(separator) else { return [self] }
        var isEscaped = false
        let parts = utf8.split(omittingEmptySubsequences: false) { byte in
            defer { isEscaped = !isEscaped && byte == UInt8(ascii: "\\") }
            return byte == separator && !isEscaped
        }
        return parts.map { String(decoding: $0, as: UTF8.self) }
    }

    /// The same parts as plain text, without white space at their ends.
    func vCardParts(partedAt separator: Unicode.Scalar?) -> [String] {
        escapedParts(partedAt: separator).map(\.unescaped.trimmed)
    }

    /// Apple and Google escape colons and quotes too. Any other backslash is just that.
    private var unescaped: String {
        guard utf8.contains(UInt8(ascii: "\\")) else { return self }
        var bytes: [UInt8] = []
        var rest = utf8[...]
        while let byte = rest.popFirst() {
            if byte == UInt8(ascii: "\\"), let escaped = rest.first, ";,\\:\"nN".utf8.contains(escaped) {
                rest.removeFirst()
                bytes.append("nN".utf8.contains(escaped) ? 0x0A : escaped)
            } else {
                bytes.append(byte)
            }
        }
        return String(decoding: bytes, as: UTF8.self)
    }
}

extension [UInt8] {
    /// - Parameter isURI: A URI isn't text, so its commas and semicolons stay bare.
    mutating func append(vCardText text: String, isURI: Bool = false) {
        let isSpecial = { (byte: UInt8) in
            byte == UInt8(ascii: "\\") || byte == 0x0A
                || (!isURI && (byte == UInt8(ascii: ",") || byte == UInt8(ascii: ";")))
        }
        if append(ifPlain: text, isSpecial: isSpecial) { return }
        append(text: text.safeForFiles, escaping: isSpecial) { byte in
            byte == 0x0A ? "\\n" : "\\" + String(Unicode.Scalar(byte))
        }
    }
}

/// What the vCard reader and writer must agree on.
enum VCard {
    // Properties that let our own import take back exactly what was exported.
    static let id = "X-SHAKEMATCH-ID"
    static let ownNote = "X-SHAKEMATCH-NOTE"
    static let meeting = "X-SHAKEMATCH-MEETING"
    /// With this, every meeting is listed. Without it, REV is the latest.
    static let timesMet = "X-SHAKEMATCH-TIMES-MET"
    /// FN is only a stand-in, since a vCard must have one.
    static let nameless = "X-SHAKEMATCH-NAMELESS"

    /// The properties for the parts of the reading, in the order of `NameParts`.
    static let reading = ["X-PHONETIC-LAST-NAME", "X-PHONETIC-FIRST-NAME", "X-PHONETIC-MIDDLE-NAME"]
    /// The scheme under which Apple keeps a handle that is no URI.
    static let handleScheme = "x-apple:"

    /// What `OtherProperty.originalOf` holds. It changes with the entry, so an edit makes the original lapse.
    static func key(of entry: Entry, in name: String) -> String {
        ([name, entry.label ?? ""] + entry.parts.filter { !$0.isEmpty }).joined(separator: "|")
    }

    /// The fields for which Google, Android and Outlook have no place, as lines for the note.
    static func linesForNote(of profile: Profile) -> String {
        guard profile.pronouns != nil || !profile.handles.isEmpty else { return "" }
        let handles = profile.handles.filter { $0.link == nil }.map { "\($0.service ?? "Handle"): \($0.name)" }
        return ((profile.pronouns.map { ["Pronouns: " + $0] } ?? []) + handles).joined(separator: "\n")
    }

    /// The user's own words, for under the sender's note: an address book shows no other place for them.
    static func remarks(ownNote: String?, events: [String]) -> String {
        guard ownNote != nil || !events.isEmpty else { return "" }
        let met = events.isEmpty ? [] : ["Met at " + events.joined(separator: ", ")]
        return (met + (ownNote.map { ["My note: " + $0] } ?? [])).joined(separator: "\n")
    }
}

extension FieldDefinition {
    static let byVCardName = Dictionary(uniqueKeysWithValues: all.compactMap { row in row.vCard.map { ($0, row) } })
}

extension PostalAddress {
    static func entry(fromVCard parts: [String]) -> Entry {
        var entry = PostalAddress().entry
        for (place, part) in zip(vCardOrder, parts) { entry.parts[place] = part }
        return entry
    }
}
