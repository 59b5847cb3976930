import Glibc
import ShakeSystem

/// A file or a block of memory, which several readers can go through at once unless it is a pipe.
final class StoredBytes {
    enum Place {
        case memory([UInt8])
        case file(descriptor: Int32, size: Int)
        case pipe(descriptor: Int32)
    }

    let place: Place

    init(_ bytes: [UInt8]) {
        place = .memory(bytes)
    }

    /// `-` is standard input.
    init(path: String) throws(RecordingProblem) {
        let descriptor = try Self.call {
            path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)
        }
        var status = stat()
        // Standard input may be a file that has been read in part, and files in /proc claim to be empty.
        let isWholeFile =
            fstat(descriptor, &status) == 0 && status.st_mode & S_IFMT == S_IFREG && status.st_size > 0
            && lseek(descriptor, 0, SEEK_CUR) == 0
        place = isWholeFile ? .file(descriptor: descriptor, size: Int(status.st_size)) : .pipe(descriptor: descriptor)
    }

    /// Copies the rest of a stream to a temporary file with no name.
    init(copying stream: ByteStream) throws(RecordingProblem) {
        let folder = getenv("TMPDIR").map { String(cString: $0) } ?? "/tmp"
        var path = Array("\(folder)/shakematch-XXXXXX".utf8CString)
        let descriptor = try Self.call { mkstemp(&path) }
        unlink(path)
        var size = 0
        do throws(RecordingProblem) {
            while case let bytes = try stream.peek(), !bytes.isEmpty {
                let count = try Self.call { write(descriptor, bytes.baseAddress, bytes.count) }
                stream.consume(count)
                size += count
                if size > RecordingLimits.largestUnpacked { throw .unpacksTooLarge }
            }
        } catch {
            close(descriptor)
            throw error
        }
        place = .file(descriptor: descriptor, size: size)
    }

    deinit {
        switch place {
        case .file(let descriptor, _), .pipe(let descriptor): close(descriptor)
        case .memory: break
        }
    }

    var isPipe: Bool { if case .pipe = place { true } else { false } }

    func stream() -> ByteStream { ByteStream(Cursor(in: self)) }

    private static func call<Result: FixedWidthInteger & SignedInteger>(
        _ body: () -> Result
    ) throws(RecordingProblem) -> Result {
        do { return try systemCall("read a recording", body) } catch { throw .system(error) }
    }

    private final class Cursor: ByteSource {
        private let stored: StoredBytes
        private var offset = 0

        init(in stored: StoredBytes) {
            self.stored = stored
        }

        var fractionRead: Double? {
            switch stored.place {
            case .memory(let bytes): Double(offset) / Double(max(1, bytes.count))
            case .file(_, let size): min(1, Double(offset) / Double(max(1, size)))
            case .pipe: nil
            }
        }

        func read(into buffer: UnsafeMutableRawBufferPointer) throws(RecordingProblem) -> Int {
            let count: Int
            switch stored.place {
            case .memory(let bytes):
                count = min(buffer.count, bytes.count - offset)
                bytes[offset..<offset + count].withUnsafeBytes { buffer.copyMemory(from: $0) }
            case .file(let descriptor, _):
                count = try call { pread(descriptor, buffer.baseAddress, buffer.count, off_t(offset)) }
            case .pipe(let descriptor):
                count = try call { Glibc.read(descriptor, buffer.baseAddress, buffer.count) }
            }
            offset += count
            return count
        }
    }
}
