/// One part of a ``Profile``, for choosing what to share.
@nonexhaustive
public enum ProfileField: String, CaseIterable, Sendable {
    case name, id, image, emails, phones, links, organisation, title, note

    /// Reads the word that a person would type, such as `email`, or a JSON key, such as `userName`.
    package init?(word: some StringProtocol) {
        let word = String(word).trimmed.lowercased()
        let synonyms: [String: ProfileField] = [
            "username": .name, "userid": .id, "userimage": .image, "picture": .image, "photo": .image,
            "email": .emails, "phone": .phones, "link": .links, "url": .links, "urls": .links,
            "organization": .organisation, "org": .organisation, "notes": .note,
        ]
        guard let field = ProfileField(rawValue: word) ?? synonyms[word] else { return nil }
        self = field
    }

    /// Reads a list such as `name,id,image`.
    package static func parse(list: String) throws(ProfileError) -> Set<ProfileField> {
        var fields: Set<ProfileField> = []
        for word in list.split(separator: ",", omittingEmptySubsequences: false) {
            guard let field = ProfileField(word: word) else {
                let known = allCases.map(\.rawValue).joined(separator: ", ")
                throw ProfileError("A profile has no field \"\(String(word).safeForTerminal)\". Choose from \(known).")
            }
            fields.insert(field)
        }
        return fields
    }
}

extension Profile {
    /// The profile with only these fields.
    package func sharing(_ fields: Set<ProfileField>) -> Profile {
        Profile(
            userName: fields.contains(.name) ? userName : nil,
            userID: fields.contains(.id) ? userID : nil,
            userImage: fields.contains(.image) ? userImage : nil,
            emails: fields.contains(.emails) ? emails : [],
            phones: fields.contains(.phones) ? phones : [],
            links: fields.contains(.links) ? links : [],
            organisation: fields.contains(.organisation) ? organisation : nil,
            title: fields.contains(.title) ? title : nil,
            note: fields.contains(.note) ? note : nil)
    }

    /// The texts that a field holds, without empty ones. The picture holds none.
    package func texts(of field: ProfileField) -> [String] {
        let values: [String?] =
            switch field {
            case .name: [userName]
            case .id: [userID]
            case .image: []
            case .emails: emails
            case .phones: phones
            case .links: links
            case .organisation: [organisation]
            case .title: [title]
            case .note: [note]
            }
        return values.compactMap { $0?.isEmpty == false ? $0 : nil }
    }

    /// What to call this person, on one line and safe to show, even if they gave no name.
    package var displayName: String {
        [ProfileField.name, .organisation, .emails, .phones, .id].lazy.flatMap(texts(of:))
            .map(\.safeForTerminal.trimmed).first { !$0.isEmpty } ?? "(no name)"
    }

    /// One or two letters that stand in for a picture.
    package var initials: String {
        let words = (userName ?? "").safeForTerminal.split(separator: " ")
        // "Dr." and "Jr." are no part of anyone's initials.
        let names = words.filter { $0.count < 3 || !$0.hasSuffix(".") }
        let letters = (names.isEmpty ? words : names).compactMap { $0.first { $0.isLetter || $0.isNumber } }
        guard let first = letters.first else { return "?" }
        return String([first] + letters.dropFirst().suffix(1)).uppercased()
    }
}
