/// The tables, and how a store of an earlier version gets them.
enum Schema {
    /// "SHKM", in the file's header.
    private static let applicationID = 0x5348_4B4D

    /// Step N brings a store from version N to N + 1. Add to this list; never change what is in it.
    private static let migrations = [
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
        """
    ]

    static var version: Int { migrations.count }

    /// Refuses a file that isn't a store of ours, before anything is written to it. An empty file is version 0.
    static func checkedVersion(of database: Database) throws -> Int {
        // One statement, so that another process can't create the tables between two of these values.
        let header = try database.all(
            """
            SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
            FROM pragma_application_id, pragma_user_version
            """
        ) { (application: $0.integer(0), version: $0.integer(1), tables: $0.integer(2)) }
        guard let found = header.first, found != (0, 0, 0) else { return 0 }
        guard found.application == applicationID, found.version > 0 else {
            throw database.refusal(.damaged("it holds another program's data"))
        }
        guard found.version <= version else { throw database.refusal(.newer(version: found.version)) }
        return found.version
    }

    static func migrate(_ database: Database) throws {
        try database.transaction {
            // Another process may have done it while this one waited for the lock.
            for step in migrations.dropFirst(try checkedVersion(of: database)) { try database.execute(script: step) }
            try database.execute(script: "PRAGMA application_id = \(applicationID); PRAGMA user_version = \(version)")
        }
    }
}
