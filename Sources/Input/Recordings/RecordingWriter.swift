import Glibc
import ShakeMotion
import ShakeSystem

/// Writes a recording in shakematch's own format: CSV below a few comment lines, gzipped if the name ends in `.gz`.
///
/// Rows go out about once a second, each time as whole lines and a whole gzip member, so the file is valid even if
/// the process is killed.
package final class RecordingWriter {
    static let signature = "# shakematch recording "
    static let version = 1
    private static let mostPendingBytes = 64 << 10

    private let action: String
    private let isGzipped: Bool
    private let hasGyroscope: Bool
    private let timeOffset: Double
    private var descriptor: Int32?
    private var pending: [UInt8] = []
    private var flushTime = -Double.infinity

    /// - Parameters:
    ///   - path: `-` is standard output.
    ///   - description: Lines about the device, such as "device: ADXL34x accelerometer".
    ///   - timeOffset: Added to each time. With Unix times, `compare` can line up two machines' recordings.
    ///   - replacing: Without it, an existing file is left alone and the error's code is `EEXIST`.
    package init(
        path: String, description: [String], hasGyroscope: Bool, timeOffset: Double = 0, replacing: Bool = false
    ) throws(SystemError) {
        let action = "write \(path)"
        self.action = action
        self.hasGyroscope = hasGyroscope
        self.timeOffset = timeOffset
        isGzipped = path.lowercased().hasSuffix(".gz")
        let flags = O_WRONLY | O_CREAT | O_CLOEXEC | (replacing ? O_TRUNC : O_EXCL)
        descriptor = try systemCall(action) {
            path == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, flags, 0o666)
        }
        let comments = ["\(Self.signature)\(Self.version)"] + description.map { "# " + $0.printable(first: 500) }
        let columns =
            "time (s),x (g),y (g),z (g)" + (hasGyroscope ? ",gyro x (rad/s),gyro y (rad/s),gyro z (rad/s)" : "")
        pending += ((comments + [columns]).joined(separator: "\n") + "\n").utf8
        try flush()
    }

    /// The model of sensor that one of these recordings names.
    static func model(in head: Bytes) -> String? {
        var scanner = ByteScanner(head)
        guard head.starts(with: signature.utf8), scanner.skip(past: "\n# model: ") else { return nil }
        return Bytes(rebasing: scanner.rest.prefix { $0 >= .space }).trimmed.text
    }

    deinit {
        try? finish()
    }

    package func append(_ sample: MotionSample) throws(SystemError) {
        var row = (sample.time + timeOffset).fixed(6) + Self.cells(sample.acceleration)
        if hasGyroscope { row += sample.rotationRate.map(Self.cells) ?? ",,," }
        pending += (row + "\n").utf8
        if sample.time - flushTime >= 1 || pending.count >= Self.mostPendingBytes {
            flushTime = sample.time
            try flush()
        }
    }

    /// Writes the last rows and closes the file. A second call does nothing.
    package func finish() throws(SystemError) {
        guard let descriptor else { return }
        defer {
            close(descriptor)
            self.descriptor = nil
        }
        try flush()
        // Pipes and terminals can't be synchronized.
        if fsync(descriptor) != 0, errno != EINVAL, errno != EROFS { throw SystemError(action) }
    }

    private func flush() throws(SystemError) {
        guard let descriptor else { throw SystemError(action, code: EBADF) }
        guard !pending.isEmpty else { return }
        defer { pending.removeAll(keepingCapacity: true) }
        guard let bytes = isGzipped ? gzipped(pending) : pending else { throw SystemError(action, code: ENOMEM) }
        let wholeLength = lseek(descriptor, 0, SEEK_CUR)
        do {
            try writeAll(bytes, to: descriptor, action: action)
        } catch {
            // On a full disk, take back the part that was written, so that the rest stays readable.
            if wholeLength >= 0, ftruncate(descriptor, wholeLength) == 0 { lseek(descriptor, wholeLength, SEEK_SET) }
            throw error
        }
    }

    private static func cells(_ vector: SIMD3<Double>) -> String {
        ",\(vector.x.fixed(6)),\(vector.y.fixed(6)),\(vector.z.fixed(6))"
    }
}
