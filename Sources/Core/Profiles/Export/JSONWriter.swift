import FoundationEssentials

/// Writes a contact byte for byte as `JSONEncoder.profiles.encodeForDisplay` does, in a fraction of the time.
struct JSONWriter {
    private var bytes: [UInt8]

    static func bytes(for contact: Contact, after separator: String) -> [UInt8] {
        var json = JSONWriter(bytes: [UInt8](roomFor: contact.profile.userImage))
        json.bytes.append(text: separator)
        json.write(contact)
        return json.bytes
    }

    private mutating func write(_ contact: Contact) {
        write(#"{"device":"#, contact.device)
        write(#","firstMetAt":"#, contact.firstMetAt.timestamp)
        bytes.append(text: contact.hasNamesake ? #","hasNamesake":true,"id":"# : #","hasNamesake":false,"id":"#)
        bytes.append(text: String(contact.id))
        for (index, meeting) in contact.meetings.enumerated() {
            write(index == 0 ? #","meetings":[{"at":"# : #",{"at":"#, meeting.at.timestamp)
            if let event = meeting.event { write(#","event":"#, event) }
            bytes.append(text: index == contact.meetings.count - 1 ? "}]" : "}")
        }
        if let note = contact.ownNote { write(#","ownNote":"#, note) }
        bytes.append(text: #","profile":{"#)
        write(contact.profile)
        write(#"},"receivedAt":"#, contact.receivedAt.timestamp)
        bytes.append(text: ",")
        member(#""tags":["#, contact.tags)
        bytes.append(text: #""timesMet":"#)
        bytes.append(text: String(contact.timesMet))
        bytes.append(text: "}")
    }

    private mutating func write(_ profile: Profile) {
        member(#""emails":["#, profile.emails)
        member(#""labels":{"#, profile.labelsInUse)
        member(#""links":["#, profile.links)
        if let parts = profile.nameParts, !parts.isEmpty {
            let all = [
                "family": parts.family, "given": parts.given, "middle": parts.middle, "prefix": parts.prefix,
                "suffix": parts.suffix,
            ]
            member(#""nameParts":{"#, all.compactMapValues { $0 })
        }
        member(#""note":"#, profile.note)
        member(#""organisation":"#, profile.organisation)
        member(#""phones":["#, profile.phones)
        member(#""title":"#, profile.title)
        write(#""userID":"#, profile.userID)
        if let picture = profile.userImage {
            bytes.append(text: #","userImage":""#)
            picture.base64EncodedData().withUnsafeBytes { bytes.append(contentsOf: $0) }
            bytes.append(text: "\"")
        } else {
            write(#","userImage":"#, nil)
        }
        write(#","userName":"#, profile.userName)
    }

    // Each member is left out if it is empty, and else has a comma after it.

    private mutating func member(_ opening: String, _ text: String?) {
        guard let text, !text.isEmpty else { return }
        write(opening, text)
        bytes.append(text: ",")
    }

    private mutating func member(_ opening: String, _ list: [String]) {
        for (index, text) in list.enumerated() { write(index == 0 ? opening : ",", text) }
        if !list.isEmpty { bytes.append(text: "],") }
    }

    private mutating func member(_ opening: String, _ object: [String: String]) {
        guard !object.isEmpty else { return }
        for (index, key) in object.keys.sorted(by: { $0.utf8.lexicographicallyPrecedes($1.utf8) }).enumerated() {
            write(index == 0 ? opening : ",", key)
            write(":", object[key])
        }
        bytes.append(text: "},")
    }

    private mutating func write(_ before: String, _ text: String?) {
        bytes.append(text: before)
        guard var text else { return bytes.append(text: "null") }
        // The encoder is left every text that needs an escape.
        let hasMarks = text.withUTF8 { $0.hasByte { $0 == UInt8(ascii: "\"") || $0 == UInt8(ascii: "\\") } }
        if hasMarks || text.hasSteering, let escaped = try? JSONEncoder.profiles.encodeForDisplay(text) {
            return bytes.append(contentsOf: escaped)
        }
        bytes.append(UInt8(ascii: "\""))
        bytes.append(text: text)
        bytes.append(UInt8(ascii: "\""))
    }
}
