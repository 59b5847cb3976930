import FoundationEssentials
import Glibc
import ShakeSystem

/// Reaches the device that is running on a data folder. Its calls block, so keep them off the event loop.
package struct ControlClient {
    package struct NotRunning: Error, CustomStringConvertible {
        let folder: String
        package var description: String { "No device is running on \(folder)." }
    }

    package struct Refused: Error, CustomStringConvertible {
        package let description: String
    }

    package struct NoAnswer: Error, CustomStringConvertible {
        let folder: String
        package var description: String {
            "The device that is running on \(folder) gave no answer. It may be suspended, or of another version."
        }
    }

    private let folder: String

    package init(folder: String) {
        self.folder = folder
    }

    @discardableResult
    package func send(_ request: ControlRequest) throws -> ControlReply {
        let connection = try connect()
        defer { close(connection) }
        let action = "talk to the device that is running on \(folder)"
        try writeAll(Array(JSONEncoder().encode(request)), to: connection, action: action)
        shutdown(connection, Int32(SHUT_WR))
        let bytes = (try? readToEnd(connection, limit: 16 << 20, action: action)) ?? []
        guard let reply = try? JSONDecoder().decode(ControlReply.self, from: Data(bytes)) else {
            throw NoAnswer(folder: folder)
        }
        if let refusal = reply.refusal { throw Refused(description: refusal) }
        return reply
    }

    package func report() throws -> HostReport {
        guard let report = try send(.status).report else { throw NoAnswer(folder: folder) }
        return report
    }

    /// Returns once the folder is free for the next device.
    package func stopDevice() throws {
        do {
            try send(ControlRequest(action: .stop))
        } catch is NoAnswer {
            // It may have ended before it could say so.
        }
        let deadline = Clocks.monotonic + 30
        while DataFolder.isLocked(folder) {
            guard Clocks.monotonic < deadline else { throw NoAnswer(folder: folder) }
            usleep(20_000)
        }
    }

    private func connect() throws -> Int32 {
        do {
            let action = "reach the device that is running on \(folder)"
            let directory = try systemCall(action) { open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) }
            defer { close(directory) }
            let connection = try systemCall(action) { ControlSocket.make(blocking: true) }
            var limit = timeval(tv_sec: 10, tv_usec: 0)
            for option in [SO_RCVTIMEO, SO_SNDTIMEO] {
                setsockopt(connection, SOL_SOCKET, option, &limit, socklen_t(MemoryLayout<timeval>.size))
            }
            guard ControlSocket.withAddress(in: directory, { Glibc.connect(connection, $0, $1) }) == 0 else {
                let error = SystemError(action)
                close(connection)
                throw error
            }
            return connection
        } catch let error as SystemError where [ENOENT, ECONNREFUSED].contains(error.code) {
            throw NotRunning(folder: folder)
        }
    }
}

enum ControlSocket {
    static let name = "control.socket"

    static func make(blocking: Bool) -> Int32 {
        socket(
            AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue | (blocking ? 0 : SOCK_NONBLOCK.rawValue)), 0)
    }

    /// A socket's path holds 107 bytes at most, so it goes through the open folder, however long that one's path.
    static func withAddress(in directory: Int32, _ body: (UnsafePointer<sockaddr>, socklen_t) -> Int32) -> Int32 {
        var address = sockaddr_un()
        address.sun_family = sa_family_t(AF_UNIX)
        withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: "/proc/self/fd/\(directory)/\(name)".utf8) }
        return withUnsafePointer(to: &address) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { body($0, socklen_t(MemoryLayout<sockaddr_un>.size)) }
        }
    }
}
