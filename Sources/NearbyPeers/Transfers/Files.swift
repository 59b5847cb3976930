import Dispatch
import FoundationEssentials
import Glibc
import ShakeSystem

/// Runs a transfer's blocking calls off the loop, so that a slow disk holds up no message.
@EventLoop
struct DiskQueue {
    private let queue = DispatchQueue(label: "nearbypeers.disk")
    private let channel: Channel?

    /// A failure ends the channel, and the peer is told which kind it was.
    init(for channel: Channel? = nil) {
        self.channel = channel
    }

    func run<Value: Sendable>(
        _ work: @escaping @Sendable () throws(SystemError) -> Value
    ) async throws(NearbyError) -> Value {
        let result: Result<Value, SystemError> = await withCheckedContinuation { continuation in
            queue.async { continuation.resume(returning: Result(catching: work)) }
        }
        switch result {
        case .success(let value):
            return value
        case .failure(let problem):
            let error = NearbyError.system(problem.description)
            channel?.fail(error, telling: [ENOSPC, EDQUOT].contains(problem.code) ? .outOfSpace : .fileFailed)
            throw error
        }
    }
}

/// A regular file that is being sent.
final class SourceFile: Sendable {
    let size: Int64
    private let descriptor: Int32
    private let action: String
    private let modified: [Int]

    init(_ path: String, expectingSize expected: Int64? = nil) throws(SystemError) {
        action = "read \(path)"
        // Without O_NONBLOCK, opening a pipe would wait for ever.
        descriptor = try systemCall(action) { open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) }
        var status = stat()
        fstat(descriptor, &status)
        (size, modified) = (Int64(status.st_size), [status.st_mtim.tv_sec, status.st_mtim.tv_nsec])
        guard status.st_mode & S_IFMT == S_IFREG else {
            throw SystemError("send \(path), which is not a regular file", code: EINVAL)
        }
        guard expected ?? size == size else { throw changed }
    }

    deinit {
        close(descriptor)
    }

    private var changed: SystemError { SystemError("\(action), which changed while it was being sent", code: EBUSY) }

    /// The next frame of data, read straight into place, or nil at the end.
    func frame(at offset: Int64) throws(SystemError) -> Frame? {
        guard offset < size else {
            // Half of an old file and half of a new one would look whole.
            var status = stat()
            fstat(descriptor, &status)
            guard [status.st_mtim.tv_sec, status.st_mtim.tv_nsec] == modified else { throw changed }
            return nil
        }
        let wanted = Int(min(Int64(Frame.bodyLimit), size - offset))
        var bytes = [UInt8](unsafeUninitializedCapacity: 1 + wanted) { _, count in count = 1 + wanted }
        bytes[0] = Frame.Kind.data.rawValue
        let count = try systemCall(action) {
            bytes.withUnsafeMutableBytes { pread(descriptor, $0.baseAddress?.advanced(by: 1), wanted, off_t(offset)) }
        }
        guard count > 0 else { throw changed }
        bytes.removeLast(wanted - count)
        return Frame(bytes: bytes)
    }
}

/// A file that gets its name only when it is whole.
///
/// Where the file system allows, it has no name at all until then, so not even a crash leaves a piece behind.
final class DraftFile: Sendable {
    private let descriptor: Int32
    private let path: String
    private let folder: String
    private let hiddenPath: String
    private let isNameless: Bool
    private let replacing: Bool
    private var action: String { "save \(path)" }

    init(for path: String, replacing: Bool) throws(SystemError) {
        var status = stat()
        if lstat(path, &status) == 0, !replacing || status.st_mode & S_IFMT == S_IFDIR {
            throw SystemError("save \(path)", code: status.st_mode & S_IFMT == S_IFDIR ? EISDIR : EEXIST)
        }
        let folder = path.utf8.lastIndex(of: UInt8(ascii: "/")).map { String(path[..<$0]) + "/" } ?? "./"
        let hiddenPath = "\(folder).\(randomBytes(8).hexadecimal).part"
        let canLink = access("/proc/self/fd", X_OK) == 0
        let nameless = canLink ? open(folder, __O_TMPFILE | O_WRONLY | O_CLOEXEC, 0o666) : -1
        descriptor = try systemCall("save \(path)") {
            nameless >= 0 ? nameless : open(hiddenPath, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0o666)
        }
        (self.path, self.folder, self.hiddenPath) = (path, folder, hiddenPath)
        (self.replacing, isNameless) = (replacing, nameless >= 0)
    }

    /// Removes whatever has not been committed. Call it once, last.
    func discard() {
        close(descriptor)
        unlink(hiddenPath)
    }

    func write(_ bytes: ArraySlice<UInt8>) throws(SystemError) {
        var rest = bytes
        while !rest.isEmpty {
            let count = try systemCall(action) {
                rest.withUnsafeBytes { Glibc.write(descriptor, $0.baseAddress, $0.count) }
            }
            rest = rest.dropFirst(count)
        }
    }

    func commit() throws(SystemError) {
        try systemCall(action) { fsync(descriptor) }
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
        let parent = open(folder, O_RDONLY | O_CLOEXEC)
        guard parent >= 0 else { return }
        fsync(parent)
        close(parent)
    }
}
