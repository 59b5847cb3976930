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
