import CShakeHTTP
import Glibc
import ShakeSystem

/// What a server serves. Both calls come on a connection's own thread, and may block.
protocol Site: Sendable {
    /// Judges a request before its body is read, and returns how many bytes that may have.
    func admit(_ request: Request) throws(Response) -> Int
    func respond(to request: Request) -> Response
}

/// libmicrohttpd on 127.0.0.1.
final class HTTPServer: Sendable {
    private static let mostConnections: UInt32 = 48
    private static let idleSeconds: UInt32 = 30

    /// A request whose body is still arriving.
    private final class Arrival {
        var request: Request
        let bodyLimit: Int

        init(_ request: Request, bodyLimit: Int) {
            self.request = request
            self.bodyLimit = bodyLimit
        }
    }

    let port: UInt16
    private let site: any Site
    private let daemon = Locked<OpaquePointer?>(nil)

    /// It serves, and stays alive, until `stop()`.
    init(port wanted: UInt16, site: any Site) throws(SystemError) {
        guard shake_http_library() != nil else { throw SystemError("load libmicrohttpd for the page", code: ELIBACC) }
        let listener: Int32
        (listener, port) = try Self.listen(on: wanted)
        self.site = site
        let context = Unmanaged.passRetained(self)
        let started = daemon.withLock { daemon in
            daemon = shake_http_start(
                listener,
                { context, connection, path, method, _, chunk, chunkSize, state in
                    guard let context, let path, let method, let chunkSize, let state else {
                        return shake_http_hang_up()
                    }
                    let server = Unmanaged<HTTPServer>.fromOpaque(context).takeUnretainedValue()
                    guard let arrival = state.pointee else {
                        let request = HTTPServer.request(String(cString: method), String(cString: path), on: connection)
                        return server.begin(request, on: connection, state: state)
                    }
                    defer { chunkSize.pointee = 0 }
                    return server.take(
                        UnsafeRawBufferPointer(start: chunk, count: chunkSize.pointee),
                        for: Unmanaged<Arrival>.fromOpaque(arrival).takeUnretainedValue(), on: connection)
                },
                { _, _, state, _ in
                    state?.pointee.map { Unmanaged<Arrival>.fromOpaque($0).release() }
                    state?.pointee = nil
                }, context.toOpaque(), Self.mostConnections, Self.idleSeconds)
            return daemon != nil
        }
        guard started else {
            context.release()
            throw SystemError("start the page's server")
        }
    }

    /// Waits for the requests that are under way, so it mustn't be called from anything that they wait for.
    func stop() {
        daemon.withLock { daemon in
            guard daemon != nil else { return }
            shake_http_stop(daemon)
            daemon = nil
            Unmanaged.passUnretained(self).release()
        }
    }

    private static func listen(on port: UInt16) throws(SystemError) -> (Int32, UInt16) {
        let action = "serve the page on 127.0.0.1:\(port)"
        let kind = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue | SOCK_NONBLOCK.rawValue)
        let listener = try systemCall(action) { socket(AF_INET, kind, 0) }
        var reuse: Int32 = 1
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &reuse, socklen_t(MemoryLayout<Int32>.size))
        var address = sockaddr_in()
        address.sin_family = sa_family_t(AF_INET)
        address.sin_port = port.bigEndian
        address.sin_addr.s_addr = INADDR_LOOPBACK.bigEndian
        var size = socklen_t(MemoryLayout<sockaddr_in>.size)
        let isListening = withUnsafeMutablePointer(to: &address) { pointer in
            pointer.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                bind(listener, $0, size) == 0 && Glibc.listen(listener, 64) == 0
                    && getsockname(listener, $0, &size) == 0
            }
        }
        guard isListening else {
            defer { close(listener) }
            throw SystemError(action)
        }
        return (listener, UInt16(bigEndian: address.sin_port))
    }

    private static func header(_ name: String, on connection: OpaquePointer?) -> String? {
        shake_http_header(connection, name).map { String(cString: $0) }
    }

    private static func request(_ method: String, _ path: String, on connection: OpaquePointer?) -> Request {
        var query: [String: String] = [:]
        for name in ["search", "since", "count"] {
            query[name] = shake_http_argument(connection, name).map { String(cString: $0) }
        }
        return Request(
            method: method, path: path, host: header("Host", on: connection),
            origin: header("Origin", on: connection), query: query)
    }

    private func begin(
        _ request: Request, on connection: OpaquePointer?, state: UnsafeMutablePointer<UnsafeMutableRawPointer?>
    ) -> MHD_Result {
        do throws(Response) {
            let limit = try site.admit(request)
            let announced = Self.header("Content-Length", on: connection).map { Int($0) ?? .max } ?? 0
            guard announced <= limit else { throw Response(413, "That is over the limit of \(limit >> 10) KiB.") }
            state.pointee = Unmanaged.passRetained(Arrival(request, bodyLimit: limit)).toOpaque()
            return shake_http_go_on()
        } catch {
            return send(error, on: connection)
        }
    }

    /// An empty chunk ends the body.
    private func take(_ chunk: UnsafeRawBufferPointer, for arrival: Arrival, on connection: OpaquePointer?)
        -> MHD_Result
    {
        guard !chunk.isEmpty else { return send(site.respond(to: arrival.request), on: connection) }
        guard arrival.request.body.count + chunk.count <= arrival.bodyLimit else { return shake_http_hang_up() }
        arrival.request.body += chunk
        return shake_http_go_on()
    }

    private func send(_ response: Response, on connection: OpaquePointer?) -> MHD_Result {
        let reply: OpaquePointer?
        switch response.body {
        case .bytes(let bytes):
            reply = shake_http_response(bytes, bytes.count)
        case .file(let descriptor, let size):
            reply = shake_http_file_response(UInt64(size), descriptor)
            if reply == nil { close(descriptor) }
        }
        guard let reply else { return shake_http_hang_up() }
        for (name, value) in response.headers { shake_http_add_header(reply, name, value) }
        return shake_http_send(connection, response.status, reply)
    }
}
