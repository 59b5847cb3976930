import FoundationEssentials

/// Reads vCard 2.1, 3.0 and 4.0.
struct VCardReader {
    private static let wanted: Set = [
        "VERSION", "FN", "N", "NICKNAME", "UID", "PHOTO", "EMAIL", "TEL", "URL", "X-SOCIALPROFILE", "SOCIALPROFILE",
        "ORG", "TITLE", "ROLE", "NOTE", "X-ABLABEL", "CATEGORIES", "REV", VCardWriter.Own.id, VCardWriter.Own.note,
        VCardWriter.Own.meeting, VCardWriter.Own.nameless,
    ]
    /// What a program keeps about a card, which nobody would miss.
    private static let housekeeping: Set = [
        "PRODID", "KIND", "CLASS", "SOURCE", "PROFILE", "NAME", "MAILER", "SORT-STRING", "CLIENTPIDMAP", "X-ABUID",
        "X-ABSHOWAS", "X-SHAKEMATCH", "X-ABADR", "X-IMAGETYPE", "X-IMAGEHASH", "X-MS-OL-DESIGN",
        "X-MS-OL-DEFAULT-POSTAL-ADDRESS",
    ]
    private static let plainNames = [
        "ADR": "postal address", "LABEL": "postal address", "BDAY": "birthday", "ANNIVERSARY": "anniversary",
        "X-ABDATE": "dates", "IMPP": "messaging address", "GENDER": "gender", "GEO": "location", "TZ": "time zone",
        "KEY": "public key", "LOGO": "logo", "AGENT": "assistant", "RELATED": "relations",
        "X-ABRELATEDNAMES": "relations", "X-PHONETIC-FIRST-NAME": "phonetic name",
        "X-PHONETIC-LAST-NAME": "phonetic name",
    ]
    private static let mostProperties = 1000
    /// Room for the longest note in quoted-printable UTF-16.
    private static let mostTextBytes = 8 * ProfileLimits.noteBytes

    private let firstLine: Int
    private var properties: [String: [VCardProperty]] = [:]
    private var propertyCount = 0
    private var leftOut: [String] = []
    private var warnings: [String] = []

    static func cards(in bytes: [UInt8], within limits: ImportLimits) throws(ProfileError) -> [ImportedCard] {
        var lines = VCardLines(bytes)
        var cards: [ImportedCard] = []
        var card: VCardReader?
        // Version 2.1 can hold an assistant's whole card after AGENT. Its lines are not this person's.
        var agentDepth = 0
        var previousName = ""
        while let line = lines.next() {
            guard line.number <= limits.lines else { throw limits.refusal("\(limits.lines) lines") }
            guard let property = line.property else {
                if !line.isBlank { card?.warn("Line \(line.number) has no colon, and was skipped.") }
                continue
            }
            defer { previousName = property.name }
            let isFrame =
                property.value.count < 100
                && String(decoding: property.value, as: UTF8.self).trimmed.uppercased() == "VCARD"
            switch property.name {
            case "BEGIN" where isFrame:
                if let card, previousName != "AGENT" { throw card.cutShort }
                if card == nil { card = VCardReader(firstLine: line.number) } else { agentDepth += 1 }
            case "END" where isFrame && agentDepth > 0:
                agentDepth -= 1
            case "END" where isFrame:
                if let finished = card?.finish() { cards.append(finished) }
                card = nil
                guard cards.count <= limits.cards else { throw limits.refusal("\(limits.cards) cards") }
            default:
                if agentDepth == 0 { try card?.add(property) }
            }
        }
        if let card { throw card.cutShort }
        return cards
    }

    private var cutShort: ProfileError {
        ProfileError(
            "The card that begins on line \(firstLine) has no END:VCARD, so it was cut short. Export it again.")
    }

    private mutating func add(_ property: VCardProperty) throws(ProfileError) {
        guard Self.wanted.contains(property.name) else {
            let isEmpty = property.value.allSatisfy { $0 <= 0x20 || $0 == UInt8(ascii: ";") }
            if !isEmpty, !Self.housekeeping.contains(property.name) {
                leaveOut(Self.plainNames[property.name] ?? property.name.safeForTerminal.truncated(toWidth: 30))
            }
            return
        }
        guard propertyCount < Self.mostProperties else {
            throw ProfileError("The card that begins on line \(firstLine) has over \(Self.mostProperties) fields.")
        }
        guard property.name == "PHOTO" || property.value.count <= Self.mostTextBytes else {
            throw ProfileError("\(property.name) in the card that begins on line \(firstLine) is far too long.")
        }
        properties[property.name, default: []].append(property)
        propertyCount += 1
    }

