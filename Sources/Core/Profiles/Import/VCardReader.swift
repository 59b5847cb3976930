import FoundationEssentials

/// Parts a file of vCard 2.1, 3.0 or 4.0 into its cards.
enum VCardReader {
    private static let mostProperties = 10_000

    /// The lines of a card whose END has not come yet.
    private struct OpenCard {
        let firstLine: Int
        var properties: [VCardProperty] = []
        var linesWithoutColon: [Int] = []
        var bytes = 0
        /// Version 2.1 can hold another person's whole card, such as an assistant's.
        var depth = 0

        var isTooLarge: Bool { properties.count > mostProperties || bytes > CardFile.mostCardBytes }
    }

    static func read(_ input: ByteReader, decoder: TextDecoder, each: (ImportedCard) throws -> Void) throws {
        var lines = VCardLines(input)
        var open: OpenCard?
        while let line = try lines.next() {
            guard let property = line.property else {
                if !line.isBlank, open?.linesWithoutColon.count ?? 0 < 10 {
                    open?.linesWithoutColon.append(line.number)
                }
                continue
            }
            if open == nil {
                if property.isFrame("BEGIN") { open = OpenCard(firstLine: line.number) }
            } else if property.isFrame("END"), let card = open, card.depth == 0 {
                open = nil
                try each(finish(card, decoder: decoder))
            } else {
                open?.depth += property.isFrame("BEGIN") ? 1 : property.isFrame("END") ? -1 : 0
                open?.bytes += property.value.endIndex
                if open?.isTooLarge == false { open?.properties.append(property) }
            }
        }
        guard let open else { return }
        throw ProfileError(
            "The card that begins on line \(open.firstLine) has no END:VCARD, so it was cut short. Export it again.")
    }

    private static func finish(_ open: OpenCard, decoder: TextDecoder) throws -> ImportedCard {
        guard !open.isTooLarge else {
            var card = ImportedCard(profile: Profile())
            card.fault =
                "The card that begins on line \(open.firstLine) has over \(mostProperties) properties or "
                + "\(CardFile.mostCardBytes >> 20) MiB."
            return card
        }
        var builder = CardBuilder()
        for number in open.linesWithoutColon { builder.warn("Line \(number) has no colon, and was skipped.") }
        let version = open.properties.first { $0.name == "VERSION" }
        let isOld = version?.value.firstRange(of: "2.1".utf8) != nil
        var items: [VCardItem] = []
        var nested: [String] = []
        var depth = 0
        for property in open.properties {
            let item = try VCardItem(property, isOld: isOld, decoder: decoder) { builder.warn($0) }
            if property.isFrame("BEGIN") { depth += 1 }
            if depth == 0 { items.append(item) } else { nested.append(item.name + ":" + item.value) }
            guard property.isFrame("END") else { continue }
            depth -= 1
            guard depth == 0 else { continue }
            // Version 3.0 writes the inner card as the text of AGENT.
            builder.keep(nested.joined(separator: "\n"), as: "AGENT", labelled: nil)
            nested = []
        }
        return VCardFields.card(from: items, in: builder)
    }
}

/// A property as text, in the form that version 3.0 gives it.
struct VCardItem {
    /// These say nothing to a person.
    private static let silentTypes: Set = ["pref", "internet", "voice"]

    let name: String
    let group: String?
    /// With its backslash escapes, or in base64 if it is binary.
    private(set) var value: String
    private(set) var parameters: [(name: String, value: String)] = []
    /// The bytes of a picture.
    private(set) var picture: Data?
    /// The X-ABLabel of its group.
    var groupLabel: String?

