/// What a column holds, going by the headings of Google, Outlook, LinkedIn and people's own spreadsheets.
enum CSVColumn: Equatable {
    /// Names one entry of a row, which may be spread over several columns.
    struct Slot: Hashable {
        let field: ProfileField
        var name = ""
    }

    /// One part of an entry, and the label that the heading itself gives it.
    case part(Int, of: Slot, label: String?)
    /// An address on one line, which counts only where its parts are missing.
    case wholeAddress(Slot, label: String?)
    case label(of: Slot)
    case tags
    /// Outlook makes these up from the address.
    case ignored
    case unknown

    private static let nameParts = [
        ["lastname", "familyname", "surname"], ["firstname", "givenname"], ["middlename", "additionalname"],
        ["nameprefix", "prefix"], ["namesuffix", "suffix"],
    ]
    private static let readingParts = [
        ["phoneticlastname", "familynameyomi", "surnameyomi"], ["phoneticfirstname", "givennameyomi", "givenyomi"],
        ["phoneticmiddlename", "additionalnameyomi"],
    ]
    /// In the order of `PostalAddress`.
    private static let addressParts = [
        ["street", "streetaddress"], ["city"], ["region", "state"], ["postalcode", "postcode", "zip", "zipcode"],
        ["country", "countryregion"], ["extendedaddress"], ["pobox", "addresspobox"],
    ]
    private static let places = ["home", "business", "work", "other"]
    /// Google's pairs of columns that have no field, and the properties in which its own vCards hold them.
    static let pairedProperties = ["relation": "X-ABRELATEDNAMES", "event": "X-ABDATE", "customfield": "X-CUSTOM"]

    private static let fields = Dictionary(
        FieldDefinition.all.filter { $0.option != nil && $0.field != .id }.flatMap { row in
            (row.columns + [row.heading, row.key]).map { (words(of: $0).joined(), row.field) }
        }
    ) { first, _ in first }

    /// In lower case, without numbers and punctuation.
    static func words(of heading: String) -> [String] {
        heading.folded.replacing("'s", with: "").replacing("e-mail", with: "email").split { !$0.isLetter }.map(
            String.init)
    }

    /// - Parameter hasJobTitle: Where there is a "Job Title", "Title" is Dr. or Ms.
    init(heading: String, hasJobTitle: Bool) {
        let words = Self.words(of: heading)
        let key = words.joined()
        let number = String(heading.filter(\.isNumber))
        let stem = words.dropLast().joined()
        let paired =
            Self.fields[stem].flatMap { $0.definition.isList ? $0 : nil }
            ?? Self.pairedProperties[stem].map { _ in .other }

        if let part = Self.nameParts.firstIndex(where: { $0.contains(key == "title" && hasJobTitle ? "prefix" : key) })
        {
            self = .part(part, of: Slot(field: .nameParts), label: nil)
        } else if let part = Self.readingParts.firstIndex(where: { $0.contains(key) }) {
            self = .part(part, of: Slot(field: .reading), label: nil)
        } else if ["labels", "groupmembership", "categories", "tags"].contains(key) {
            self = .tags
        } else if key == "emaildisplayname" || (key == "emailtype" && !heading.contains(" - ")) {
            self = .ignored
        } else if let field = paired, ["value", "label", "type", "service"].contains(words.last) {
            let slot = Slot(field: field, name: stem + number)
            self = words.last == "value" ? .part(0, of: slot, label: nil) : .label(of: slot)
        } else if let address = Self.address(words, number: number) {
            self = address
        } else if let field = Self.fields[key] {
            self = .part(0, of: Slot(field: field, name: heading), label: nil)
        } else {
            self = Self.labelled(words, heading: heading)
        }
    }

    /// Such as "Address 1 - City", "Home Street 2" or "Country".
    private static func address(_ words: [String], number: String) -> CSVColumn? {
        let place = words.first.flatMap { places.contains($0) ? $0 : nil }
        let isNumbered = words.first == "address"
        let slot = Slot(field: .addresses, name: place ?? "address" + (isNumbered ? number : ""))
        let label = place.map(Labels.label(for:))
        let rest = words.dropFirst(place != nil || (isNumbered && words.count > 1) ? 1 : 0).joined()
        if rest == "formatted" || rest == "address" { return .wholeAddress(slot, label: label) }
        return addressParts.firstIndex { $0.contains(rest) }.map { .part($0, of: slot, label: label) }
    }

    /// Such as "Business Phone 2", "Home Fax" or "Work Email".
    private static func labelled(_ words: [String], heading: String) -> CSVColumn {
        let words = words.last == "number" || words.last == "address" ? Array(words.dropLast()) : words
        let isKindOfPhone = ["fax", "pager", "mobile", "cell", "isdn"].contains(words.last)
        guard
            let field: ProfileField = isKindOfPhone ? .phones : ["phone": .phones, "email": .emails][words.last ?? ""]
        else { return .unknown }
        let label = Labels.label(for: (isKindOfPhone ? words[...] : words.dropLast()).joined(separator: " "))
        return .part(0, of: Slot(field: field, name: heading), label: label.nonEmpty)
    }
}
