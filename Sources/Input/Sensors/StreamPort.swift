import Glibc
import ShakeSystem

/// An open serial port or pipe. Its settings are put back, and it is closed, with its last reference.
final class StreamPort {
    enum Kind {
        case serial
        /// A named pipe, which outlives its writers.
        case fifo
        /// Standard input or a nameless pipe, which ends for good.
        case pipe
    }

    private static let usualBaud = 115_200
    /// Bytes taken in one turn of the loop, so that a flood leaves time for the rest.
    private static let largestRead = 32 << 10

    let descriptor: Int32
    let kind: Kind
    private var originalSettings: termios?

    /// Nil if nothing is plugged in at the path.
    static func open(_ stream: MotionStream) throws(SensorError) -> StreamPort? {
        do throws(SystemError) {
            return try StreamPort(stream.path, baud: stream.baud)
        } catch {
            if [ENOENT, ENODEV, ENXIO, EIO].contains(error.code) { return nil }
            throw problem(error, with: stream)
        }
    }

    private init(_ path: String, baud: Int?) throws(SystemError) {
        descriptor = try systemCall("open") {
            path == "-"
                ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                : Glibc.open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
        }
        let isTerminal = isatty(descriptor) == 1
        // The shell's `<(command)` gives a path that leads to no file.
        kind = path == "-" || resolvedPath(path) == nil ? .pipe : isTerminal ? .serial : .fifo
        var status = stat()
        fstat(descriptor, &status)
        guard isTerminal || [S_IFIFO, S_IFSOCK].contains(status.st_mode & S_IFMT) else {
            throw SystemError("read", code: ENOTTY)
        }
        // Standard input may be the user's own terminal, which is left as it is.
        if isTerminal, kind == .serial || baud != nil { try configure(baud: baud ?? Self.usualBaud) }
    }

    deinit {
        if var originalSettings { tcsetattr(descriptor, TCSANOW, &originalSettings) }
        close(descriptor)
    }

    /// The bytes that wait, which may be none. Nil at the end, or once the port is unplugged.
    func read() -> [UInt8]? {
        var bytes: [UInt8] = []
        var piece = [UInt8](repeating: 0, count: 4096)
        // Standard input is shared with other programs, and so can't be made non-blocking.
        var request = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
        while bytes.count < Self.largestRead, poll(&request, 1, 0) == 1 {
            let count = Glibc.read(descriptor, &piece, piece.count)
            if count < 0, errno == EAGAIN || errno == EINTR { break }
            guard count > 0 else { return bytes.isEmpty ? nil : bytes }
            bytes += piece[..<count]
        }
        return bytes
    }

    private func configure(baud: Int) throws(SystemError) {
        var settings = termios()
        try systemCall("read its settings") { tcgetattr(descriptor, &settings) }
        originalSettings = settings
        // Raw, above all so that the board isn't sent an echo of its own lines.
        cfmakeraw(&settings)
        settings.c_cflag |= tcflag_t(CLOCAL | CREAD)
        try systemCall("set its speed") { cfsetspeed(&settings, speed_t(clamping: baud)) }
        try systemCall("set its speed") { tcsetattr(descriptor, TCSANOW, &settings) }
    }

    static func problem(_ error: SystemError, with stream: MotionStream) -> SensorError {
        let fixes = [
            EACCES: "Join the group `dialout` with `sudo adduser $USER dialout`, and log in again.",
            EBUSY:
                "Waiting for it. ModemManager lets go of a new port after some seconds; a serial monitor must be closed.",
            ENOTTY: "To play a saved recording, use `shakematch run --replay FILE`.",
            EINVAL: "Give --baud a standard rate, such as 9600 or 115200.",
        ]
        let reasons = [ENOTTY: "it is neither a serial port nor a pipe", EINVAL: "it can't run at that baud rate"]
        return SensorError(
            cause: "Cannot read \(stream.name): \(reasons[error.code] ?? error.reason).",
            fix: fixes[error.code] ?? "Check the path; `ls /dev/serial/by-id` lists the serial ports.",
            mayPass: error.code == EBUSY)
    }
}
