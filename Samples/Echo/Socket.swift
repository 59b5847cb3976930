import Glibc

/// Just enough blocking TCP for lines of text. Bonjour only says where a service is; the talking is up to the program.
final class Socket: Sendable {
    private static let lineLimit = 4096
    private static let stream = Int32(SOCK_STREAM.rawValue)

    private let descriptor: Int32

    private init?(_ descriptor: Int32, timeout seconds: Int) {
        guard descriptor >= 0 else { return nil }
        self.descriptor = descriptor
        var timeout = timeval(tv_sec: seconds, tv_usec: 0)
        for option in [SO_RCVTIMEO, SO_SNDTIMEO] {
            setsockopt(descriptor, SOL_SOCKET, option, &timeout, socklen_t(MemoryLayout<timeval>.size))
        }
    }

    deinit {
        close(descriptor)
    }

    /// Listens on a free port, for both IP versions if the kernel has both.
    static func listening() -> Socket? {
        guard
            let listener = Socket(socket(AF_INET6, stream, 0), timeout: 0)
                ?? Socket(socket(AF_INET, stream, 0), timeout: 0)
        else { return nil }
        return listen(listener.descriptor, 16) == 0 ? listener : nil
    }

    static func connected(to address: String, port: UInt16) -> Socket? {
        var found: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(address, String(port), nil, &found) == 0, let info = found?.pointee else { return nil }
        defer { freeaddrinfo(found) }
        guard let client = Socket(socket(info.ai_family, stream, 0), timeout: 10) else { return nil }
        return connect(client.descriptor, info.ai_addr, info.ai_addrlen) == 0 ? client : nil
    }

    var port: UInt16 {
        // Both kinds of address keep the port in the same place.
        var address = sockaddr()
        var length = socklen_t(MemoryLayout<sockaddr>.size)
        getsockname(descriptor, &address, &length)
        return unsafeBitCast(address, to: sockaddr_in.self).sin_port.bigEndian
    }

    func nextCaller() -> Socket? {
        Socket(accept(descriptor, nil, nil), timeout: 30)
    }

    /// Nil at the end, or after a silence. An overlong line comes in pieces.
    func nextLine() -> String? {
        var line: [UInt8] = []
        var byte: UInt8 = 0
        while line.count < Self.lineLimit, recv(descriptor, &byte, 1, 0) == 1, byte != UInt8(ascii: "\n") {
            if byte != UInt8(ascii: "\r") { line.append(byte) }
        }
        return line.isEmpty && byte != UInt8(ascii: "\n") ? nil : String(decoding: line, as: UTF8.self)
    }

    func send(line: String) -> Bool {
        Glibc.send(descriptor, line + "\n", line.utf8.count + 1, Int32(MSG_NOSIGNAL)) == line.utf8.count + 1
    }
}
