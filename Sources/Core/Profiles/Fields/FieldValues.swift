/// A name as address books sort it. The parts say nothing of their order, which `Profile.userName` shows.
public struct NameParts: Codable, Equatable, Sendable {
    /// The surname.
    public var family: String?
    /// The personal name.
    public var given: String?
    /// Any further names.
    public var middle: String?
    /// Such as "Dr.".
    public var prefix: String?
    /// Such as "Jr." or "PhD".
    public var suffix: String?

    /// Makes a name from whichever parts it has.
    public init(
        family: String? = nil, given: String? = nil, middle: String? = nil, prefix: String? = nil, suffix: String? = nil
    ) {
        self.family = family
        self.given = given
        self.middle = middle
        self.prefix = prefix
        self.suffix = suffix
    }

    /// The parts as one name. Chinese, Japanese and Korean names put the family first.
    var joined: String {
        let isEastAsian = ((family ?? "") + (given ?? "")).folded.unicodeScalars.allSatisfy {
            $0.properties.isIdeographic || (0x3041...0x30FF).contains($0.value) || (0xAC00...0xD7A3).contains($0.value)
        }
        let parts = isEastAsian ? [prefix, family, given, middle, suffix] : [prefix, given, middle, family, suffix]
        return parts.flatMap { ($0 ?? "").split(separator: ",") }.compactMap { String($0).trimmed.nonEmpty }
            .joined(separator: " ")
    }
}

extension NameParts: EntryValue {
    static let partKeys = ["family", "given", "middle", "prefix", "suffix"]

    init(_ entry: Entry) {
        self.init(family: entry[0], given: entry[1], middle: entry[2], prefix: entry[3], suffix: entry[4])
    }

    var entry: Entry { Entry(family ?? "", furtherParts: [given ?? "", middle ?? "", prefix ?? "", suffix ?? ""]) }
}

/// Where post reaches someone. An address whose parts aren't known goes whole into `street`.
public struct PostalAddress: Codable, Equatable, Sendable {
    /// `work`, `home` or free text.
    public var label: String?
    /// The street and number, which may have several lines.
    public var street: String?
    /// The town or city.
    public var city: String?
    /// The state, province or prefecture.
    public var region: String?
    /// The postal code.
    public var postcode: String?
    /// The country's name.
    public var country: String?
    /// The flat, suite or floor.
    public var extended: String?
    /// The post office box.
    public var poBox: String?

    /// Makes an address from whichever parts it has.
    public init(
        label: String? = nil, street: String? = nil, city: String? = nil, region: String? = nil,
        postcode: String? = nil, country: String? = nil
    ) {
        self.label = label
        self.street = street
        self.city = city
        self.region = region
        self.postcode = postcode
        self.country = country
    }

    /// Where each part of vCard's ADR stands among `partKeys`.
    static let vCardOrder = [6, 5, 0, 1, 2, 3, 4]
}

extension PostalAddress: EntryValue {
    static let partKeys = ["street", "city", "region", "postcode", "country", "extended", "poBox"]

    init(_ entry: Entry) {
        self.init(
            label: entry.label, street: entry[0], city: entry[1], region: entry[2], postcode: entry[3],
            country: entry[4])
        extended = entry[5]
        poBox = entry[6]
    }

    var entry: Entry {
        Entry(parts: [street, city, region, postcode, country, extended, poBox].map { $0 ?? "" }, label: label)
    }
}

/// An account on a social or messaging service.
public struct Handle: Codable, Equatable, Sendable {
    /// The page of an account, before its name, by the service's name in lower case.
    private static let pages = [
        "bluesky": "https://bsky.app/profile/", "facebook": "https://www.facebook.com/",
        "github": "https://github.com/", "gitlab": "https://gitlab.com/", "instagram": "https://www.instagram.com/",
        "line": "https://line.me/ti/p/~", "linkedin": "https://www.linkedin.com/in/", "telegram": "https://t.me/",
        "twitter": "https://x.com/", "x": "https://x.com/",
    ]

    /// Such as "GitHub" or "Signal".
    public var service: String?
    /// The account's name there.
    public var name: String

