import Glibc

extension Database {
    static func path(in folder: String) -> String {
        folder + (folder.hasSuffix("/") ? "" : "/") + "contacts.sqlite"
    }

    /// Makes the folder and an empty file for their owner alone. SQLite gives its side files the same mode and owner.
    static func create(in folder: String) throws {
        let path = path(in: folder)
        for slash in path.indices.dropFirst() where path[slash] == "/" {
            let parent = String(path[..<slash])
            if access(parent, F_OK) != 0, mkdir(parent, 0o700) != 0, errno != EEXIST {
                throw StoreError(path: folder, errno: errno)
            }
        }
        // Not open and close: closing any descriptor of a file drops the locks that this process holds on it.
        guard mknod(path, S_IFREG | 0o600, 0) == 0 else {
            if errno == EEXIST { return }
            throw StoreError(path: path, errno: errno)
        }
        // `sudo shakematch profile set` must not leave a file that the folder's owner can't open.
        var owner = stat()
        if geteuid() == 0, stat(folder, &owner) == 0 { chown(path, owner.st_uid, owner.st_gid) }
    }

    /// Opens a store, and brings it up to this version.
    ///
    /// Checking every page of a store larger than `checkedBytes` would take too long; there, damage is found when a
    /// page is used.
    static func open(_ path: String, checkedBytes: Int) throws -> Database {
        let database = try Database(path: path)
        let version = try Schema.checkedVersion(of: database)
        if version > 0 { try database.checkEveryPage(upTo: checkedBytes) }
        try database.execute(
            script: "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
                + "PRAGMA cache_size = -1024; PRAGMA journal_size_limit = 4194304")
        if version < Schema.version {
            try database.useWriteAheadLog()
            try Schema.migrate(database)
        }
        return database
    }

    /// Opens a store on a disk that has no room for the index that SQLite shares between processes.
    static func openAlone(_ path: String) throws -> Database {
        let database = try Database(path: path)
        try database.execute(script: "PRAGMA locking_mode = EXCLUSIVE; PRAGMA foreign_keys = ON")
        guard try Schema.checkedVersion(of: database) == Schema.version else {
            throw StoreError(path: path, reason: .diskFull)
        }
        return database
    }

    private func checkEveryPage(upTo limit: Int) throws {
        let bytes = try integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") ?? 0
        guard bytes <= limit else { return }
        guard try all("PRAGMA quick_check(1)", read: { $0.text(0) }) == ["ok"] else {
            throw refusal(.damaged("its pages don't add up"))
        }
    }

    /// With the log, a commit is one sync, and a slow export never holds up an exchange.
    private func useWriteAheadLog() throws {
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
