/// The tables, and how a store of an earlier version gets them.
enum Schema {
    /// "SHKM", in the file's header.
    static let applicationID = 0x5348_4B4D
    /// "SHKB": a store with the table `backup_files` added, which holds the key.
    static let backupID = 0x5348_4B42

    /// Step N brings a store from version N to N + 1. Add to this list; never change what is in it.
    static let migrations = [
        """
        CREATE TABLE own_profile (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL, picture BLOB);
        CREATE TABLE contacts (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            device TEXT NOT NULL,
            user_id TEXT NOT NULL,
            received_at REAL NOT NULL,
            first_met_at REAL NOT NULL,
            times_met INTEGER NOT NULL,
            folded_name TEXT NOT NULL,
            folded_text TEXT NOT NULL,
            json TEXT NOT NULL,
            UNIQUE (device, user_id));
        CREATE INDEX contacts_by_time ON contacts (received_at);
        CREATE INDEX contacts_by_name ON contacts (folded_name, device);
        -- Apart from the text, so that a search reads no pictures.
        CREATE TABLE pictures (
            contact INTEGER PRIMARY KEY REFERENCES contacts ON DELETE CASCADE,
            bytes BLOB NOT NULL);
        CREATE TABLE meetings (
            device TEXT NOT NULL,
            exchange TEXT NOT NULL,
            contact INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
            at REAL NOT NULL,
            PRIMARY KEY (device, exchange)) WITHOUT ROWID;
        CREATE INDEX meetings_by_contact ON meetings (contact, at);
        CREATE TABLE blocked_devices (device TEXT PRIMARY KEY) WITHOUT ROWID;
        """,
        """
        -- One device and id may now be several people, so the table loses its UNIQUE. Used ids stay used.
        CREATE TABLE rebuilt (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            device TEXT NOT NULL,
            user_id TEXT NOT NULL,
            received_at REAL NOT NULL,
            first_met_at REAL NOT NULL,
            times_met INTEGER NOT NULL,
            folded_name TEXT NOT NULL,
            folded_text TEXT NOT NULL,
            json TEXT NOT NULL);
        INSERT INTO sqlite_sequence (name, seq) SELECT 'rebuilt', seq FROM sqlite_sequence WHERE name = 'contacts';
        INSERT INTO rebuilt (id, device, user_id, received_at, first_met_at, times_met, folded_name, folded_text, json)
            SELECT id, device, user_id, received_at, first_met_at, times_met, folded_name, folded_text, json
            FROM contacts;
        DROP TABLE contacts;
        ALTER TABLE rebuilt RENAME TO contacts;
        CREATE INDEX contacts_by_time ON contacts (received_at);
        CREATE INDEX contacts_by_name ON contacts (folded_name, device);
        CREATE INDEX contacts_by_device ON contacts (device, user_id);

        -- What most contacts lack. The tags stand one on a line.
        CREATE TABLE details (
            contact INTEGER PRIMARY KEY REFERENCES contacts ON DELETE CASCADE,
            uid TEXT UNIQUE,
            own_note TEXT,
            tags TEXT NOT NULL);

        ALTER TABLE meetings ADD COLUMN event TEXT;
        ALTER TABLE meetings ADD COLUMN was_new INTEGER NOT NULL DEFAULT 0;
        -- The digest of a card that came with no picture, which may yet follow.
        ALTER TABLE meetings ADD COLUMN awaited TEXT;
        DROP INDEX meetings_by_contact;
        CREATE INDEX meetings_by_contact ON meetings (contact, at, event);

        -- Cards as they came. A contact that has had only one has none here: it is that card.
        CREATE TABLE cards (
            id INTEGER PRIMARY KEY,
            contact INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
            at REAL NOT NULL,
            source TEXT NOT NULL,
            exchange TEXT,
            json TEXT NOT NULL,
            picture_digest TEXT,
            changes TEXT NOT NULL);
        CREATE INDEX cards_by_contact ON cards (contact);
        -- Those cards' pictures, but for the contact's present one.
        CREATE TABLE old_pictures (
            contact INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
            digest TEXT NOT NULL,
            bytes BLOB NOT NULL,
            UNIQUE (contact, digest));

        -- The contacts that were merged into one, each of which goes on being met.
        CREATE TABLE aliases (
            id INTEGER PRIMARY KEY,
            contact INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
            device TEXT NOT NULL,
            user_id TEXT NOT NULL,
            folded_name TEXT NOT NULL,
            json TEXT NOT NULL);
        CREATE INDEX aliases_by_contact ON aliases (contact);
        CREATE INDEX aliases_by_device ON aliases (device);

        -- The entries of files that have been imported, so that none is taken twice.
        CREATE TABLE imports (
            digest TEXT PRIMARY KEY,
            contact INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE) WITHOUT ROWID;
        CREATE INDEX imports_by_contact ON imports (contact);

        -- An empty card has no json.
        CREATE TABLE own_cards (
            name TEXT NOT NULL UNIQUE COLLATE NOCASE,
            is_current INTEGER NOT NULL,
            json TEXT,
            picture BLOB);
        INSERT INTO own_cards (name, is_current, json, picture)
            VALUES ('main', 1, (SELECT json FROM own_profile), (SELECT picture FROM own_profile));
        DROP TABLE own_profile;

        CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
        INSERT INTO settings (name, value) VALUES ('store', lower(hex(randomblob(8)))), ('event', NULL);
        """,
        """
        ALTER TABLE details ADD COLUMN revised_at REAL;
        -- The name of the own card that was given.
        ALTER TABLE meetings ADD COLUMN gave TEXT;
        DROP INDEX meetings_by_contact;
        CREATE INDEX meetings_by_contact ON meetings (contact, at, event, gave);
        CREATE INDEX meetings_with_event ON meetings (contact, event) WHERE event IS NOT NULL;
        CREATE INDEX meetings_in_person ON meetings (contact) WHERE exchange NOT GLOB 'import-*';

        -- With the name, so that many cards under one key are not walked through.
        DROP INDEX contacts_by_device;
        CREATE INDEX contacts_by_device ON contacts (device, user_id, folded_name);
        DROP INDEX aliases_by_device;
        CREATE INDEX aliases_by_device ON aliases (device, folded_name, user_id);

        -- The JSON of what the card holds and does not give.
        ALTER TABLE own_cards ADD COLUMN withheld TEXT;
        -- What its key is made from. A card without one uses the device's key.
        ALTER TABLE own_cards ADD COLUMN key_seed BLOB;
        -- What imports have replaced.
        CREATE TABLE replaced_cards (
            id INTEGER PRIMARY KEY,
            card TEXT NOT NULL REFERENCES own_cards (name) ON DELETE CASCADE,
            json TEXT NOT NULL,
            picture BLOB,
            withheld TEXT);
        """,
    ]

