import CShakeHTTP
import Glibc
import PeerLinks
import ShakeSystem

/// What the daemon tells and asks its server. A connection is identified by its socket.
@EventLoop
protocol HTTPDaemonDelegate: AnyObject {
    /// The head of a request has come. Throwing refuses it, and ends the connection.
    func begin(_ request: Request, announcing bodyBytes: Int, on socket: Int32) throws(Response)
    /// Returning false closes the connection.
    func take(_ chunk: UnsafeRawBufferPointer, on socket: Int32) -> Bool
    /// The body is whole. Nil suspends the connection until `resume`, when this is asked again.
    func response(on socket: Int32) -> Response?
    func requestEnded(on socket: Int32)
    func closed(_ socket: Int32)
}

/// libmicrohttpd on the event loop: it speaks HTTP and TLS on the sockets that it is handed.
@EventLoop
final class HTTPDaemon {
    weak var delegate: (any HTTPDaemonDelegate)?
    private var daemon: OpaquePointer?
    private var watch: DescriptorWatch?
    private var suspended: [Int32: OpaquePointer] = [:]
    private lazy var timer = LoopTimer { [weak self] in self?.run() }

    /// It stays alive until `stop()`.
    init(mostConnections: Int, idleSeconds: Int, certificate: ServerCertificate?) throws(SystemError) {
        guard shake_http_library() != nil else { throw SystemError("load libmicrohttpd for the page", code: ELIBACC) }
        daemon = shake_http_start(
            onRequest, onRequestEnd, onConnectionChange, Unmanaged.passUnretained(self).toOpaque(),
            UInt32(mostConnections), UInt32(idleSeconds), certificate?.chain, certificate?.key)
        guard daemon != nil else { throw SystemError("start the page's server", code: EINVAL) }
        do {
            watch = try DescriptorWatch(shake_http_descriptor(daemon)) { _ in self.run() }
        } catch {
            stop()
            throw error
        }
    }

    /// False if the daemon has no room, and has closed the socket.
    func adopt(_ socket: Int32, from address: SocketAddress) -> Bool {
        address.withSockaddr(family: address.family) { shake_http_adopt(daemon, socket, $0, $1) }
    }

    func resume(_ socket: Int32) {
        guard let connection = suspended.removeValue(forKey: socket) else { return }
        shake_http_resume(connection)
        timer.fire(after: 0)
    }

    func stop() {
        guard daemon != nil else { return }
        for socket in suspended.keys { resume(socket) }
        timer.cancel()
        shake_http_run(daemon)
        delegate = nil
        for socket in suspended.keys { resume(socket) }
        watch?.cancel()
        shake_http_stop(daemon)
        daemon = nil
    }

    private func run() {
        guard daemon != nil else { return }
        let wait = shake_http_run(daemon)
        // Waking early does no harm, so the timer is not set anew for every request.
        if wait >= 0, Clocks.monotonic + wait < timer.deadline ?? .infinity { timer.fire(after: wait) }
    }

    fileprivate func begin(_ method: String, _ path: String, on connection: OpaquePointer) -> MHD_Result {
        let header = { (name: String) in shake_http_header(connection, name).map { String(cString: $0) } }
        var query: [String: String] = [:]
        withUnsafeMutablePointer(to: &query) { shake_http_each_argument(connection, onArgument, $0) }
        var request = Request(method: method, path: path, host: header("Host"), origin: header("Origin"), query: query)
        request.acceptsDeflate = header("Accept-Encoding")?.contains("deflate") == true
        let announced = header("Content-Length").map { Int($0) ?? .max } ?? 0
        do {
            try delegate?.begin(request, announcing: announced, on: shake_http_socket(connection))
            return shake_http_go_on()
        } catch {
            return send(error, on: connection)
        }
    }

    /// An empty chunk ends the body.
    fileprivate func take(_ chunk: UnsafeRawBufferPointer, on connection: OpaquePointer) -> MHD_Result {
        guard let delegate else { return shake_http_hang_up() }
        let socket = shake_http_socket(connection)
        guard chunk.isEmpty else { return delegate.take(chunk, on: socket) ? shake_http_go_on() : shake_http_hang_up() }
        if let response = delegate.response(on: socket) { return send(response, on: connection) }
        suspended[socket] = connection
        shake_http_suspend(connection)
        return shake_http_go_on()
    }

    private func send(_ response: Response, on connection: OpaquePointer) -> MHD_Result {
        let reply: OpaquePointer?
        switch response.body {
        case .bytes(let bytes): reply = shake_http_response(bytes, bytes.count)
        case .file(let descriptor, let size): reply = shake_http_file_response(UInt64(size), descriptor)
        }
        guard let reply else {
            response.discard()
            return shake_http_hang_up()
        }
        for (name, value) in response.headers { shake_http_add_header(reply, name, value) }
        return shake_http_send(connection, response.status, reply)
    }
}

// The library calls these only from within the daemon's own methods, and so on the loop.

/// Carries one of the library's pointers into `assumeIsolated`, which stays on the same thread.
private struct OnLoop<Pointer>: @unchecked Sendable {
    let value: Pointer
}

private func daemon(_ context: UnsafeMutableRawPointer?) -> HTTPDaemon? {
    context.map { Unmanaged<HTTPDaemon>.fromOpaque($0).takeUnretainedValue() }
}

private let onRequest: MHD_AccessHandlerCallback = { context, connection, path, method, _, bytes, count, state in
    guard let daemon = daemon(context), let connection, let path, let method, let count, let state else {
        return shake_http_hang_up()
    }
    let handle = OnLoop(value: connection)
    guard state.pointee != nil else {
        // Any pointer will do to mark that the head has been seen.
        state.pointee = context
        let verb = String(cString: method)
        let address = String(cString: path)
        return EventLoop.assumeIsolated { daemon.begin(verb, address, on: handle.value) }
    }
    let chunk = OnLoop(value: UnsafeRawBufferPointer(start: bytes, count: count.pointee))
    count.pointee = 0
    return EventLoop.assumeIsolated { daemon.take(chunk.value, on: handle.value) }
}

private let onRequestEnd: MHD_RequestCompletedCallback = { context, connection, state, _ in
    state?.pointee = nil
    let socket = shake_http_socket(connection)
    let daemon = daemon(context)
    EventLoop.assumeIsolated { daemon?.delegate?.requestEnded(on: socket) }
}

private let onConnectionChange: MHD_NotifyConnectionCallback = { context, connection, _, code in
    guard shake_http_is_closing(code) else { return }
    let socket = shake_http_socket(connection)
    let daemon = daemon(context)
    EventLoop.assumeIsolated { daemon?.delegate?.closed(socket) }
}

private let onArgument: MHD_KeyValueIterator = { query, _, name, value in
    if let query, let name, let value {
        query.assumingMemoryBound(to: [String: String].self).pointee[String(cString: name)] = String(cString: value)
    }
    return shake_http_go_on()
}
