import ShakeProfiles

/// One of the user's own cards, such as "work".
package struct OwnCard: Equatable, Sendable {
    package let name: String
    /// Whether this is the one that the device gives.
    package let isCurrent: Bool
    /// Nil while it is empty. It comes without its picture.
    package let profile: Profile?
}

extension ContactStore {
    private static let mostOwnCards = 100

    /// The current card, or nil if it is empty.
    package func ownProfile() throws -> Profile? {
        try read { database in
            let sql = "SELECT json, picture FROM own_cards WHERE is_current AND json IS NOT NULL"
            return try database.all(sql) { try database.profile(in: $0) }.first
        }
    }

    package func setOwnProfile(_ profile: Profile) throws {
        try profile.validate()
        let values: [Database.Value] = [.text(try profile.storedText()), .blob(profile.userImage)]
        try write { try $0.run("UPDATE own_cards SET json = ?, picture = ? WHERE is_current", values) }
    }

    /// Oldest first.
    package func ownCards() throws -> [OwnCard] {
        try read { try $0.ownCards() }
    }

    /// Adds an empty card, and makes it the current one.
    package func addOwnCard(named typed: String) throws {
        guard let name = try Remarks.name(typed, of: "A card's name") else {
            throw ProfileError("A card needs a name, such as work.")
        }
        try write { database in
            let cards = try database.ownCards()
            if let taken = cards.first(where: { $0.name.folded == name.folded }) {
                throw ProfileError("You have a card called \(taken.name) already.")
            }
            guard cards.count < Self.mostOwnCards else {
                throw ProfileError("You have \(Self.mostOwnCards) cards, which is the most. Delete one first.")
            }
            try database.run("UPDATE own_cards SET is_current = 0")
            try database.run("INSERT INTO own_cards (name, is_current) VALUES (?, 1)", [.text(name)])
        }
    }

    @discardableResult
    package func useOwnCard(named name: String) throws -> OwnCard {
        try write { database in
            let chosen = try database.ownCard(named: name).name
            try database.run("UPDATE own_cards SET is_current = (name = ?)", [.text(chosen)])
            return try database.ownCard(named: chosen)
        }
    }

    package func deleteOwnCard(named name: String) throws {
        try write { database in
            let card = try database.ownCard(named: name)
            guard !card.isCurrent else {
                throw ProfileError("\(card.name) is the card in use. Switch to another first.")
            }
            try database.run("DELETE FROM own_cards WHERE name = ?", [.text(card.name)])
        }
    }
}

extension Database {
    fileprivate func ownCards() throws -> [OwnCard] {
        try all("SELECT json, NULL, name, is_current FROM own_cards ORDER BY rowid") { row in
            OwnCard(
                name: row.text(2), isCurrent: row.integer(3) != 0, profile: row.isNull(0) ? nil : try profile(in: row))
        }
    }

    fileprivate func ownCard(named name: String) throws -> OwnCard {
        let cards = try ownCards()
        guard let card = cards.first(where: { $0.name.folded == name.folded }) else {
            let names = cards.map(\.name).joined(separator: ", ")
            throw ProfileError("You have no card called '\(name.safeForTerminal)'. You have: \(names).")
        }
        return card
    }
}