    private mutating func leaveOut(_ what: String) {
        if leftOut.count < 30, !leftOut.contains(what) { leftOut.append(what) }
    }

    private mutating func warn(_ text: String) {
        if warnings.count < 10, !warnings.contains(text) { warnings.append(text) }
    }

    private mutating func finish() -> ImportedCard {
        let record = record()
        let socialProfiles = texts("X-SOCIALPROFILE") + texts("SOCIALPROFILE")
        let organisations = components("ORG").map { $0.filter { !$0.isEmpty }.joined(separator: ", ") }
        let titles = (texts("TITLE") + texts("ROLE")).distinct
        let nicknames = texts("NICKNAME")
        let parts = components("N").first.flatMap(NameParts.init)
        let name = texts("FN").first ?? parts?.joined ?? nicknames.first ?? organisations.first
        let emails = labelled("EMAIL", scheme: "mailto:")
        let phones = labelled("TEL", scheme: "tel:")
        var profile = Profile(
            userName: properties[VCardWriter.Own.nameless] == nil ? name : nil,
            userID: texts(VCardWriter.Own.id).first ?? (record.device == nil ? texts("UID").first : nil),
            userImage: picture(),
            emails: emails.map(\.text).distinct,
            phones: phones.map(\.text).distinct,
            links: (texts("URL") + socialProfiles.filter { $0.hasPrefix("http") }).distinct,
            organisation: organisations.first,
            title: titles.first,
            note: note(before: record))
        // A whole name in the place of the given name is how a card says that its parts aren't known.
        if let name = profile.userName, parts != NameParts(given: name) { profile.nameParts = parts }
        for (text, label) in emails + phones where profile.labels[text] == nil { profile.labels[text] = label }
        if (emails + phones).contains(where: { $0.label != nil && $0.label != profile.labels[$0.text] }) {
            leaveOut("further labels of one address or number")
        }
        if organisations.count > 1 { leaveOut("further organisations") }
        if titles.count > 1 { leaveOut("further titles") }
        if nicknames.contains(where: { $0 != name }) { leaveOut("nickname") }
        if socialProfiles.contains(where: { !$0.hasPrefix("http") }) { leaveOut("social profiles with no link") }
        return ImportedCard(profile: profile, warnings: warnings, leftOut: leftOut, record: record)
    }

    private mutating func record() -> ContactRecord {
        var record = ContactRecord()
        // Google and Android file every card under this one.
        record.tags = components("CATEGORIES", partedAt: ",").joined().filter {
            $0 != "myContacts" && $0 != "My Contacts"
        }
        record.ownNote = texts(VCardWriter.Own.note).first
        record.meetings = components(VCardWriter.Own.meeting).compactMap { parts in
            Date(timestamp: parts[0]).map { Meeting(at: $0, event: parts.dropFirst().first) }
        }
        // In our own UID, the fingerprint stands alone or before "-" or ".".
        let key = String((texts("UID").first ?? "").utf8.prefix { $0 != 0x2D && $0 != 0x2E }) ?? ""
        if key.isFingerprint, let time = texts("REV").first.flatMap(Date.init(timestamp:)) {
            record.device = key
            record.receivedAt = time
        }
        return record
    }

    /// The sender's note, without what an export of ours has put under it.
    private mutating func note(before record: ContactRecord) -> String? {
        var note = texts("NOTE").joined(separator: "\n")
        let added = VCardWriter.remarks(ownNote: record.ownNote, events: record.meetings.events).utf8
        if !added.isEmpty, note.utf8.suffix(added.count).elementsEqual(added) {
            note = String(decoding: note.utf8.dropLast(added.count), as: UTF8.self).trimmed
        }
        return note.isEmpty ? nil : note
    }

    private mutating func labelled(_ name: String, scheme: String) -> [(text: String, label: String?)] {
        preferredFirst(name).compactMap { property in
            var text = read(property, partedAt: nil)[0]
            if text.prefix(scheme.count).lowercased() == scheme { text.removeFirst(scheme.count) }
            return text.isEmpty ? nil : (text, label(of: property))
        }
    }

