import FoundationEssentials

/// Writes vCard 3.0, the version that every address book reads.
package struct VCardWriter {
    /// Properties that let our own import take back exactly what was exported.
    enum Own {
        static let id = "X-SHAKEMATCH-ID"
        static let note = "X-SHAKEMATCH-NOTE"
        static let meeting = "X-SHAKEMATCH-MEETING"
        /// FN is only a stand-in, since a vCard must have one.
        static let nameless = "X-SHAKEMATCH-NAMELESS"
    }

    private static let lineBytes = 75
    /// The labels that address books know as a TYPE. Any other is written as Apple and Google write their own.
    private static let types: Set<Substring> = [
        "work", "home", "cell", "fax", "pager", "main", "other", "iphone", "car", "text", "video", "msg", "isdn",
    ]

    private var bytes: [UInt8]
    private var lineStart = 0
    private var groups = 0

    package static func card(for contact: Contact) -> [UInt8] {
        let profile = contact.profile
        let events = contact.meetings.events
        var card = VCardWriter(profile, remarks: remarks(ownNote: contact.ownNote, events: events))
        card.line("UID:", contact.uid)
        card.line(Own.id + ":", profile.userID)
        card.line("REV:", contact.receivedAt.timestamp)
        card.line("CATEGORIES:", contact.tags, partedBy: ",")
        card.line(Own.note + ":", contact.ownNote)
        for event in events {
            let first = contact.meetings.first { $0.event == event }?.at ?? contact.receivedAt
            card.line(Own.meeting + ":", [first.timestamp, event], partedBy: ";")
        }
        return card.finished(with: profile.userImage)
    }

    package static func card(forOwn profile: Profile) -> [UInt8] {
        var card = VCardWriter(profile, remarks: "")
        card.line("UID:", profile.userID)
        return card.finished(with: profile.userImage)
    }

    /// The user's own words, for under the sender's note: an address book shows no other place for them.
    static func remarks(ownNote: String?, events: [String]) -> String {
        let met = events.isEmpty ? [] : ["Met at " + events.joined(separator: ", ")]
        return (met + (ownNote.map { ["My note: " + $0] } ?? [])).joined(separator: "\n")
    }

    static func isType(_ label: String) -> Bool {
        label.split(separator: ",", omittingEmptySubsequences: false).allSatisfy(types.contains)
    }

    private init(_ profile: Profile, remarks: String) {
        bytes = [UInt8](roomFor: profile.userImage)
        bytes.append(text: "BEGIN:VCARD\r\nVERSION:3.0\r\n")
        lineStart = bytes.count
        writeName(of: profile)
        line("ORG:", profile.organisation)
        line("TITLE:", profile.title)
        for email in profile.emails {
            line("EMAIL", email, labelled: profile.labels[email], or: "EMAIL;TYPE=INTERNET:")
        }
        for phone in profile.phones { line("TEL", phone, labelled: profile.labels[phone], or: "TEL:") }
        for link in profile.links where !link.isEmpty {
            // A URI isn't text, so its commas and semicolons stay bare.
            bytes.append(text: "URL:")
            append(link, escapingPunctuation: false)
            endLine()
        }
        let notes = remarks.isEmpty ? profile.note : (profile.texts(of: .note) + [remarks]).joined(separator: "\n\n")
        line("NOTE:", notes)
    }

    private mutating func writeName(of profile: Profile) {
        line("FN:", profile.has(.name) ? profile.userName : profile.displayName)
        bytes.append(text: "N:")
        for (index, part) in profile.partsForAddressBooks.texts.enumerated() {
            if index > 0 { bytes.append(UInt8(ascii: ";")) }
            // Middle names and honours are lists, such as "Jr.,M.D.".
            guard index >= 2, !part.isEmpty else {
                append(part)
                continue
            }
            append(part.unicodeScalars.split(separator: ",", omittingEmptySubsequences: false).map(String.init), ",")
        }
        endLine()
        if profile.isOrganisation { line("X-ABShowAs:", "COMPANY") }
        if !profile.has(.name) { line(Own.nameless + ":", "1") }
    }

    private mutating func line(_ name: String, _ text: String, labelled label: String?, or unlabelled: String) {
        guard let label, !label.isEmpty, !text.isEmpty else { return line(unlabelled, text) }
        if Self.isType(label) {
            return line("\(name);TYPE=\(label.uppercased()):", text)
        }
        groups += 1
        line("item\(groups).\(name):", text)
        line("item\(groups).X-ABLabel:", label)
    }

    private mutating func line(_ opening: String, _ text: String?) {
        guard let text, !text.isEmpty else { return }
        bytes.append(text: opening)
        append(text)
        endLine()
    }

    private mutating func line(_ opening: String, _ parts: [String], partedBy separator: String) {
        guard !parts.isEmpty else { return }
        bytes.append(text: opening)
        append(parts, separator)
        endLine()
    }

    private mutating func append(_ parts: [String], _ separator: String) {
        for (index, part) in parts.enumerated() {
            if index > 0 { bytes.append(text: separator) }
            append(part)
        }
    }

    private mutating func append(_ text: String, escapingPunctuation: Bool = true) {
        bytes.append(text: text.safeForFiles) { byte in
            byte == UInt8(ascii: "\\") || byte == 0x0A
                || (escapingPunctuation && (byte == UInt8(ascii: ",") || byte == UInt8(ascii: ";")))
        } with: { byte in
            byte == 0x0A ? "\\n" : "\\" + String(Unicode.Scalar(byte))
        }
    }

    private mutating func endLine() {
        if bytes.count - lineStart > Self.lineBytes {
            let line = Array(bytes[lineStart...])
            bytes.removeLast(line.count)
            line.withUnsafeBytes { fold($0) }
        }
        bytes.append(text: "\r\n")
        lineStart = bytes.count
    }

    /// Continues the present line, which may hold a few bytes already.
    private mutating func fold(_ text: UnsafeRawBufferPointer) {
        var start = 0
        var room = Self.lineBytes - (bytes.count - lineStart)
        while text.count - start > room {
            var end = start + room
            // Many readers decode each line by itself, so a character stays in one piece.
            while UTF8.isContinuation(text[end]) { end -= 1 }
            bytes.append(contentsOf: UnsafeRawBufferPointer(rebasing: text[start..<end]))
            bytes.append(0x0D)
            bytes.append(0x0A)
            bytes.append(0x20)
            start = end
            room = Self.lineBytes - 1
        }
        bytes.append(contentsOf: UnsafeRawBufferPointer(rebasing: text[start...]))
    }

    private mutating func finished(with picture: Data?) -> [UInt8] {
        if let picture, let format = PictureFormat(of: picture) {
            bytes.append(text: "PHOTO;ENCODING=b;TYPE=\(format.rawValue):")
            picture.base64EncodedData().withUnsafeBytes { fold($0) }
            bytes.append(text: "\r\n")
        }
        bytes.append(text: "END:VCARD\r\n")
        return bytes
    }
}

extension Profile {
    /// Whether the card is a company's own, and not a person's.
    fileprivate var isOrganisation: Bool {
        nameParts == nil && has(.organisation) && (userName == organisation || !has(.name))
    }

    /// Phones show these rather than the name. A name whose parts aren't known stays whole, as the given name.
    var partsForAddressBooks: NameParts {
        if let nameParts, !nameParts.isEmpty { return nameParts }
        return isOrganisation ? NameParts() : NameParts(given: has(.name) ? userName : displayName)
    }
}
