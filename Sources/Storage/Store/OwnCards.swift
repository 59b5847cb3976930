import FoundationEssentials
import ShakeProfiles
import ShakeSystem

/// One of the user's own cards, such as "work".
package struct OwnCard: Equatable, Sendable {
    package let name: String
    /// Whether this is the one that the device gives, unless the user chooses another.
    package let isCurrent: Bool
    /// Nil while it is empty.
    package let contents: CardContents?
    /// What its key is made from, so that nobody can link it to the user's other cards. Nil for the device's key.
    package let keySeed: [UInt8]?

    /// What a partner gets.
    package var profile: Profile? { contents?.given }
}

extension ContactStore {
    private static let mostOwnCards = 100
    private static let mostReplaced = 10

    /// The card of this name, or else the current one.
    package func ownCard(named name: String? = nil) throws -> OwnCard {
        try read { try $0.ownCard(named: name) }
    }

    /// What the current card gives, or nil if it is empty.
    package func ownProfile() throws -> Profile? {
        try ownCard().profile
    }

    /// Oldest first.
    package func ownCards() throws -> [OwnCard] {
        try read { try $0.ownCards() }
    }

    /// Changes the current card.
    package func setOwnCard(_ contents: CardContents) throws {
        try write { try $0.setOwnCard(contents) }
    }

    /// Makes the current card give this, and withhold nothing.
    package func setOwnProfile(_ profile: Profile) throws {
        try setOwnCard(CardContents(given: profile))
    }

    /// Like `setOwnCard`, but what the card held is kept for `undoReplacement`.
    package func replaceOwnCard(with contents: CardContents) throws {
        try write { database in
            guard try database.ownCard(named: nil).contents != contents else { return }
            try database.keepOwnCard(as: "max(id) + 1")
            try database.run(
                """
                DELETE FROM replaced_cards WHERE id IN (
                    SELECT id FROM replaced_cards WHERE card = \(Database.currentName) ORDER BY id DESC LIMIT -1 OFFSET ?)
                """, [.integer(Self.mostReplaced)])
            try database.setOwnCard(contents)
        }
    }

    /// Brings back what the current card held before it was last replaced. What it holds now goes to the far end of the
    /// kept ones, so that undoing loses nothing either.
    package func undoReplacement() throws {
        try write { database in
            guard
                let id = try database.integer(
                    "SELECT id FROM replaced_cards WHERE card = \(Database.currentName) ORDER BY id DESC")
            else { throw ProfileError("No import has replaced this card.") }
            try database.keepOwnCard(as: "min(id) - 1")
            try database.run(
                """
                UPDATE own_cards SET (json, picture, withheld) =
                    (SELECT json, picture, withheld FROM replaced_cards WHERE id = ?) WHERE is_current
                """, [.integer(id)])
            try database.run("DELETE FROM replaced_cards WHERE id = ?", [.integer(id)])
        }
    }

    /// Adds an empty card with a key of its own, and makes it the current one.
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
            try database.run(
                "INSERT INTO own_cards (name, is_current, key_seed) VALUES (?, 1, ?)",
                [.text(name), .blob(Data(randomBytes(32)))])
        }
    }

    package func useOwnCard(named name: String) throws {
        try write { database in
            try database.run(
                "UPDATE own_cards SET is_current = (name = ?)", [.text(database.ownCard(named: name).name)])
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
    fileprivate static let currentName = "(SELECT name FROM own_cards WHERE is_current)"

    fileprivate func ownCards() throws -> [OwnCard] {
        let sql =
            "SELECT json, picture, name, is_current, withheld, key_seed FROM own_cards ORDER BY rowid"
        return try all(sql) { row in
            let withheld = row.isNull(4) ? Profile() : try profile(fromJSON: row.bytes(4))
            return OwnCard(
                name: row.text(2), isCurrent: row.integer(3) != 0,
                contents: row.isNull(0) ? nil : CardContents(given: try profile(in: row), withheld: withheld),
                keySeed: row.blob(5).map(Array.init))
        }
    }

    fileprivate func ownCard(named name: String?) throws -> OwnCard {
        let cards = try ownCards()
        let found =
            cards.first { name == nil ? $0.isCurrent : $0.name == name }
            ?? cards.first { $0.name.folded == name?.folded }
        guard let found else {
            let names = cards.map(\.name).joined(separator: ", ")
            throw ProfileError("You have no card called \((name ?? "").quoted). You have: \(names).")
        }
        return found
    }

    fileprivate func setOwnCard(_ contents: CardContents) throws {
        try contents.given.validate()
        try contents.withheld.validate(within: .contact)
        let withheld = contents.withheld == Profile() ? nil : try contents.withheld.storedText()
        try run(
            "UPDATE own_cards SET json = ?, picture = ?, withheld = ? WHERE is_current",
            [.text(try contents.given.storedText()), .blob(contents.given.userImage), .text(withheld)])
    }

    /// Copies the current card, unless it is empty, into `replaced_cards` under the id that this SQL gives.
    fileprivate func keepOwnCard(as id: String) throws {
        try run(
            """
            INSERT INTO replaced_cards (id, card, json, picture, withheld)
            SELECT (SELECT \(id) FROM replaced_cards), name, json, picture, withheld
            FROM own_cards WHERE is_current AND json IS NOT NULL
            """)
    }
}
