import FoundationEssentials
import Glibc
import ShakeProfiles
import ShakeSystem

/// One's own profile, the profiles received and the devices blocked, in one SQLite file.
///
/// Several processes may use the same folder at once. Calls block on the disk, so keep them off the event loop.
package final class ContactStore: Sendable {
    let database: Locked<Database>

    /// Opens the store in this folder, making both if need be.
    package convenience init(folder: String) throws {
        try Database.create(in: folder)
        self.init(try Database.open(Database.path(in: folder), checkedBytes: 64 << 20))
    }

    /// Opens the store if there is one, and makes nothing. It can be read even on a full disk.
    package static func existing(folder: String) throws -> ContactStore? {
        let path = Database.path(in: folder)
        guard access(path, F_OK) == 0 else {
            if errno == ENOENT { return nil }
            throw StoreError(path: path, errno: errno)
        }
        do {
            return ContactStore(try Database.open(path, checkedBytes: 4 << 20))
        } catch let error as StoreError where error.reason == .diskFull {
            return ContactStore(try Database.openAlone(path))
        }
    }

    private init(_ database: sending Database) {
        self.database = Locked(database)
    }

    package func ownProfile() throws -> Profile? {
        try database.withLock { database in
            try database.all("SELECT json, picture FROM own_profile") { try database.profile(in: $0) }.first
        }
    }

    package func setOwnProfile(_ profile: Profile) throws {
        try profile.validate()
        let values: [Database.Value] = [.text(try profile.storedText()), .blob(profile.userImage)]
        try database.withLock { try $0.run("INSERT OR REPLACE INTO own_profile VALUES (1, ?, ?)", values) }
    }

    /// Stores a card in one durable commit. The same device and `userID` update their contact, and no other does.
    ///
    /// - Parameter exchange: Names this meeting. If the device repeats it, nothing changes.
    @discardableResult
    package func receive(
        _ profile: Profile, from device: String, exchange: String, at time: Date
    ) throws -> (contact: Contact, isNew: Bool) {
        try profile.validate()
        return try database.withLock { database in
            try database.transaction {
                let repeated = try database.integer(
                    "SELECT contact FROM meetings WHERE device = ? AND exchange = ?", [.text(device), .text(exchange)])
                let id = try repeated ?? database.store(profile, from: device, exchange: exchange, at: time)
                guard let contact = try database.contact(id) else {
                    throw database.refusal(.damaged("a meeting has no contact"))
                }
                return (contact, repeated == nil && contact.timesMet == 1)
            }
        }
    }

    /// Removes a contact with its picture and meetings, and returns whether there was one.
    @discardableResult
    package func delete(_ id: Int) throws -> Bool {
        try database.withLock { database in
            try database.run("DELETE FROM contacts WHERE id = ?", [.integer(id)])
            let existed = database.changes > 0
            // Clears the old pages out of the log. A reader may prevent that, and isn't worth waiting for.
            try? database.execute(script: "PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)")
            database.waitForLocks()
            return existed
        }
    }

    package func block(device: String) throws {
        try database.withLock { try $0.run("INSERT OR IGNORE INTO blocked_devices VALUES (?)", [.text(device)]) }
    }

    /// Returns whether the device was blocked.
    @discardableResult
    package func unblock(device: String) throws -> Bool {
        try database.withLock { database in
            try database.run("DELETE FROM blocked_devices WHERE device = ?", [.text(device)])
            return database.changes > 0
        }
    }

    package func blockedDevices() throws -> Set<String> {
        Set(try database.withLock { try $0.all("SELECT device FROM blocked_devices") { $0.text(0) } })
    }
}

extension Database {
    /// Reads a profile from a row that starts with its text and its picture.
    func profile(in row: Row) throws -> Profile {
        guard var profile = try? JSONDecoder().decode(Profile.self, from: row.blob(0) ?? Data()) else {
            throw refusal(.damaged("a profile in it is unreadable"))
        }
        profile.userImage = row.blob(1)
        return profile
    }

    fileprivate func store(_ profile: Profile, from device: String, exchange: String, at time: Date) throws -> Int {
        let person: [Value] = [.text(device), .text(profile.userID ?? "")]
        let now = Value.real(time.timeIntervalSince1970)
        let card: [Value] = [
            now, .text((profile.userName ?? "").folded), .text(profile.searchText), .text(try profile.storedText()),
        ]
        // Not an upsert, which would use up an id at each meeting.
        let id =
            try integer(
                """
                UPDATE contacts SET received_at = ?3, folded_name = ?4, folded_text = ?5, json = ?6,
                    times_met = times_met + 1
                WHERE device = ?1 AND user_id = ?2 RETURNING id
                """, person + card)
            ?? integer("INSERT INTO contacts VALUES (NULL, ?1, ?2, ?3, ?3, 1, ?4, ?5, ?6) RETURNING id", person + card)
        guard let id else { throw refusal(.damaged("a contact was not added")) }
        if profile.userImage == nil {
            try run("DELETE FROM pictures WHERE contact = ?", [.integer(id)])
        } else {
            try run("INSERT OR REPLACE INTO pictures VALUES (?, ?)", [.integer(id), .blob(profile.userImage)])
        }
        try run("INSERT INTO meetings VALUES (?, ?, ?, ?)", [.text(device), .text(exchange), .integer(id), now])
        return id
    }
}

extension Profile {
    fileprivate func storedText() throws -> String {
        var text = self
        text.userImage = nil
        return String(decoding: try JSONEncoder.profiles.encode(text), as: UTF8.self)
    }

    /// Every text, and each telephone number once more as bare digits.
    fileprivate var searchText: String {
        (ProfileField.allCases.flatMap(texts(of:)) + phones.map { $0.filter(\.isNumber) }).joined(separator: " ").folded
    }
}