    private mutating func label(of property: VCardProperty) -> String? {
        var label = property.types.distinct.joined(separator: ",")
        if let group = property.group, let own = properties["X-ABLABEL"]?.first(where: { $0.group == group }) {
            label = read(own, partedAt: nil)[0]
            // Apple's built-in labels look like _$!<Other>!$_.
            if label.hasPrefix("_$!<"), label.hasSuffix(">!$_") { label = label.dropFirst(4).dropLast(4).lowercased() }
        }
        guard label.utf8.count <= ProfileLimits.labelBytes else {
            leaveOut("labels of over \(ProfileLimits.labelBytes) bytes")
            return nil
        }
        return label.isEmpty ? nil : label
    }

    private mutating func picture() -> Data? {
        var problem: String?
        for photo in properties["PHOTO"] ?? [] where photo.value.contains(where: { $0 > 0x20 }) {
            if let bytes = Data(looseBase64: photo.value), !bytes.isEmpty { return bytes }
            problem =
                problem ?? ImportedCard.warning(aboutPicture: String(decoding: photo.value.prefix(16), as: UTF8.self))
        }
        if let problem { warnings.append(problem) }
        return nil
    }

    private mutating func texts(_ name: String) -> [String] {
        components(name, partedAt: nil).compactMap(\.first).distinct
    }

    /// The values with this name that hold something, the preferred first.
    private mutating func components(_ name: String, partedAt separator: Unicode.Scalar? = ";") -> [[String]] {
        preferredFirst(name).map { read($0, partedAt: separator) }.filter { !$0.allSatisfy(\.isEmpty) }
    }

    private func preferredFirst(_ name: String) -> [VCardProperty] {
        properties[name]?.sorted { $0.rank < $1.rank } ?? []
    }

    /// There is at least one part.
    private mutating func read(_ property: VCardProperty, partedAt separator: Unicode.Scalar?) -> [String] {
        let (text, isDoubtful) = property.text
        let advice = "Check that it reads right."
        if case .unknown(let encoding) = property.encoding {
            warn("\(property.name) has the unknown encoding \(encoding.safeForTerminal). \(advice)")
        }
        if isDoubtful { warn("\(property.name) is not in the encoding that the card claims. \(advice)") }
        if property.mayHaveStraySpace { warn("\(property.name) may have gained a space at a line's end. \(advice)") }
        let isOld = properties["VERSION"]?.first?.value.firstRange(of: "2.1".utf8) != nil
        return Self.unescape(text, partedAt: separator, isOld: isOld)
    }

    private static func unescape(_ text: String, partedAt separator: Unicode.Scalar?, isOld: Bool) -> [String] {
        // In version 2.1 a backslash is mostly just that, as in C:\new. Apple and Google escape colons and quotes too.
        let escapable = (isOld ? ";," : ";,\\:\"nN").unicodeScalars
        var parts = [""]
        var rest = text.unicodeScalars[...]
        while var scalar = rest.popFirst() {
            if scalar == "\\", let escaped = rest.first, escapable.contains(escaped) {
                rest.removeFirst()
                scalar = escaped == "n" || escaped == "N" ? "\n" : escaped
            } else if scalar == separator {
                parts.append("")
                continue
            } else if scalar == "\r" {
                if rest.first == "\n" { continue }
                scalar = "\n"
            }
            parts[parts.count - 1].unicodeScalars.append(scalar)
        }
        return parts.map(\.trimmed)
    }
}

extension NameParts {
    /// For a card that has N but no FN. Chinese, Japanese and Korean names put the family first.
    fileprivate var joined: String {
        let isEastAsian = ((family ?? "") + (given ?? "")).unicodeScalars.allSatisfy {
            $0.properties.isIdeographic || (0x3041...0x30FF).contains($0.value) || (0xAC00...0xD7A3).contains($0.value)
        }
        let parts = isEastAsian ? [prefix, family, given, middle, suffix] : [prefix, given, middle, family, suffix]
        return parts.flatMap { ($0 ?? "").split(separator: ",") }.map { String($0).trimmed }.filter { !$0.isEmpty }
            .joined(separator: " ")
    }
}

extension [String] {
    var distinct: [String] {
        guard count > 1 else { return self }
        var seen: Set<String> = []
        return filter { seen.insert($0).inserted }
    }
}
