import FoundationEssentials
import Glibc
import ShakeProfiles
import ShakeTestSupport
import Testing

@testable import ShakeStore

@Suite struct MigrationTests {
    let scratch: ScratchFolder
    let aiko = Profile(userName: "Aiko", userID: "aiko", userImage: Data([1, 2]))

    init() throws { scratch = try ScratchFolder() }

    private func migrate(with step: String) throws -> Database {
        try ContactStore(folder: scratch.path).receive(aiko, from: "A", exchange: "1", at: Date())
        let database = try Database.open(Database.path(in: scratch.path), checkedBytes: 0)
        try Schema.migrate(database, through: Schema.migrations + [step])
        return database
    }

    @Test func rebuildingATableKeepsWhatRefersToIt() throws {
        let database = try migrate(
            with: """
                CREATE TABLE rebuilt (id INTEGER PRIMARY KEY, json TEXT);
                INSERT INTO rebuilt (id, json) SELECT id, json FROM contacts;
                DROP TABLE contacts;
                ALTER TABLE rebuilt RENAME TO contacts;
                """)
        let children = "SELECT (SELECT count(*) FROM pictures) + (SELECT count(*) FROM meetings)"
        #expect(try database.integer(children) == 2)
        try database.run("DELETE FROM contacts")
        #expect(try database.integer(children) == 0, "The keys are on again afterwards")
    }

    @Test func aStepThatLosesContactsIsUndone() throws {
        #expect(throws: StoreError.self) { try migrate(with: "DELETE FROM contacts") }
        #expect(try ContactStore(folder: scratch.path).contacts().map(\.profile) == [aiko])
    }

    /// The first release's store, in which the highest id has been used and deleted.
    private func copyFirstRelease() throws -> String {
        let path = Database.path(in: scratch.path)
        try FileManager.default.copyItem(atPath: projectPath("Tests/Fixtures/1/data/contacts.sqlite"), toPath: path)
        try Database(path: path).run("UPDATE sqlite_sequence SET seq = 7 WHERE name = 'contacts'")
        return path
    }

    @Test func theFirstReleasesRowsAllStay() throws {
        let path = try copyFirstRelease()
        let dump = { (database: Database, own: String) in
            try [
                "SELECT id, device, user_id, received_at, first_met_at, times_met, json FROM contacts",
                "SELECT contact, bytes FROM pictures", "SELECT device, exchange, contact, at FROM meetings",
                "SELECT device FROM blocked_devices", "SELECT json, picture FROM \(own)",
            ].map { sql in try database.all(sql) { row in (0..<7).map(row.blob) } }
        }
        let before = try dump(Database(path: path), "own_profile")
        #expect(before.allSatisfy { $0.count == 1 })
        let store = try ContactStore(folder: scratch.path)
        #expect(try dump(Database(path: path), "own_cards") == before)

        let ben = try #require(try store.contact(1))
        let less = Profile(userName: ben.profile.userName)
        #expect(try store.receive(less, from: ben.device, exchange: "2", at: Date()).contact.profile == ben.profile)
        #expect(try store.history(of: 1).map(\.profile) == [ben.profile, less])
        #expect(try store.receive(aiko, from: "A", exchange: "1", at: Date()).contact.id == 8)
    }

    private func copySecondRelease() throws -> String {
        let path = Database.path(in: scratch.path)
        try FileManager.default.copyItem(atPath: projectPath("Tests/Fixtures/2/data/contacts.sqlite"), toPath: path)
        return path
    }

    @Test func theSecondReleasesRowsAllStayAndAreFoundAsNewOnesAre() throws {
        let path = try copySecondRelease()
        try Database(path: path).run(
            "UPDATE contacts SET json = json_set(json, '$.userName', 'タナカ アイコ'), folded_name = 'タナカ アイコ'")
        let tables = [
            "contacts": "id, device, user_id, received_at, first_met_at, times_met, json",
            "details": "contact, uid, own_note, tags", "meetings": "device, exchange, contact, at, event, was_new",
            "own_cards": "name, is_current, json, picture", "pictures": "*", "cards": "*", "old_pictures": "*",
            "aliases": "*", "imports": "*", "settings": "*", "blocked_devices": "*",
        ]
        let dump = {
            try tables.keys.sorted().map { table in
                try Database(path: path).all("SELECT \(tables[table] ?? "") FROM \(table)") { (0..<8).map($0.blob) }
            }
        }
        let before = try dump()
        let store = try ContactStore(folder: scratch.path)
        #expect(try dump() == before && store.ownCards().map(\.keySeed) == [nil, nil])
        let contact = try #require(try store.contacts(ContactQuery(search: "たなかあいこ")).first)
        #expect(try !store.receive(contact.profile, from: contact.device, exchange: "new", at: Date()).isNew)
    }

    @Test func aStoreIsNotMigratedUnderAnOlderDevice() throws {
        let path = try copySecondRelease()
        let device = open(scratch.path, O_RDONLY)
        defer { close(device) }
        flock(device, LOCK_EX)
        for store in [
            try ContactStore(folder: scratch.path), try #require(try ContactStore.existing(folder: scratch.path)),
        ] {
            #expect(try store.count() == 1)
            #expect(throws: StoreError(path: path, reason: .olderDeviceIsRunning)) { try store.block(device: "A") }
        }
        #expect(try Database(path: path).integer("PRAGMA user_version") == 2)
        try ContactStore(folder: scratch.path, holdsFolder: true).block(device: "A")
    }

    @Test func theShortCutReadsWhatTheDecoderDoes() throws {
        let texts = ["a", "Zoë 田中", "null", "{[,:]}", "", "a\"b", "c\\", "two\nlines", "\0"]
        var shortCuts = 0
        for seed: UInt64 in 0..<300 {
            var generator = SeededGenerator(seed: seed)
            let pool = seed.isMultiple(of: 2) ? texts : Array(texts.prefix(5))
            func text() -> String? { Bool.random(using: &generator) ? pool.randomElement(using: &generator) : nil }
            func list() -> [String] { [text(), text()].compactMap { $0 } }
            var profile = Profile(
                userName: text(), userID: text(), emails: list(), phones: list(), links: list(), organisation: text(),
                title: text(), note: text())
            profile.nameParts = NameParts(family: text(), given: text(), middle: text(), prefix: text(), suffix: text())
            profile.addresses = [PostalAddress(label: text(), street: text(), city: text())]
            profile.handles = list().map { Handle(service: text(), name: $0) }
            for address in profile.emails + profile.phones { profile.labels[address] = text() }
            let json = Data(try profile.storedText().utf8)
            let quick = json.withUnsafeBytes { bytes in
                var reader = PlainProfileReader(bytes)
                return reader.profile()
            }
            guard let quick else { continue }
            shortCuts += 1
            #expect(try quick == JSONDecoder().decode(Profile.self, from: json), "seed \(seed)")
        }
        #expect(shortCuts >= 150)
    }
}
