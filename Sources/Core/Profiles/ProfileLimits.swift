import FoundationEssentials

/// A profile, or a file that should hold one, can't be used. The text says why and what to try.
package struct ProfileError: Error, CustomStringConvertible, Equatable {
    package let description: String

    package init(_ description: String) {
        self.description = description
    }
}

/// The sizes past which a profile is refused. Texts count in bytes of UTF-8.
package enum ProfileLimits {
    package static let pictureBytes = 256 * 1024
    package static let fieldBytes = 1024
    package static let noteBytes = 16 * 1024
    package static let labelBytes = 64
    package static let listEntries = 50
    package static let allTextBytes = 24 * 1024
    /// Follows from the others: base64 adds a third to the picture, and an escape makes a byte of text six at most.
    /// It holds for `JSONEncoder.profiles`, which leaves the slashes of base64 alone.
    package static let jsonBytes = 512 * 1024
}

extension Profile {
    /// Throws if the profile is past any of `ProfileLimits`.
    package func validate() throws(ProfileError) {
        try validateEachField()
        let labels = labelsInUse
        var all = ProfileField.allCases.flatMap(texts(of:))
        all += nameParts?.texts ?? []
        all += labels.flatMap { [$0.key, $0.value] }
        let total = all.reduce(0) { $0 + $1.utf8.count }
        try check(total, atMost: ProfileLimits.allTextBytes, "The texts together have", "bytes")
    }

    /// For a contact, which may have gathered its fields from several cards.
    package func validateEachField() throws(ProfileError) {
        try check(userImage?.count ?? 0, atMost: ProfileLimits.pictureBytes, "The picture has", "bytes")
        try check(
            max(emails.count, phones.count, links.count), atMost: ProfileLimits.listEntries, "A list has", "entries")
        for field in ProfileField.allCases {
            let limit = field == .note ? ProfileLimits.noteBytes : ProfileLimits.fieldBytes
            for text in texts(of: field) {
                try check(text.utf8.count, atMost: limit, "The field \"\(field.rawValue)\" has", "bytes")
            }
        }
        for part in nameParts?.texts ?? [] {
            try check(part.utf8.count, atMost: ProfileLimits.fieldBytes, "A part of the name has", "bytes")
        }
        for label in labels.values {
            try check(label.utf8.count, atMost: ProfileLimits.labelBytes, "A label has", "bytes")
        }
    }

    private func check(_ size: Int, atMost limit: Int, _ subject: String, _ unit: String) throws(ProfileError) {
        guard size > limit else { return }
        throw ProfileError("\(subject) \(size) \(unit), but a profile allows \(limit). Make it smaller.")
    }
}

extension JSONEncoder {
    /// Compact, and the same bytes for the same value.
    package static var profiles: JSONEncoder {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        return encoder
    }
}
