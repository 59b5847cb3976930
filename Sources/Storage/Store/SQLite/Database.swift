import CShakeSQLite
import FoundationEssentials
import Glibc
import ShakeProfiles
import ShakeSystem

/// One SQLite connection, for one thread at a time.
final class Database {
    enum Value {
        case integer(Int)
        case real(Double)
        case text(String?)
        case blob(Data?)

        static func time(_ date: Date) -> Value { .real(date.timeIntervalSince1970) }
    }

    /// The current row of a query, valid only inside its callback.
    struct Row {
        fileprivate let statement: OpaquePointer

        func integer(_ column: Int32) -> Int { Int(clamping: sqlite3_column_int64(statement, column)) }
        func real(_ column: Int32) -> Double { sqlite3_column_double(statement, column) }
        func text(_ column: Int32) -> String { String(decoding: bytes(column), as: UTF8.self) }

        func date(_ column: Int32) -> Date { Date(clamping: real(column)) }
        func optionalText(_ column: Int32) -> String? { isNull(column) ? nil : text(column) }
        func blob(_ column: Int32) -> Data? { isNull(column) ? nil : Data(bytes(column)) }
        func isNull(_ column: Int32) -> Bool { sqlite3_column_type(statement, column) == SQLITE_NULL }

        func bytes(_ column: Int32) -> UnsafeRawBufferPointer {
            let start = sqlite3_column_blob(statement, column)
            return UnsafeRawBufferPointer(start: start, count: Int(sqlite3_column_bytes(statement, column)))
        }
    }

    /// What errors call it.
    let path: String
    /// Why a write is refused, if this connection is only for reading.
    var readOnlyReason = StoreError.Reason.notPermitted
    private var handle: OpaquePointer?
    private var prepared: [String: OpaquePointer] = [:]

    /// - Parameter name: What SQLite opens, if that isn't `path`: another path, a URI, or "" for a temporary file.
    init(path: String, opening name: String? = nil) throws {
        self.path = path
        // The store's lock guards each connection, so SQLite needs none of its own.
        let flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX
        try check(sqlite3_open_v2(name ?? Self.uri(of: path), &handle, flags, nil))
        waitForLocks()
    }

    static func uri(of path: String) -> String {
        let escaped = path.utf8.map { "%" + [$0].hexadecimal }.joined()
        return (path.utf8.first == UInt8(ascii: "/") ? "file:" : "file:./") + escaped
    }

    deinit {
        for statement in prepared.values { sqlite3_finalize(statement) }
        sqlite3_close(handle)
    }

    /// How many rows the last statement changed.
    var changes: Int { Int(sqlite3_changes(handle)) }

    /// Lets statements wait for another process's write, for ten seconds at most.
    func waitForLocks() {
        sqlite3_busy_timeout(handle, 10_000)
    }

    func execute(script: String) throws {
        try check(sqlite3_exec(handle, script, nil, nil, nil))
    }

    func run(_ sql: String, _ values: [Value] = [], each: (Row) throws -> Void = { _ in }) throws {
        let statement = try prepare(sql)
        defer {
            sqlite3_reset(statement)
            sqlite3_clear_bindings(statement)
        }
        for (index, value) in zip(Int32(1)..., values) { try check(bind(value, at: index, in: statement)) }
        while true {
            let status = sqlite3_step(statement)
            guard status == SQLITE_ROW else { return try check(status) }
            try each(Row(statement: statement))
        }
    }

    func all<Result>(_ sql: String, _ values: [Value] = [], read: (Row) throws -> Result) throws -> [Result] {
        var results: [Result] = []
        try run(sql, values) { results.append(try read($0)) }
        return results
    }

    func integer(_ sql: String, _ values: [Value] = []) throws -> Int? {
        try all(sql, values) { $0.integer(0) }.first
    }

    func text(_ sql: String, _ values: [Value] = []) throws -> String? {
        try all(sql, values) { $0.optionalText(0) }.first ?? nil
    }

    /// Replaces all that this database holds with one snapshot of another, which may be written to meanwhile.
    func copy(from source: Database) throws {
        guard let backup = sqlite3_backup_init(handle, "main", source.handle, "main") else {
            return try check(sqlite3_errcode(handle))
        }
        let status = sqlite3_backup_step(backup, -1)
        sqlite3_backup_finish(backup)
        try check(status)
    }

    /// Keeps this connection from folding the log into the file when it closes.
    func leaveLogAlone() {
        shake_close_without_checkpoint(handle)
    }

    /// All of `body` reaches the disk, or none of it.
    func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        try run("BEGIN IMMEDIATE")
        do {
            let result = try body()
            try run("COMMIT")
            return result
        } catch {
            if sqlite3_get_autocommit(handle) == 0 { try? run("ROLLBACK") }
            throw error
        }
    }

    /// The error for a file that must not be written to any more, not even when it is closed.
    func refusal(_ reason: StoreError.Reason) -> StoreError {
        var log = stat()
        if stat(path + "-wal", &log) == 0, log.st_size > 0 { leaveLogAlone() }
        return StoreError(path: path, reason: reason)
    }

    private func prepare(_ sql: String) throws -> OpaquePointer {
        if let statement = prepared[sql] { return statement }
        var statement: OpaquePointer?
        try check(sqlite3_prepare_v2(handle, sql, -1, &statement, nil))
        guard let statement else { throw StoreError(path: path, reason: .other("an empty statement")) }
        prepared[sql] = statement
        return statement
    }

    private func bind(_ value: Value, at index: Int32, in statement: OpaquePointer) -> Int32 {
        switch value {
        case .integer(let number): sqlite3_bind_int64(statement, index, Int64(number))
        case .real(let number): sqlite3_bind_double(statement, index, number)
        case .text(var text?): text.withUTF8 { shake_bind_text(statement, index, $0.baseAddress, Int32($0.count)) }
        case .blob(let data?):
            data.withUnsafeBytes { shake_bind_blob(statement, index, $0.baseAddress, Int32($0.count)) }
        case .text(nil), .blob(nil): sqlite3_bind_null(statement, index)
        }
    }

    private func check(_ status: Int32) throws {
        guard status != SQLITE_OK, status != SQLITE_DONE else { return }
        let message = String(cString: sqlite3_errmsg(handle))
        switch status {
        // The statements are fixed, so a plain error means that a table or column is gone.
        case SQLITE_CORRUPT, SQLITE_NOTADB, SQLITE_ERROR: throw refusal(.damaged(message))
        case SQLITE_FULL: throw StoreError(path: path, reason: .diskFull)
        case SQLITE_BUSY, SQLITE_LOCKED: throw StoreError(path: path, reason: .busy)
        case SQLITE_READONLY, SQLITE_PERM: throw StoreError(path: path, reason: readOnlyReason)
        default:
            let code = sqlite3_system_errno(handle)
            throw code == 0 ? StoreError(path: path, reason: .other(message)) : StoreError(path: path, errno: code)
        }
    }
}

extension StoreError {
    init(path: String, errno code: Int32) {
        switch code {
        case ENOSPC, EDQUOT, EFBIG: self.init(path: path, reason: .diskFull)
        case EACCES, EPERM, EROFS: self.init(path: path, reason: .notPermitted)
        default: self.init(path: path, reason: .other(SystemError("", code: code).reason))
        }
    }
}