    /// Makes the handle of one account.
    public init(service: String? = nil, name: String) {
        self.service = service
        self.name = name
    }

    /// The account's web page, where that follows from the service and the name.
    package var link: String? {
        if name.isWebAddress { return name }
        let isPlain = { (word: Substring) in
            !word.isEmpty && word.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "._-".contains($0)) }
        }
        let words = name.trimmingPrefix("@").split(separator: "@", omittingEmptySubsequences: false)
        guard words.allSatisfy(isPlain), let service = service?.lowercased() else { return nil }
        if service == "mastodon", words.count == 2 { return "https://\(words[1])/@\(words[0])" }
        return words.count == 1 ? Self.pages[service].map { $0 + words[0] } : nil
    }
}

extension Handle: EntryValue {
    static let partKeys = ["name"]
    static let labelKey = "service"

    init(_ entry: Entry) { self.init(service: entry.label, name: entry.text) }
    var entry: Entry { Entry(name, label: service) }
}

/// A vCard property for which a card has no field, kept so that an export can write it again.
public struct OtherProperty: Codable, Equatable, Sendable {
    /// These frame a vCard or say whose it is, so only the writer itself may write them.
    private static let reserved: Set = ["BEGIN", "END", "VERSION", "PRODID", "UID", "REV"]
    /// An address book would fetch these, or would take them for orders about its other entries.
    private static let unsafeFromPeers: Set = [
        "FN", "N", "NOTE", "PHOTO", "LOGO", "SOUND", "SOURCE", "AGENT", "KIND", "MEMBER", "CATEGORIES", "X-ABUID",
        "X-ADDRESSBOOKSERVER-KIND", "X-ADDRESSBOOKSERVER-MEMBER",
    ]

    /// In upper case, such as `ANNIVERSARY`.
    public var name: String
    /// As vCard 3.0 writes them, such as `TYPE=work;LANGUAGE=en`.
    public var parameters: String?
    /// As vCard 3.0 writes it, with its backslash escapes.
    public var value: String
    /// Its `X-ABLabel`.
    public var label: String?
    /// Set if this is the file's own form of one of the card's entries, and is written in that entry's place.
    var originalOf: String?

    /// Makes a property that has no parameters.
    public init(name: String, value: String, label: String? = nil) {
        self.name = name
        self.value = value
        self.label = label
    }

    static func isName(_ text: String) -> Bool {
        !text.isEmpty
            && text.utf8.allSatisfy {
                $0 == 0x2D || $0 == 0x5F || (0x30...0x39).contains($0) || (0x41...0x5A).contains($0)
            }
    }

    /// Whether every reader will take it for this one property, and for no more.
    var isWritable: Bool {
        guard Self.isName(name), !Self.reserved.contains(name), !name.hasPrefix("X-SHAKEMATCH") else { return false }
        guard let parameters else { return true }
        let pieces = parameters.utf8.split(separator: UInt8(ascii: "\""), omittingEmptySubsequences: false)
        let bare = pieces.enumerated().filter { $0.offset.isMultiple(of: 2) }.flatMap(\.element)
        let words = String(decoding: bare, as: UTF8.self).uppercased().split(separator: ";")
        return !pieces.count.isMultiple(of: 2) && !parameters.hasSteering && !bare.contains(UInt8(ascii: ":"))
            && words.allSatisfy { $0.contains("=") && ($0 == "ENCODING=B" || !$0.contains("ENCODING")) }
    }

    /// Whether it may cross in an exchange.
    var isGivable: Bool { isWritable && originalOf == nil && !Self.unsafeFromPeers.contains(name) }
}

extension OtherProperty: EntryValue {
    static let partKeys = ["name", "value", "parameters", "originalOf"]

    init(_ entry: Entry) {
        self.init(name: entry.text, value: entry[1] ?? "", label: entry.label)
        parameters = entry[2]
        originalOf = entry[3]
    }

    var entry: Entry { Entry(parts: [name, value, parameters ?? "", originalOf ?? ""], label: label) }
}

extension String {
    var isWebAddress: Bool {
        ["http://", "https://"].contains(where: lowercased().hasPrefix) && !contains(where: \.isWhitespace)
    }
}
