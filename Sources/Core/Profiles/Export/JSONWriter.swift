import FoundationEssentials
import ShakeText

/// A short cut for exporting many contacts, where `JSONEncoder` alone would take longer than all the rest.
///
/// It lays a contact out byte for byte as `JSONEncoder.profiles.encodeForDisplay` does, and leaves that encoder every
/// text that needs an escape.
struct JSONWriter {
    /// The encoder sorts its keys. Nil stands for `labels`.
    private static let fields = (FieldDefinition.all.map { ($0.key, Optional($0)) } + [("labels", nil)])
        .sorted { $0.0 < $1.0 }

    private var bytes: [UInt8]

    static func bytes(for contact: Contact, after separator: String) -> [UInt8] {
        var json = JSONWriter(bytes: [UInt8](roomFor: contact.profile.userImage))
        json.bytes.append(text: separator)
        json.write(contact)
        return json.bytes
    }

    private mutating func write(_ contact: Contact) {
        let latest = contact.receivedAt.timestamp
        let stamp = { [time = contact.receivedAt] (date: Date) in date == time ? latest : date.timestamp }
        bytes.append(text: "{")
        member("device", contact.device)
        member("firstMetAt", stamp(contact.firstMetAt))
        member("hasNamesake", literal: String(contact.hasNamesake))
        member("id", literal: String(contact.id))
        list("meetings", contact.meetings) { json, meeting in
            json.bytes.append(UInt8(ascii: "{"))
            json.member("at", stamp(meeting.at))
            json.member("event", meeting.event)
            json.member("gave", meeting.gave)
            json.bytes.append(UInt8(ascii: "}"))
        }
        member("ownNote", contact.ownNote)
        member("profile", literal: "{")
        for (key, row) in Self.fields { write(row, of: contact.profile, as: key) }
        bytes.append(text: "}")
        member("receivedAt", latest)
        member("revisedAt", contact.revisedAt?.timestamp)
        list("tags", contact.tags) { $0.write($1) }
        member("timesMet", literal: String(contact.timesMet))
        bytes.append(text: "}")
    }

    private mutating func write(_ row: FieldDefinition?, of profile: Profile, as key: String) {
        guard let row else {
            let labels = profile.labelsInUse
            guard !labels.isEmpty else { return }
            member(key, literal: "")
            return object(labels.map { ($0.key, $0.value) })
        }
        let entries = profile[row: row]
        if row.isList {
            list(key, entries) { $0.write($1, of: row) }
        } else if let entry = entries.first {
            member(key, literal: "")
            write(entry, of: row)
        } else if row.field == .image, let picture = profile.userImage {
            member(key, literal: "\"")
            picture.base64EncodedData().withUnsafeBytes { bytes.append(contentsOf: $0) }
            bytes.append(text: "\"")
        } else if row.isAlwaysInJSON {
            member(key, literal: "null")
        }
    }

    private mutating func write(_ entry: Entry, of row: FieldDefinition) {
        guard !row.partKeys.isEmpty else { return write(entry.text) }
        object(row.partKeys.enumerated().map { ($1, entry[$0]) } + [(row.labelKey, entry.label)])
    }

    private mutating func object(_ members: [(key: String, text: String?)]) {
        bytes.append(UInt8(ascii: "{"))
        for case (let key, let text?) in members.sorted(by: { $0.key.utf8.lexicographicallyPrecedes($1.key.utf8) }) {
            if bytes.last != UInt8(ascii: "{") { bytes.append(UInt8(ascii: ",")) }
            write(key)
            bytes.append(UInt8(ascii: ":"))
            write(text)
        }
        bytes.append(UInt8(ascii: "}"))
    }

    /// Left out if it is empty.
    private mutating func list<Element>(_ key: String, _ elements: [Element], each: (inout Self, Element) -> Void) {
        guard !elements.isEmpty else { return }
        member(key, literal: "[")
        for (index, element) in elements.enumerated() {
            if index > 0 { bytes.append(UInt8(ascii: ",")) }
            each(&self, element)
        }
        bytes.append(UInt8(ascii: "]"))
    }

    /// Left out if it is nil.
    private mutating func member(_ key: String, _ text: String?) {
        guard let text else { return }
        member(key, literal: "")
        write(text)
    }

    /// The key must need no escape.
    private mutating func member(_ key: String, literal: String) {
        if bytes.last != UInt8(ascii: "{") { bytes.append(UInt8(ascii: ",")) }
        bytes.append(UInt8(ascii: "\""))
        bytes.append(text: key)
        bytes.append(UInt8(ascii: "\""))
        bytes.append(UInt8(ascii: ":"))
        if !literal.isEmpty { bytes.append(text: literal) }
    }

    private mutating func write(_ text: String) {
        let isMark = { (byte: UInt8) in byte == UInt8(ascii: "\"") || byte == UInt8(ascii: "\\") }
        bytes.append(UInt8(ascii: "\""))
        if !bytes.append(ifPlain: text, isSpecial: isMark) {
            let needsEscape = text.utf8.contains(where: isMark) || text.hasSteering
            if needsEscape, let quoted = try? JSONEncoder.profiles.encodeForDisplay(text) {
                bytes += quoted.dropFirst().dropLast()
            } else {
                bytes.append(text: text)
            }
        }
        bytes.append(UInt8(ascii: "\""))
    }
}
