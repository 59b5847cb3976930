import Glibc
import ShakeSystem

extension Database {
    static func path(in folder: String) -> String {
        folder + (folder.hasSuffix("/") ? "" : "/") + DataFiles.store
    }

    /// Makes the folder and an empty file for their owner alone. SQLite gives its side files the same mode and owner.
    static func create(in folder: String) throws {
        let path = path(in: folder)
        do {
            try makeFolders(folder, action: "make \(folder)")
        } catch {
            throw StoreError(path: folder, errno: error.code)
        }
        // Not open and close: closing any descriptor of a file drops the locks that this process holds on it.
        guard mknod(path, S_IFREG | 0o600, 0) == 0 else {
            if errno == EEXIST { return }
            throw StoreError(path: path, errno: errno)
        }
        giveToFolderOwner(path)
    }

    /// Throws unless this user may write to the store and to the files that SQLite makes beside it.
    static func checkWritable(_ path: String) throws {
        for file in [path, folder(holding: path), path + "-wal", path + "-shm"] {
            if access(file, W_OK) != 0, errno != ENOENT { throw StoreError(path: file, errno: errno) }
        }
    }

    /// Opens a store, and brings it up to this version.
    ///
    /// Checking every page of a store larger than `checkedBytes` would take too long; there, damage is found when a
    /// page is used.
    ///
    /// - Parameter holdsFolder: Whether the caller has the data folder's lock, so that no other device can be running.
    static func open(_ path: String, checkedBytes: Int, holdsFolder: Bool = false) throws -> Database {
        let database = try Database(path: path)
        let version = try Schema.checkedVersion(of: database)
        if version > 0, checkedBytes > 0 { try database.checkEveryPage(upTo: checkedBytes) }
        try database.execute(
            script: "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -1024;"
                + "PRAGMA journal_size_limit = 4194304")
        if version < Schema.version {
            // A device of this version would have migrated the store, so one that holds the lock is older.
            let lock = Glibc.open(folder(holding: path), O_RDONLY | O_DIRECTORY | O_CLOEXEC)
            defer { close(lock) }
            if version > 0, !holdsFolder, flock(lock, LOCK_SH | LOCK_NB) != 0, errno == EWOULDBLOCK {
                return try database.readableAsThisVersion(refusingWrites: .olderDeviceIsRunning)
            }
            try database.useWriteAheadLog()
            try Schema.migrate(database)
        }
        try database.execute(script: "PRAGMA foreign_keys = ON")
        return database
    }

    /// The same, but on a disk that is read-only or full it still gives a connection that can read.
    static func openAnyhow(_ path: String, checkedBytes: Int, holdsFolder: Bool = false) throws -> Database {
        do {
            try checkWritable(path)
            return try open(path, checkedBytes: checkedBytes, holdsFolder: holdsFolder)
        } catch let error as StoreError where error.reason == .diskFull {
            // There is no room for the index that SQLite shares between processes.
            let database = try Database(path: path)
            try database.execute(script: "PRAGMA locking_mode = EXCLUSIVE; PRAGMA foreign_keys = ON")
            return try database.readableAsThisVersion()
        } catch let error as StoreError where error.reason == .notPermitted {
            return try openReadOnly(path).readableAsThisVersion()
        }
    }

    /// Reads a file, with the log that a crash may have left beside it, and writes nothing anywhere.
    static func openReadOnly(_ path: String) throws -> Database {
        let hasLog = access(path + "-wal", F_OK) == 0
        let manner = hasLog ? "?mode=ro&vfs=unix-none" : "?mode=ro&immutable=1"
        let database = try Database(path: path, opening: uri(of: path) + manner)
        database.leaveLogAlone()
        // This keeps the log's index in memory.
        try database.execute(script: "PRAGMA locking_mode = EXCLUSIVE")
        return database
    }

    /// For a store that can't be migrated where it is: a temporary copy is, which stays in memory up to 32 MiB.
    private func readableAsThisVersion(refusingWrites reason: StoreError.Reason = .notPermitted) throws -> Database {
        if try Schema.checkedVersion(of: self) == Schema.version { return self }
        let copy = try Database(path: path, opening: "")
        try copy.execute(script: "PRAGMA cache_size = -32768")
        try copy.copy(from: self)
        try Schema.migrate(copy)
        try copy.execute(script: "PRAGMA query_only = ON")
        copy.readOnlyReason = reason
        return copy
    }

    private func checkEveryPage(upTo limit: Int) throws {
        let bytes = try integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") ?? 0
        guard bytes <= limit else { return }
        guard try text("PRAGMA quick_check(1)") == "ok" else { throw refusal(.damaged("its pages don't add up")) }
    }

    /// Checks every page, and every index against its table.
    func checkThoroughly() throws {
        guard try text("PRAGMA integrity_check(1)") == "ok" else { throw refusal(.damaged("its pages don't add up")) }
    }

    /// With the log, a commit is one sync, and a slow export never holds up an exchange.
    func useWriteAheadLog() throws {
        // SQLite doesn't wait for this lock by itself, and two processes may make the store at once.
        for attemptsLeft in (0..<200).reversed() {
            do {
                return try execute(script: "PRAGMA journal_mode = WAL")
            } catch let error as StoreError where error.reason == .busy && attemptsLeft > 0 {
                usleep(.random(in: 1000...20_000))
            }
        }
    }
}
