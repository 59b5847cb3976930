import FoundationEssentials
import ShakeProfiles
import ShakeTestSupport

extension Profile {
    /// Every field filled with text that tends to break a format.
    static func random(using generator: inout SeededGenerator) -> Profile {
        let pieces = [
            "a", "Z", " ", ",", ";", ":", "\\", "\\n", "\n", "\t", "\"", "=", "=3D", "é", "e\u{301}", "\u{301}", "田",
            "שלום",
            "👩‍👩‍👧", "\nEND:VCARD\n", "\nTEL:1", "^n", String(repeating: "x", count: 60),
        ]
        var serial = 0
        func text() -> String {
            serial += 1
            let middle = (0..<Int.random(in: 0...10, using: &generator)).compactMap { _ in
                pieces.randomElement(using: &generator)
            }
            return "<\(serial)" + middle.joined() + ">"
        }
        func list() -> [String] { (0..<Int.random(in: 0...3, using: &generator)).map { _ in text() } }
        let noise = (0..<Int.random(in: 0...200, using: &generator)).map { _ in
            UInt8.random(in: 0...255, using: &generator)
        }
        var profile = Profile(
            userName: text(), userID: text(), userImage: Data([0xFF, 0xD8, 0xFF] + noise), emails: list(),
            phones: list(), links: list(), organisation: text(), title: text(), note: text())
        if Bool.random(using: &generator) {
            profile.nameParts = NameParts(family: text(), given: text(), middle: "A,B", suffix: "Jr.;")
        }
        profile.reading = NameParts(family: text(), given: text())
        for field in [ProfileField.nickname, .pronouns, .department] { profile[field] = [Entry(text())] }
        profile.birthday = ["1990-05-09", "--02-29"].randomElement(using: &generator)
        profile.addresses = list().map { PostalAddress(label: "work", street: $0, city: text(), country: text()) }
        profile.handles = [Handle(service: "GitHub", name: "aiko")] + list().map { Handle(service: text(), name: $0) }
        profile.otherProperties = list().map { OtherProperty(name: "X-SHOE", value: "4\\;2;x", label: $0) }
        for address in profile.emails + profile.phones + profile.links {
            let labels = [nil, "work", "home,fax", "Ski; hut, 2", "cell"]
            profile.labels[address] = labels.randomElement(using: &generator) ?? nil
        }
        return profile
    }

    var asContact: Contact {
        let time = Date(timeIntervalSince1970: 1_769_851_800)
        return Contact(
            id: 1, receivedAt: time, device: String(repeating: "3f9a", count: 16), profile: self, firstMetAt: time,
            timesMet: 1, hasNamesake: false)
    }
}

/// Reads one card of version 3.0.
func vCard(_ lines: String...) throws -> ImportedCard {
    let text = (["BEGIN:VCARD", "VERSION:3.0"] + lines + ["END:VCARD"]).joined(separator: "\r\n")
    return try ImportedCard.all(in: Array(text.utf8))[0]
}
