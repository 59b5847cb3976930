import FoundationEssentials
import ShakeText

/// Writes vCard 3.0, the version that every address book reads.
package struct VCardWriter {
    private static let lineBytes = 75

    private var bytes: [UInt8]
    private var lineStart = 0
    private var groups = 0
    private let others: [OtherProperty]
    /// By `VCard.key`, the properties that are written in an entry's place.
    private let originals: [String?: [OtherProperty]]

    package static func card(for contact: Contact) -> [UInt8] {
        let profile = contact.profile
        let meetings = contact.meetings
        // An imported card goes back as it came.
        let unread = contact.hasDevice ? VCard.linesForNote(of: profile) : ""
        var card = VCardWriter(
            profile, underNote: [unread, VCard.remarks(ownNote: contact.ownNote, events: meetings.events)])
        let uid = contact.uid
        card.line("UID", uid)
        if uid != profile.userID { card.line(VCard.id, profile.userID) }
        card.line("REV", contact.revision.timestamp)
        if !card.writeOriginal(of: Entry(parts: contact.tags), in: "CATEGORIES") {
            card.line("CATEGORIES", contact.tags, partedBy: ",")
        }
        card.line(VCard.ownNote, contact.ownNote)
        let isToldByRevision =
            uid.utf8.starts(with: contact.device.utf8) && contact.timesMet == 1 && contact.revisedAt == nil
            && meetings.allSatisfy { $0 == Meeting(at: $0.at) }
        if !isToldByRevision {
            card.line(VCard.timesMet, String(contact.timesMet))
            for meeting in meetings {
                card.line(VCard.meeting, [meeting.at.timestamp, meeting.event ?? "", meeting.gave ?? ""])
            }
        }
        return card.finished(with: profile.userImage)
    }

    package static func card(forOwn profile: Profile) -> [UInt8] {
        var card = VCardWriter(profile, underNote: [VCard.linesForNote(of: profile)])
        card.line("UID", profile.userID)
        return card.finished(with: profile.userImage)
    }

    private init(_ profile: Profile, underNote: [String]) {
        bytes = [UInt8](roomFor: profile.userImage)
        bytes.append(text: "BEGIN:VCARD\r\nVERSION:3.0\r\n")
        lineStart = bytes.count
        let writable = profile.otherProperties.filter(\.isWritable)
        others = writable.filter { $0.originalOf == nil }
        originals =
            writable.isEmpty ? [:] : Dictionary(grouping: writable.filter { $0.originalOf != nil }, by: \.originalOf)

        for row in FieldDefinition.all {
            switch row.field {
            case .name: write(Entry(profile.userName?.nonEmpty ?? profile.displayName), as: "FN")
            case .nameParts: writeNameParts(of: profile)
            case .reading where profile.reading != nil:
                for (name, part) in zip(VCard.reading, profile.reading?.entry.parts ?? []) { line(name, part) }
            case .organisation:
                let department = profile.department?.nonEmpty
                let name = profile.organisation ?? ""
                write(department.map { Entry(parts: [name, $0]) } ?? Entry(name), as: "ORG")
            case .handles: for handle in profile.handles where !handle.name.isEmpty { write(handle) }
            case .note:
                line(
                    "NOTE",
                    underNote.reduce(profile.note ?? "") { $0.isEmpty || $1.isEmpty ? $0 + $1 : $0 + "\n\n" + $1 })
            default:
                guard let name = row.vCard else { continue }
                for entry in profile[row: row] { write(entry, as: name) }
            }
        }
    }

    private mutating func writeNameParts(of profile: Profile) {
        let entry = profile.partsForAddressBooks.entry
        if !writeOriginal(of: entry, in: "N") {
            bytes.append(text: "N:")
            for index in NameParts.partKeys.indices {
                if index > 0 { bytes.append(UInt8(ascii: ";")) }
                guard let part = entry[index] else { continue }
                guard index >= 2 else {
                    bytes.append(vCardText: part)
                    continue
                }
                // Middle names and honours are lists, such as "Jr.,M.D.".
                append(
                    part.unicodeScalars.split(separator: ",", omittingEmptySubsequences: false).map(String.init),
                    partedBy: ",")
            }
            endLine()
        }
        if profile.isOrganisation { line("X-ABShowAs", "COMPANY") }
        if profile.userName?.nonEmpty == nil { line(VCard.nameless, "1") }
    }

    /// A label that address books know is a TYPE. Any other is written as Apple and Google write their own.
    private mutating func write(_ entry: Entry, as name: String) {
        guard !entry.isEmpty, !writeOriginal(of: entry, in: name) else { return }
        if entry.label == nil, entry.furtherParts.isEmpty, name != "URL" {
            return line(name == "EMAIL" ? "EMAIL;TYPE=INTERNET" : name, entry.text)
        }
        let parts = name == "ADR" ? PostalAddress.vCardOrder.map { entry[$0] ?? "" } : entry.parts
        let isURI = name == "URL"
        guard let label = entry.label else {
            return line(name, parts, isURI: isURI)
        }
        if Labels.isType(label) { return line("\(name);TYPE=\(label.uppercased())", parts, isURI: isURI) }
        let group = nextGroup()
        line(group + name, parts, isURI: isURI)
        line(group + "X-ABLabel", Labels.forApple(label))
    }

    /// Every address book reads a labelled link, so a handle is one wherever its page is known.
    private mutating func write(_ handle: Handle) {
        if writeOriginal(of: handle.entry, in: "IMPP") { return }
        let group = handle.service == nil ? "" : nextGroup()
        if let link = handle.link {
            line(group + (link == handle.name ? "URL" : "URL;X-USER=" + handle.name), [link], isURI: true)
        } else {
            let service = handle.service.flatMap { $0.allSatisfy { $0.isLetter || $0.isNumber } ? $0.nonEmpty : nil }
            line(group + "IMPP" + (service.map { ";X-SERVICE-TYPE=" + $0 } ?? ""), VCard.handleScheme + handle.name)
        }
        line(group + "X-ABLabel", handle.service)
    }

    /// Returns whether the entry has one.
    private mutating func writeOriginal(of entry: Entry, in name: String) -> Bool {
        guard !originals.isEmpty, let properties = originals[VCard.key(of: entry, in: name)] else { return false }
        write(properties)
        return true
    }

    /// Writes them as one group.
    private mutating func write(_ properties: [OtherProperty]) {
        let label = properties[0].label ?? ""
        let group = properties.count > 1 || !label.isEmpty ? nextGroup() : ""
        for property in properties {
            bytes.append(text: group + property.name + (property.parameters.map { ";" + $0 } ?? "") + ":")
            bytes.append(text: property.value.safeForFiles, escaping: { $0 == 0x0A }, with: { _ in "\\n" })
            endLine()
        }
        line(group + "X-ABLabel", label)
    }

    private mutating func nextGroup() -> String {
        groups += 1
        return "item\(groups)."
    }

    /// Nothing is written if the text is empty.
    private mutating func line(_ name: String, _ text: String?) {
        guard let text, !text.isEmpty else { return }
        bytes.append(text: name)
        bytes.append(UInt8(ascii: ":"))
        bytes.append(vCardText: text)
        endLine()
    }

    /// Nothing is written if all the parts are empty.
    private mutating func line(_ name: String, _ parts: [String], partedBy joint: String = ";", isURI: Bool = false) {
        guard !parts.allSatisfy(\.isEmpty) else { return }
        bytes.append(text: name)
        bytes.append(UInt8(ascii: ":"))
        append(parts, partedBy: joint, isURI: isURI)
        endLine()
    }

    private mutating func append(_ parts: [String], partedBy joint: String, isURI: Bool = false) {
        for (index, part) in parts.enumerated() {
            if index > 0 { bytes.append(text: joint) }
            bytes.append(vCardText: part, isURI: isURI)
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
        for property in others { write([property]) }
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
    var isOrganisation: Bool {
        nameParts == nil && organisation?.nonEmpty != nil && (userName == organisation || userName?.nonEmpty == nil)
    }

    /// Phones show these rather than the name. A name whose parts aren't known stays whole, as the given name.
    var partsForAddressBooks: NameParts {
        if let nameParts, !nameParts.entry.isEmpty { return nameParts }
        return isOrganisation ? NameParts() : NameParts(given: userName?.nonEmpty ?? displayName)
    }
}
