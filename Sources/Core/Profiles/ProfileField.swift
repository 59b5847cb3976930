/// One part of a ``Profile``, for choosing what to share.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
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
    /// The profile with only these fields. The parts of the name go with the name, and a label with what it labels.
    package func sharing(_ fields: Set<ProfileField>) -> Profile {
        var shared = Profile(
            userName: fields.contains(.name) ? userName : nil,
            userID: fields.contains(.id) ? userID : nil,
            userImage: fields.contains(.image) ? userImage : nil,
            emails: fields.contains(.emails) ? emails : [],
            phones: fields.contains(.phones) ? phones : [],
            links: fields.contains(.links) ? links : [],
            organisation: fields.contains(.organisation) ? organisation : nil,
            title: fields.contains(.title) ? title : nil,
            note: fields.contains(.note) ? note : nil)
        shared.nameParts = fields.contains(.name) ? nameParts : nil
        shared.labels = labels
        shared.labels = shared.labelsInUse
        return shared
    }

    /// The texts that a field holds, without empty ones. The picture holds none.
    package func texts(of field: ProfileField) -> [String] {
        let one = { (text: String?) in text.map { $0.isEmpty ? [] : [$0] } ?? [] }
        let all = { (texts: [String]) in texts.contains(where: \.isEmpty) ? texts.filter { !$0.isEmpty } : texts }
        return switch field {
        case .name: one(userName)
        case .id: one(userID)
        case .image: []
        case .emails: all(emails)
        case .phones: all(phones)
        case .links: all(links)
        case .organisation: one(organisation)
        case .title: one(title)
        case .note: one(note)
        }
    }

    /// The same, with its label after each address or number that has one.
    package func labelledTexts(of field: ProfileField) -> [String] {
        guard field == .emails || field == .phones else { return texts(of: field) }
        return texts(of: field).map { text in labels[text].map { "\(text) (\($0))" } ?? text }
    }

    package func has(_ field: ProfileField) -> Bool {
        switch field {
        case .image: userImage != nil
        case .name: userName?.isEmpty == false
        case .id: userID?.isEmpty == false
        default: !texts(of: field).isEmpty
        }
    }

    /// What to call this person, on one line and safe to show, even if they gave no name.
    package var displayName: String {
        if let name = userName?.safeForTerminal.trimmed, !name.isEmpty { return name }
        return [ProfileField.organisation, .emails, .phones, .id].flatMap(texts(of:))
            .map(\.safeForTerminal.trimmed).first { !$0.isEmpty } ?? "(no name)"
    }

    /// One or two letters that stand in for a picture.
    package var initials: String {
        // "Dr.", "Jr." and ", PhD" are no part of anyone's initials.
        let honours = "\(nameParts?.prefix ?? "") \(nameParts?.suffix ?? "")".split { $0 == " " || $0 == "," }
        let words = (userName ?? "").safeForTerminal.split(separator: " ").filter { !honours.contains($0) }
        let names = words.filter { $0.count < 3 || !$0.hasSuffix(".") }
        let letters = (names.isEmpty ? words : names).compactMap { $0.first { $0.isLetter || $0.isNumber } }
        guard let first = letters.first else { return "?" }
        return String([first] + letters.dropFirst().suffix(1)).uppercased()
    }
}
