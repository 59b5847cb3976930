import Glibc

/// A file that gets its name only when it is whole and on the disk. Until then, an earlier file of that name stays.
///
/// Where the file system allows, it has no name at all meanwhile, so not even a crash leaves a piece behind.
package final class DraftFile: Sendable {
    package let descriptor: Int32
    /// Where the draft lies meanwhile, or nil if it has no name.
    package var draftPath: String? { isNameless ? nil : hiddenPath }

    private let path: String
    private let hiddenPath: String
    private let isNameless: Bool
    private let replacing: Bool
    private let action: String
    private let unclosed: Locked<Int32?>

    /// - Parameters:
    ///   - replacing: Whether a file at `path` gives way. If not, the error's code is `EEXIST`.
    ///   - needsPath: For a library that opens the draft by itself, at `draftPath`.
    ///   - action: For errors; "save PATH" by default.
    package init(
        for path: String, replacing: Bool, mode: mode_t = 0o666, needsPath: Bool = false, action: String? = nil
    ) throws(SystemError) {
        let action = action ?? "save \(path)"
        var status = stat()
        if lstat(path, &status) == 0 {
            if status.st_mode & S_IFMT == S_IFDIR { throw SystemError(action, code: EISDIR) }
            if !replacing { throw SystemError(action, code: EEXIST) }
        }
        let parent = folder(holding: path)
        let hiddenPath = "\(parent).\(randomBytes(8).hexadecimal).part"
        let mayBeNameless = !needsPath && access("/proc/self/fd", X_OK) == 0
        let nameless = mayBeNameless ? open(parent, __O_TMPFILE | O_WRONLY | O_CLOEXEC, mode) : -1
        descriptor = try systemCall(action) {
            nameless >= 0 ? nameless : open(hiddenPath, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)
        }
        unclosed = Locked(descriptor)
        self.path = path
        self.hiddenPath = hiddenPath
        self.isNameless = nameless >= 0
        self.replacing = replacing
        self.action = action
    }

    deinit {
        discard()
    }

    /// Writes a whole file in one step.
    package static func save(
        _ bytes: [UInt8], to path: String, replacing: Bool, mode: mode_t = 0o666, action: String? = nil
    ) throws(SystemError) {
        let draft = try DraftFile(for: path, replacing: replacing, mode: mode, action: action)
        try draft.write(bytes[...])
        try draft.commit()
    }

    /// Closes the file, and removes it unless it was committed. Releasing the draft does the same.
    package func discard() {
        guard let descriptor = unclosed.withLock({ $0.take() }) else { return }
        close(descriptor)
        unlink(hiddenPath)
    }

    package func write(_ bytes: ArraySlice<UInt8>) throws(SystemError) {
        try writeAll(bytes, to: descriptor, action: action)
    }

    /// - Parameter syncing: False leaves it to a caller that writes many files to flush the disk once.
    package func commit(syncing: Bool = true) throws(SystemError) {
        if syncing { try systemCall(action) { fsync(descriptor) } }
        if isNameless {
            try systemCall(action) {
                linkat(AT_FDCWD, "/proc/self/fd/\(descriptor)", AT_FDCWD, hiddenPath, AT_SYMLINK_FOLLOW)
            }
        }
        // Linking refuses a name that was taken meanwhile. FAT has no links.
        if replacing || link(hiddenPath, path) == -1 {
            guard replacing || access(path, F_OK) != 0 else { throw SystemError(action, code: EEXIST) }
            try systemCall(action) { rename(hiddenPath, path) }
        }
        unlink(hiddenPath)
        if syncing { syncFolder(folder(holding: path)) }
    }
}
