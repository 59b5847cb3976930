import Glibc
import ShakeStore
import ShakeSystem

/// Where a command writes its result: a file that appears only when it is whole, a device or pipe, or "-".
struct OutputFile {
    private static let mostLinks = 40

    /// As it was typed.
    let path: String
    /// Behind any symbolic links, which stay as they are.
    private let target: String

    /// Refuses a path that would replace a device's store or key, a backup, or one of the command's own `inputs`.
    init(_ path: String, for invocation: Invocation, inputs: [String] = [], mayReplaceBackup: Bool = false)
        throws(UsageError)
    {
        self.path = path
        target = Self.followingLinks(path)
        guard path != "-" else { return }
        if DataFiles.isOne(target, orOneIn: invocation.dataFolder) {
            throw UsageError("Cannot write \(path): a device keeps its contacts or its key there. Name another file.")
        }
        if !mayReplaceBackup, isRegularOrAbsent, DataFiles.isBackup(path) {
            throw UsageError("Cannot write \(path): it is a backup, which would be lost. Name another file.")
        }
        let read = inputs + [ConfigurationFile.path(for: invocation)]
        if let file = FileIdentity(path), read.contains(where: { FileIdentity($0 == "-" ? "/dev/stdin" : $0) == file }),
            isRegularOrAbsent
        {
            throw UsageError("Cannot write \(path): the command reads that file. Name another one.")
        }
    }

    /// If `body` fails or is interrupted, an earlier file stays as it was.
    func write(mode: mode_t = 0o600, _ body: (inout OutputBuffer) throws -> Void) throws {
        func fill(_ descriptor: Int32) throws {
            var output = OutputBuffer(Console(descriptor: descriptor))
            try body(&output)
            try output.flush()
        }
        if path == "-" { return try fill(STDOUT_FILENO) }
        guard isRegularOrAbsent, !target.hasPrefix("/proc/") else {
            let descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC)
            guard descriptor >= 0 else { throw UsageError(SystemError("write \(path)").description) }
            defer { close(descriptor) }
            return try fill(descriptor)
        }
        try draft(mode: mode, needsPath: false) { try fill($0.descriptor) }
    }

    /// Writes the whole file in one step, and leaves the handling of signals alone.
    func save(_ text: String) throws(UsageError) {
        guard isRegularOrAbsent else { throw UsageError("Cannot write to \(path). Name a plain file.") }
        do {
            try DraftFile.save(Array(text.utf8), to: target, replacing: true, mode: 0o600, action: "write \(path)")
        } catch {
            throw UsageError(error.description)
        }
    }

    /// For a writer that can't stream. With `needsPath`, it finds the draft at `draftPath`.
    func draft(mode: mode_t = 0o600, needsPath: Bool, _ body: (DraftFile) throws -> Void) throws {
        guard path != "-", isRegularOrAbsent else { throw UsageError("Cannot write to \(path). Name a plain file.") }
        let draft: DraftFile
        do {
            draft = try DraftFile(
                for: target, replacing: true, mode: mode, needsPath: needsPath, action: "write \(path)")
        } catch {
            throw UsageError(error.description)
        }
        defer { draft.discard() }
        if let named = draft.draftPath { Self.removeOnSignal(named) }
        try body(draft)
        try draft.commit()
    }

    private var isRegularOrAbsent: Bool {
        var status = stat()
        return stat(path, &status) == 0 ? status.st_mode & S_IFMT == S_IFREG : errno == ENOENT
    }

    /// Unlike realpath, it follows a link to a file that isn't there yet. It stops at /dev/stdout and its like.
    private static func followingLinks(_ path: String) -> String {
        var path = path
        var buffer = [UInt8](repeating: 0, count: Int(PATH_MAX))
        for _ in 0..<mostLinks {
            if path.hasPrefix("/dev/fd/") { return "/proc/self" + path.dropFirst("/dev".count) }
            if path.hasPrefix("/proc/") { break }
            let count = buffer.withUnsafeMutableBytes { bytes in
                bytes.baseAddress.map { readlink(path, $0.assumingMemoryBound(to: CChar.self), bytes.count) } ?? 0
            }
            guard count > 0 else { break }
            let next = String(decoding: buffer[..<count], as: UTF8.self)
            path = next.hasPrefix("/") ? next : folder(holding: path) + next
        }
        return path
    }

    // A signal handler can reach only a global, and may not allocate.
    nonisolated(unsafe) private static var unfinished: UnsafeMutablePointer<CChar>?

    private static func removeOnSignal(_ path: String) {
        unfinished = strdup(path)
        for number in [SIGINT, SIGTERM, SIGHUP] {
            let previous = signal(number) { number in
                if let path = OutputFile.unfinished { unlink(path) }
                signal(number, SIG_DFL)
                raise(number)
            }
            // nohup asks for hang-ups to be ignored.
            if previous != nil { signal(number, previous) }
        }
    }
}

/// Gathers small writes into large ones.
struct OutputBuffer {
    let console: Console
    private var pending: [UInt8] = []

    init(_ console: Console) {
        self.console = console
    }

    mutating func write(_ bytes: some Sequence<UInt8>) throws(SystemError) {
        pending += bytes
        if pending.count >= 1 << 16 { try flush() }
    }

    mutating func flush() throws(SystemError) {
        try console.write(pending)
        pending.removeAll(keepingCapacity: true)
    }
}