    /// Since this version, `folded_name` and `folded_text` have been made as they are today.
    private static let foldingVersion = 3

    static var version: Int { migrations.count }

    /// Refuses a file that isn't a store of ours, before anything is written to it. An empty file is version 0.
    static func checkedVersion(of database: Database, allowingBackup: Bool = false) throws -> Int {
        // One statement, so that another process can't create the tables between two of these values.
        let header = try database.all(
            """
            SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
            FROM pragma_application_id, pragma_user_version
            """
        ) { (application: $0.integer(0), version: $0.integer(1), tables: $0.integer(2)) }
        guard let found = header.first, found != (0, 0, 0) else { return 0 }
        let isBackup = found.application == backupID
        if isBackup, !allowingBackup { throw database.refusal(.isBackup) }
        guard found.application == applicationID || isBackup, found.version > 0 else {
            throw database.refusal(.damaged("it holds another program's data"))
        }
        guard found.version <= version else { throw database.refusal(.newer(version: found.version)) }
        return found.version
    }

    /// Takes the steps that the store lacks, all in one commit.
    static func migrate(_ database: Database, through steps: [String] = migrations) throws {
        // With the keys on, dropping a table to rebuild it would delete every row that refers to it.
        try database.execute(script: "PRAGMA foreign_keys = OFF")
        defer { try? database.execute(script: "PRAGMA foreign_keys = ON") }
        try database.transaction {
            // Another process may have done it while this one waited for the lock.
            let found = try checkedVersion(of: database)
            // Rows that someone orphaned by hand are no reason to refuse the store.
            let orphansBefore = try orphans(in: database)
            for step in steps.dropFirst(found) { try database.execute(script: step) }
            if found < foldingVersion { try database.foldTextsAnew() }
            guard try orphans(in: database) <= orphansBefore else {
                throw StoreError(path: database.path, reason: .other("bringing it up to date would lose contacts"))
            }
            try database.execute(
                script: "PRAGMA application_id = \(applicationID); PRAGMA user_version = \(steps.count)")
        }
    }

    private static func orphans(in database: Database) throws -> Int {
        try database.integer("SELECT count(*) FROM pragma_foreign_key_check") ?? 0
    }
}
