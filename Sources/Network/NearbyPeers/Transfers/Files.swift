import Dispatch
import FoundationEssentials
import Glibc
import ShakeSystem

/// Runs a transfer's blocking calls off the loop, so that a slow disk holds up no message.
@EventLoop
struct DiskQueue {
    private let queue = DispatchQueue(label: "nearbypeers.disk")
    private let transfer: Transfer?

    /// A failure ends the transfer, and the peer is told which kind it was.
    init(for transfer: Transfer? = nil) {
        self.transfer = transfer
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
            transfer?.fail(error, telling: [ENOSPC, EDQUOT].contains(problem.code) ? .outOfSpace : .fileFailed)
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
        size = Int64(status.st_size)
        modified = [status.st_mtim.tv_sec, status.st_mtim.tv_nsec]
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
    func packet(at offset: Int64) throws(SystemError) -> Packet? {
        guard offset < size else {
            // Half of an old file and half of a new one would look whole.
            var status = stat()
            fstat(descriptor, &status)
            guard [status.st_mtim.tv_sec, status.st_mtim.tv_nsec] == modified else { throw changed }
            return nil
        }
        let wanted = Int(min(Int64(Packet.bodyLimit), size - offset))
        var bytes = [UInt8](unsafeUninitializedCapacity: 1 + wanted) { _, count in count = 1 + wanted }
        bytes[0] = Packet.Kind.data.rawValue
        let count = try systemCall(action) {
            bytes.withUnsafeMutableBytes { pread(descriptor, $0.baseAddress?.advanced(by: 1), wanted, off_t(offset)) }
        }
        guard count > 0 else { throw changed }
        bytes.removeLast(wanted - count)
        return Packet(bytes: bytes)
    }
}
