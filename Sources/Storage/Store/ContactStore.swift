import Dispatch
import Glibc
import ShakeProfiles
import ShakeSystem

/// One's own cards, the contacts and the devices blocked, in one SQLite file.
///
/// Several processes may use the same folder at once. Calls block on the disk, so keep them off the event loop.
package final class ContactStore: Sendable {
    private let path: String
    private let connection: Locked<Database?>
    /// A running device opens the file anew for each call. So it never writes to one that was deleted or replaced,
    /// and between calls there is no log for a crash to leave behind: the one file holds everything.
    private let keepsConnection: Bool
    private let holdsFolder: Bool

    /// Opens the store in this folder for writing, making both if need be.
    ///
    /// - Parameter holdsFolder: Whether the caller is the device that has locked the folder.
    package init(folder: String, holdsFolder: Bool = false) throws {
        path = Database.path(in: folder)
        connection = Locked(nil)
        keepsConnection = false
        self.holdsFolder = holdsFolder
        try Backup.finishRestoring(in: folder)
        try Database.create(in: folder)
        try Database.checkWritable(path)
        _ = try Database.open(path, checkedBytes: 64 << 20, holdsFolder: holdsFolder)
    }

    private init(path: String) throws {
        self.path = path
        connection = Locked(try Database.openAnyhow(path, checkedBytes: 4 << 20))
        keepsConnection = true
        holdsFolder = false
    }

    /// Opens the store for one command or request, if there is one. It can be read even on a full or read-only disk.
    package static func existing(folder: String) throws -> ContactStore? {
        try Backup.finishRestoring(in: folder)
        let path = Database.path(in: folder)
        var file = stat()
        guard stat(path, &file) == 0 else {
            if errno == ENOENT { return nil }
            throw StoreError(path: path, errno: errno)
        }
        // Opening would make a store of an emptied file, and its backup would replace the last good one.
        return file.st_size == 0 ? nil : try ContactStore(path: path)
    }

    deinit {
        connection.withLock { $0 = nil }
    }

    /// Throws if a device could not keep a card in this folder for want of permission. It makes nothing.
    package static func checkWritable(folder: String) throws {
        try Database.checkWritable(Database.path(in: folder))
    }

    /// - Parameter closingLater: Closing syncs the disk twice more, which a receipt needn't wait for.
    func read<Result>(closingLater: Bool = false, _ body: (Database) throws -> Result) throws -> Result {
        try connection.withLock { slot in
            if keepsConnection, let database = slot { return try body(database) }
            slot = nil
            guard let file = FileIdentity(path) else { throw StoreError(path: path, reason: .gone) }
            let database = try Database.openAnyhow(path, checkedBytes: 0, holdsFolder: holdsFolder)
            let result = try body(database)
            guard FileIdentity(path) == file else { throw StoreError(path: path, reason: .gone) }
            if closingLater {
                slot = database
                DispatchQueue.global().async { [connection] in connection.withLock { $0 = nil } }
            }
            return result
        }
    }

    /// All of `body` reaches the disk, or none of it.
    func write<Result>(closingLater: Bool = false, _ body: (Database) throws -> Result) throws -> Result {
        try read(closingLater: closingLater) { database in
            try database.transaction { try body(database) }
        }
    }

    package func block(device: String) throws {
        try write { try $0.run("INSERT OR IGNORE INTO blocked_devices (device) VALUES (?)", [.text(device)]) }
    }

    /// Returns whether the device was blocked.
    @discardableResult
    package func unblock(device: String) throws -> Bool {
        try write { database in
            try database.run("DELETE FROM blocked_devices WHERE device = ?", [.text(device)])
            return database.changes > 0
        }
    }

    /// Every key under which a contact is known. It has several if it was merged.
    package func devices(of id: Int) throws -> [String] {
        let sql = """
            SELECT device FROM contacts WHERE id = ?1 UNION SELECT device FROM aliases WHERE contact = ?1
            UNION SELECT device FROM meetings WHERE contact = ?1
            """
        return try read { try $0.all(sql, [.integer(id)]) { $0.text(0) } }.filter { $0 != Contact.noDevice }
    }

    package func blockedDevices() throws -> Set<String> {
        Set(try read { try $0.all("SELECT device FROM blocked_devices") { $0.text(0) } })
    }
}
