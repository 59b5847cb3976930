/// What is stored of one of the user's own cards, in two halves, so that nothing can give the second by mistake.
package struct CardContents: Equatable, Sendable {
    /// Exactly what a partner gets.
    package var given: Profile
    /// What the user has and does not give.
    package var withheld: Profile

    package init(given: Profile = Profile(), withheld: Profile = Profile()) {
        self.given = given
        self.withheld = withheld
    }

    /// Parts a card from an address book, withholding what a business card would not tell a stranger: the birthday,
    /// each address that isn't for work, and all other properties.
    ///
    /// - Parameter present: The card that is given now. What it gives already is not withheld.
    package init(importing card: Profile, over present: Profile = Profile()) {
        self.init(given: card)
        given.otherProperties.removeAll { $0.originalOf != nil }
        for field in [ProfileField.birthday, .addresses, .other] {
            let isGiven = { (entry: Entry) in
                present[field].contains(entry) || (field == .addresses && entry.label?.isForWorkAlone == true)
            }
            withheld[field] = given[field].filter { !isGiven($0) }
            given[field] = given[field].filter(isGiven)
        }
    }

    /// Starts to give what is withheld of these fields. Other properties that may not cross stay behind.
    package mutating func give(_ fields: Set<ProfileField>) {
        let staying = withheld.otherProperties.filter { !$0.isGivable }
        var moving = withheld.sharing(fields)
        moving.otherProperties.removeAll { !$0.isGivable }
        given = given.joined(with: moving)
        withheld = withheld.without(fields)
        if fields.contains(.other) { withheld.otherProperties = staying }
    }

    package mutating func withhold(_ fields: Set<ProfileField>) throws(ProfileError) {
        guard fields.isDisjoint(with: [.name, .nameParts, .id, .image]) else {
            throw ProfileError("The name, id and picture can't be withheld. Leave them out with `run --share`.")
        }
        withheld = given.sharing(fields).joined(with: withheld)
        given = given.without(fields)
    }
}

extension Profile {
    package func without(_ fields: Set<ProfileField>) -> Profile {
        var rest = sharing(Set(ProfileField.allCases).subtracting(fields))
        if fields.contains(.nameParts) { rest.nameParts = nil }
        return rest
    }
}

extension String {
    fileprivate var isForWorkAlone: Bool { Labels.label(self, has: "work") && !Labels.label(self, has: "home") }
}