    init(_ property: VCardProperty, isOld: Bool, decoder: TextDecoder, warn: (String) -> Void) throws {
        name = property.name
        group = property.group
        value = ""
        parameters = try property.parameters.map { ($0.name, try property.decode($0.value, using: decoder).text) }
        let isBinary = property.encoding == .base64 && FieldDefinition.byVCardName[name] == nil
        let bytes = isBinary || name == "PHOTO" ? Data(looseBase64: property.value) : nil
        if name == "PHOTO", let bytes, PictureFormat(of: bytes) != nil {
            picture = bytes
        } else if isBinary {
            parameters.append(("ENCODING", "b"))
            value = bytes?.base64EncodedString() ?? ""
            if bytes == nil { warn("\(subject) was left out: its base64 is damaged.") }
        } else {
            let (text, wasMended) = try property.text(using: decoder)
            value = Self.withNewEscapes(text, isOld: isOld)
            let advice = "Check that it reads right."
            if case .unknown(let encoding) = property.encoding {
                warn("\(subject) has the unknown encoding \(encoding.safeForTerminal). \(advice)")
            }
            if wasMended { warn("\(subject) is not all in the encoding that the card claims. \(advice)") }
            if property.mayHaveStraySpace { warn("\(subject) may have gained a space at a line's end. \(advice)") }
        }
    }

    /// What a warning calls it.
    var subject: String { name == "PHOTO" ? "The picture" : "The property " + name.quoted }
    var text: String { value.vCardParts(partedAt: nil)[0] }
    var parts: [String] { value.vCardParts(partedAt: ";") }
    var isEmpty: Bool { picture == nil && value.utf8.allSatisfy { $0 <= 0x20 || $0 == UInt8(ascii: ";") } }

    var isTooLargeToKeep: Bool {
        (picture.map { ($0.count + 2) / 3 * 4 } ?? value.utf8.count) > ProfileLimits.contact.fieldBytes
    }

    /// From 1, the most preferred, to 101 for no preference.
    var rank: Int {
        parameter("PREF").map { Int($0) ?? 1 } ?? (writtenTypes.contains { $0.lowercased() == "pref" } ? 1 : 101)
    }

    /// Its types as one label. Voice counts only beside fax, where it isn't taken for granted.
    var typeLabel: String? {
        let types = writtenTypes.map {
            Labels.label(for: $0.uppercased().hasPrefix("X-") ? String($0.dropFirst(2)) : $0)
        }
        let told = types.filter {
            !Self.silentTypes.contains($0.lowercased()) || ($0 == "voice" && types.contains("fax"))
        }
        return told.distinct.joined(separator: ",").nonEmpty
    }

    func parameter(_ name: String) -> String? { parameters.first { $0.name == name }?.value }

    /// Whether it has a parameter besides these.
    func hasParameter(besides known: [String]) -> Bool { parameters.contains { !known.contains($0.name) } }

    /// The property as it is kept for a later export. One whose name can't be written gets it as its label.
    func other(originalOf key: String? = nil) -> OtherProperty {
        var property = OtherProperty(name: name, value: picture?.base64EncodedString() ?? value, label: groupLabel)
        property.originalOf = key
        if !property.isWritable { property = OtherProperty(name: "X-CUSTOM", value: value, label: name) }
        let written = parameters.filter { OtherProperty.isName($0.name) }.map { name, value in
            let needsQuotes = value.contains { ":; =".contains($0) || ($0 == "," && name != "TYPE") }
            return name + "=" + (needsQuotes ? "\"\(value.safeForTerminal)\"" : value.safeForTerminal)
        }
        property.parameters = (written + (picture == nil ? [] : ["ENCODING=b"])).joined(separator: ";").nonEmpty
        if !property.isWritable { property.parameters = nil }
        return property
    }

    private var writtenTypes: [String] {
        parameters.filter { $0.name == "TYPE" }.flatMap { $0.value.split(separator: ",") }
            .compactMap { String($0).trimmed.nonEmpty }
    }

    /// In version 2.1 a backslash is mostly just that, as in C:\new, and quoted-printable holds real line ends.
    private static func withNewEscapes(_ text: String, isOld: Bool) -> String {
        guard text.utf8.contains(where: { $0 == 0x0A || $0 == 0x0D || (isOld && $0 == UInt8(ascii: "\\")) }) else {
            return text
        }
        var bytes: [UInt8] = []
        var rest = text.utf8[...]
        while let byte = rest.popFirst() {
            switch byte {
            case 0x0D where rest.first == 0x0A: break
            case 0x0A, 0x0D: bytes += "\\n".utf8
            case UInt8(ascii: "\\") where isOld && !";,".utf8.contains(rest.first ?? 0): bytes += "\\\\".utf8
            default: bytes.append(byte)
            }
        }
        return String(decoding: bytes, as: UTF8.self)
    }
}
