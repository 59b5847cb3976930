/// A card, or a file that should hold one, can't be used. The text says why and what to try.
package struct ProfileError: Error, CustomStringConvertible, Equatable {
    package let description: String

    package init(_ description: String) {
        self.description = description
    }
}

/// The sizes past which a card is refused. Texts count in bytes of UTF-8.
package struct ProfileLimits: Sendable {
    package static let pictureBytes = 256 << 10
    /// Follows from `card`: base64 adds a third to the picture, and an escape makes a byte of text six at most.
    /// It holds for `JSONEncoder.profiles`, which leaves the slashes of base64 alone.
    package static let jsonBytes = 512 << 10

    /// For a card that crosses in an exchange.
    package static let card = ProfileLimits(
        subject: "a card", fieldBytes: 1 << 10, noteBytes: 16 << 10, labelBytes: 64, listEntries: 50,
        allTextBytes: 24 << 10)
    /// For a contact, which may come from an address book and gather its fields from many cards.
    package static let contact = ProfileLimits(
        subject: "a contact", fieldBytes: 1 << 20, noteBytes: 1 << 20, labelBytes: 1 << 10, listEntries: 1000,
        allTextBytes: 2 << 20)

    let subject: String
    package let fieldBytes: Int
    package let noteBytes: Int
    let labelBytes: Int
    let listEntries: Int
    package let allTextBytes: Int

    fileprivate func check(_ size: Int, atMost limit: Int, _ what: @autoclosure () -> String, in unit: String = "bytes")
        throws(ProfileError)
    {
        if size > limit { throw ProfileError("\(what()) has \(size) \(unit), but \(subject) allows \(limit).") }
    }
}

extension Profile {
    /// Throws unless the card may cross in an exchange.
    package func validate() throws(ProfileError) {
        try validate(within: .card)
        if let property = otherProperties.first(where: { !$0.isGivable }) {
            throw ProfileError("A card may not carry the property \(property.name.quoted).")
        }
    }

    package func validate(within limits: ProfileLimits) throws(ProfileError) {
        try limits.check(userImage?.count ?? 0, atMost: ProfileLimits.pictureBytes, "The picture")
        var total = 0
        for row in FieldDefinition.all {
            let entries = self[row: row]
            var name: String { "The field \"\(row.field.rawValue)\"" }
            try limits.check(entries.count, atMost: limits.listEntries, name, in: "entries")
            for entry in entries {
                for part in entry.parts {
                    try limits.check(
                        part.utf8.count, atMost: row.field == .note ? limits.noteBytes : limits.fieldBytes, name)
                    total += part.utf8.count
                }
                guard let label = entry.label else { continue }
                try limits.check(label.utf8.count, atMost: limits.labelBytes, "A label")
                // `labels` repeats the text as its key.
                total += label.utf8.count + (row.partKeys.isEmpty ? entry.text.utf8.count : 0)
            }
        }
        try limits.check(total, atMost: limits.allTextBytes, "All of the text")
        if let property = otherProperties.first(where: { !$0.isWritable }) {
            throw ProfileError("The property \(property.name.quoted) can't be written in a vCard.")
        }
    }
}

extension String {
    /// In quotation marks, short and safe to show, for a message.
    package var quoted: String { "\"\(safeForTerminal.truncated(toWidth: 60))\"" }
}
