import Glibc
import ShakeSystem

/// The files in a data folder that can't be made again.
package enum DataFiles {
    package static let store = "contacts.sqlite"
    package static let key = "device-key.pem"
    /// What the guests' code and certificate are made from.
    package static let guests = "guests.json"
    /// What a backup holds besides the store.
    package static let secrets = [key, guests]
    /// SQLite's own, which belong with one store and ruin any other.
    static let besideStore = ["-wal", "-shm", "-journal"].map { store + $0 }
    static let all = [store] + secrets + besideStore

    /// Whether the file at `path` is a backup. Don't ask it of a store that is open: closing the file drops its locks.
    package static func isBackup(_ path: String) -> Bool {
        let file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
        defer { close(file) }
        // Where SQLite's header has the application's id.
        var id: UInt32 = 0
        return pread(file, &id, 4, 68) == 4 && id.bigEndian == Schema.backupID
    }

    /// Whether writing to `path` would replace one of them, in this data folder or in any other.
    package static func isOne(_ path: String, orOneIn dataFolder: String) -> Bool {
        if let file = FileIdentity(path), all.contains(where: { FileIdentity(dataFolder + "/" + $0) == file }) {
            return true
        }
        let parent = folder(holding: path)
        guard all.contains(where: { path == $0 || path == parent + $0 }) else { return false }
        let isDataFolder = ([store] + secrets).contains { FileIdentity(parent + $0) != nil }
        return isDataFolder || (FileIdentity(parent) != nil && FileIdentity(parent) == FileIdentity(dataFolder))
    }
}
