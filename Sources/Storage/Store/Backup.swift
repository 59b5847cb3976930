import FoundationEssentials
import Glibc
import ShakeProfiles
import ShakeSystem
import ShakeText

/// A data folder as one file: a snapshot of the store, with the key and other secrets in a table of its own.
package enum Backup {
    package struct Contents: Sendable {
        package let contacts: Int
        /// Some of `DataFiles.secrets`.
        let secrets: [String]

        package var hasKey: Bool { secrets.contains(DataFiles.key) }
    }

    /// The file is no backup, or not a whole one. Nothing has changed.
    package struct Unusable: Error, CustomStringConvertible {
        package let description: String

        init(_ path: String, _ cause: String) {
            description = "Cannot restore \(path): \(cause). Nothing was changed."
        }
    }

    /// The folder, in the data folder, of a backup that is checked and waits to be moved into place.
    static let unpacked = ".restored"

    /// Those that the folder has. A device that has never run has none.
    package static func secrets(in folder: String) throws -> [String: [UInt8]] {
        var secrets: [String: [UInt8]] = [:]
        for name in DataFiles.secrets where access(folder + "/" + name, F_OK) == 0 {
            let action = "read \(folder)/\(name)"
            let file = try systemCall(action) { open(folder + "/" + name, O_RDONLY | O_CLOEXEC) }
            defer { close(file) }
            secrets[name] = try readToEnd(file, limit: 1 << 20, action: action)
        }
        return secrets
    }

    /// Fills an empty file, while a device may be running.
    ///
    /// - Parameter name: What errors call the file.
    package static func write(_ store: ContactStore, secrets: [String: [UInt8]], to path: String, named name: String)
        throws
        -> Contents
    {
        let backup = try Database(path: name, opening: Database.uri(of: path))
        // The caller syncs the file and names it, so it needs no journal.
        let alone = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;"
        try backup.execute(script: alone)
        try store.read { database in
            // A damaged store must not take the place of last night's good backup.
            try database.checkThoroughly()
            try backup.copy(from: database)
        }
        try backup.execute(
            script: alone + "PRAGMA application_id = \(Schema.backupID);"
                + "CREATE TABLE backup_files (name TEXT PRIMARY KEY, bytes BLOB NOT NULL)")
        for (file, bytes) in secrets {
            try backup.run(
                "INSERT INTO backup_files (name, bytes) VALUES (?, ?)", [.text(file), .blob(Data(bytes))])
        }
        return Contents(
            contacts: try backup.integer("SELECT count(*) FROM contacts") ?? 0, secrets: Array(secrets.keys))
    }

    /// Puts a backup, a plain copy of a store or another data folder in the place of what a data folder holds.
    ///
    /// - Parameter isKey: Whether the file at a path is a usable key.
    /// - Returns: With the folder into which the earlier files were moved, if there were any.
    package static func restore(
        _ path: String, into folder: String, isKey: (String) -> Bool
    ) throws -> (contents: Contents, setAside: String?) {
        let isFolder = access(path + "/.", F_OK) == 0
        if isFolder { try finishRestoring(in: path) }
        let source = try checked(isFolder ? Database.path(in: path) : path)
        let looseSecrets = isFolder ? try secrets(in: path) : [:]
        try makeFolders(folder, action: "make the data folder \(folder)")
        let lock = try systemCall("open \(folder)") { open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) }
        defer { close(lock) }
        guard flock(lock, LOCK_EX | LOCK_NB) == 0 else { throw StoreError(path: folder, reason: .deviceIsRunning) }

        try finishRestoring(in: folder)
        let staging = folder + "/.restoring"
        try? FileManager.default.removeItem(atPath: staging)
        defer { try? FileManager.default.removeItem(atPath: staging) }
        let contents = try blaming(path) { try unpack(source, adding: looseSecrets, into: staging) }
        if contents.hasKey, !isKey(staging + "/" + DataFiles.key) { throw Unusable(path, "the key in it is damaged") }

        // From this one step on the restore counts, and whoever opens the folder next completes it.
        giveToFolderOwner(staging)
        syncFolder(staging)
        try systemCall("restore into \(folder)") { rename(staging, folder + "/" + unpacked) }
        syncFolder(folder)
        return (contents, try finishRestoring(in: folder))
    }

    /// Moves the files of an unpacked backup into place, if there is one. It may be cut short and called again.
    ///
    /// - Returns: The folder into which the earlier files were moved, if there were any.
    @discardableResult
    static func finishRestoring(in folder: String) throws -> String? {
        let source = folder + "/" + unpacked
        let lock = open(source, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
        guard lock >= 0 else { return nil }
        defer { close(lock) }
        flock(lock, LOCK_EX)
        let aside = source + "/replaced"
        func move(_ name: String, from: String, to: String) throws {
            guard access(from + "/" + name, F_OK) == 0 else { return }
            try makeFolders(to, action: "make \(to)")
            try systemCall("move \(from)/\(name) to \(to)") { rename(from + "/" + name, to + "/" + name) }
        }
        for name in DataFiles.secrets + [DataFiles.store] where access(source + "/" + name, F_OK) == 0 {
            // The store's log goes with it: left behind, it would be applied to the restored store and ruin it.
            for old in [name] + (name == DataFiles.store ? DataFiles.besideStore : []) {
                try move(old, from: folder, to: aside)
            }
            syncFolder(aside)
            try move(name, from: source, to: folder)
            giveToFolderOwner(folder + "/" + name)
        }
        let setAside = access(aside, F_OK) == 0 ? unusedName(in: folder) : nil
        if let setAside {
            try systemCall("make \(setAside)") { rename(aside, setAside) }
            giveToFolderOwner(setAside)
        }
        syncFolder(folder)
        try? FileManager.default.removeItem(atPath: source)
        return setAside
    }

    private static func checked(_ path: String) throws -> Database {
        var status = stat()
        guard stat(path, &status) == 0, access(path, R_OK) == 0 else { throw Unusable(path, SystemError("").reason) }
        guard status.st_mode & S_IFMT == S_IFREG else {
            throw Unusable(path, "it is not a plain file. Name a backup, or a data folder")
        }
        return try blaming(path) {
            let source = try Database.openReadOnly(path)
            guard try Schema.checkedVersion(of: source, allowingBackup: true) > 0 else {
                throw Unusable(path, "it is empty")
            }
            try source.checkThoroughly()
            return source
        }
    }

    /// Makes a whole data folder of today's version, and reads every card in it.
    private static func unpack(_ source: Database, adding loose: [String: [UInt8]], into folder: String) throws
        -> Contents
    {
        try Database.create(in: folder)
        let secrets = try copyStore(from: source, to: Database.path(in: folder)).mapValues(Array.init)
            .merging(loose) { own, _ in own }
        for (name, bytes) in secrets {
            try DraftFile.save(bytes, to: folder + "/" + name, replacing: false, mode: 0o600)
        }
        let store = try ContactStore(folder: folder)
        _ = try store.ownCards()
        var count = 0
        try store.forEachContact(ContactQuery(withPictures: false)) { _ in count += 1 }
        return Contents(contacts: count, secrets: Array(secrets.keys))
    }

    /// Returns the secrets that came with it. Only our own names are looked for, so none can lead out of the folder.
    private static func copyStore(from source: Database, to path: String) throws -> [String: Data] {
        let store = try Database(path: path)
        try store.copy(from: source)
        var secrets: [String: Data] = [:]
        if try store.integer("PRAGMA application_id") == Schema.backupID {
            let sql = "SELECT bytes FROM backup_files WHERE name = ?"
            for name in DataFiles.secrets {
                secrets[name] = try store.all(sql, [.text(name)]) { $0.blob(0) ?? Data() }.first
            }
            try store.execute(
                script: "PRAGMA secure_delete = ON; DROP TABLE backup_files;"
                    + "PRAGMA application_id = \(Schema.applicationID)")
        }
        try store.useWriteAheadLog()
        return secrets
    }

    private static func unusedName(in folder: String) -> String {
        let stem = folder + "/replaced-" + Date().timestamp.filter { $0 != ":" }
        return (1...).lazy.map { $0 == 1 ? stem : "\(stem)-\($0)" }.first { access($0, F_OK) != 0 } ?? stem
    }

    /// Damage that shows while a backup is read or unpacked is the backup's.
    private static func blaming<Result>(_ path: String, _ work: () throws -> Result) throws -> Result {
        do {
            return try work()
        } catch let error as StoreError {
            switch error.reason {
            case .damaged(let detail): throw Unusable(path, "it is damaged or is not a shakematch backup (\(detail))")
            case .newer: throw Unusable(path, "a newer shakematch wrote it. Update this one")
            default: throw error
            }
        }
    }
}
