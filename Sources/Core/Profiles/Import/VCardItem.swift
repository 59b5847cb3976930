import FoundationEssentials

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
