import FoundationEssentials

/// Reads vCard 2.1, 3.0 and 4.0.
struct VCardReader {
    private static let wanted: Set = [
        "VERSION", "FN", "N", "NICKNAME", "UID", VCardWriter.idProperty, "PHOTO", "EMAIL", "TEL", "URL",
        "X-SOCIALPROFILE", "SOCIALPROFILE", "ORG", "TITLE", "ROLE", "NOTE",
    ]
    private static let mostProperties = 1000
    private static let mostLines = 1_000_000
    /// Room for the longest note in quoted-printable UTF-16.
    private static let mostTextBytes = 8 * ProfileLimits.noteBytes

    private let firstLine: Int
    private var properties: [VCardProperty] = []
    private var warnings: [String] = []

    static func cards(in bytes: [UInt8]) throws(ProfileError) -> [ImportedCard] {
        var lines = VCardLines(bytes)
        var cards: [ImportedCard] = []
        var card: VCardReader?
        // Version 2.1 can hold an assistant's whole card after AGENT. Its lines are not this person's.
        var agentDepth = 0
        var previousName = ""
        while let line = lines.next() {
            guard line.number <= mostLines else {
                throw ProfileError("It has over \(mostLines) lines. Export only your own card.")
            }
            guard let property = VCardProperty(line.bytes) else {
                if line.bytes.contains(where: { $0 > 0x20 }) {
                    card?.warn("Line \(line.number) has no colon, and was skipped.")
                }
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
                guard cards.count <= ImportedCard.mostCards else { throw ImportedCard.tooMany }
            default:
                if agentDepth == 0, wanted.contains(property.name) { try card?.add(property) }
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
        guard properties.count < Self.mostProperties else {
            throw ProfileError("The card that begins on line \(firstLine) has over \(Self.mostProperties) fields.")
        }
        guard property.name == "PHOTO" || property.value.count <= Self.mostTextBytes else {
            throw ProfileError("\(property.name) in the card that begins on line \(firstLine) is far too long.")
        }
        properties.append(property)
    }

    private mutating func warn(_ text: String) {
        if warnings.count < 10, !warnings.contains(text) { warnings.append(text) }
    }

    private mutating func finish() -> ImportedCard {
        let notes = texts("NOTE").joined(separator: "\n")
        let socialLinks = (texts("X-SOCIALPROFILE") + texts("SOCIALPROFILE")).filter { $0.hasPrefix("http") }
        let profile = Profile(
            userName: texts("FN").first ?? structuredName() ?? texts("NICKNAME").first,
            userID: texts(VCardWriter.idProperty).first ?? texts("UID").first,
            userImage: picture(),
            emails: texts("EMAIL", scheme: "mailto:"),
            phones: texts("TEL", scheme: "tel:"),
            links: (texts("URL") + socialLinks).distinct,
            organisation: components("ORG").first?.filter { !$0.isEmpty }.joined(separator: ", "),
            title: texts("TITLE").first ?? texts("ROLE").first,
            note: notes.isEmpty ? nil : notes)
        return ImportedCard(profile: profile, warnings: warnings)
    }

    /// N lists the family name, given name, middle names, prefix and suffix.
    private mutating func structuredName() -> String? {
        guard let parts = components("N").first else { return nil }
        let letters = parts.prefix(2).joined().unicodeScalars
        let isEastAsian = letters.allSatisfy {
            $0.properties.isIdeographic || (0x3041...0x30FF).contains($0.value) || (0xAC00...0xD7A3).contains($0.value)
        }
        let words = (isEastAsian ? [3, 0, 1, 2, 4] : [3, 1, 2, 0, 4]).filter(parts.indices.contains)
            .flatMap { parts[$0].split(separator: ",") }.map { String($0).trimmed }.filter { !$0.isEmpty }
        return words.isEmpty ? nil : words.joined(separator: " ")
    }

    private mutating func picture() -> Data? {
        var problem: String?
        for photo in properties where photo.name == "PHOTO" && photo.value.contains(where: { $0 > 0x20 }) {
            if let bytes = Data(looseBase64: photo.value), !bytes.isEmpty { return bytes }
            problem =
                problem ?? ImportedCard.warning(aboutPicture: String(decoding: photo.value.prefix(16), as: UTF8.self))
        }
        if let problem { warnings.append(problem) }
        return nil
    }

    private mutating func texts(_ name: String, scheme: String = "") -> [String] {
        components(name, parted: false).compactMap(\.first)
            .map { $0.prefix(scheme.count).lowercased() == scheme ? String($0.dropFirst(scheme.count)) : $0 }
            .filter { !$0.isEmpty }.distinct
    }

    /// The values with this name that hold something, the preferred first, each parted at its semicolons.
    private mutating func components(_ name: String, parted: Bool = true) -> [[String]] {
        let isOld = properties.first { $0.name == "VERSION" }?.text.text.trimmed == "2.1"
        return properties.filter { $0.name == name }.sorted { $0.rank < $1.rank }.compactMap { property in
            let (text, isDoubtful) = property.text
            if isDoubtful { warn("\(name) is not in the encoding that the card claims. Check that it reads right.") }
            let parts = Self.unescape(text, parted: parted, isOld: isOld)
            return parts.allSatisfy(\.isEmpty) ? nil : parts
        }
    }

    private static func unescape(_ text: String, parted: Bool, isOld: Bool) -> [String] {
        // In version 2.1 a backslash is mostly just that, as in C:\new. Apple and Google escape colons and quotes too.
        let escapable = (isOld ? ";," : ";,\\:\"nN").unicodeScalars
        var parts = [""]
        var rest = text.unicodeScalars[...]
        while var scalar = rest.popFirst() {
            if scalar == "\\", let escaped = rest.first, escapable.contains(escaped) {
                rest.removeFirst()
                scalar = escaped == "n" || escaped == "N" ? "\n" : escaped
            } else if scalar == ";", parted {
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

extension [String] {
    fileprivate var distinct: [String] {
        var seen: Set<String> = []
        return filter { seen.insert($0).inserted }
    }
}
