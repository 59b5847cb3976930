import Glibc
import PeerLinks
import PeerLinksLAN
import ShakeSystem

/// What a server serves.
protocol Site: Sendable {
    /// Checks a request before its body is read, and returns how many bytes the body may have.
    @EventLoop func admit(_ request: Request) throws(Response) -> Int
    /// The response, if it needs no slow work. Nil leaves the request to `respond`.
    @EventLoop func respondAtOnce(to request: Request) -> Response?
    /// Runs on a thread of its own, and may block.
    func respond(to request: Request) -> Response
}

extension Site {
    @EventLoop func respondAtOnce(to request: Request) -> Response? { nil }
}

/// Serves a site within limits, so that no client can shut out another.
///
/// A waiting connection holds no thread. When connections or memory run out, the address with the most loses some.
@EventLoop
final class HTTPServer {
    struct Limits {
        var connections = 128
        /// The total size of the bodies that are being received or sent.
        var bytes = 96 << 20
        /// How many calls of `Site.respond` may run at a time.
        var workers = 16
        /// The rate of new connections from one address.
        var arrivals: TokenBucket?
        /// A connection that is silent for this long is closed.
        var idleSeconds = 30
    }

    private final class Connection {
        enum State {
            case idle
            case receiving(Request, limit: Int)
            case waitingForWorker(Request)
            case working
            case answered(Response)
            case sending
        }

        let socket: Int32
        let client: SocketAddress
        var state = State.idle
        /// Whether the site has ever admitted a request on it.
        var wasAdmitted = false
        var lastRequest = Clocks.monotonic
        var heldBytes = 0

        init(socket: Int32, client: SocketAddress) {
            self.socket = socket
            self.client = client
        }
    }

    nonisolated let port: UInt16
    /// Whether to accept a connection that came to this address of the machine.
    var isOpenAt: (SocketAddress) -> Bool = { _ in true }

    private let site: any Site
    private let limits: Limits
    private let daemon: HTTPDaemon
    private var listener: TCPListener?
    private var arrivals: RateLimiter<SocketAddress>?
    private var connections: [Int32: Connection] = [:]
    private var heldBytes = 0
    private var workers = 0

    /// Plain HTTP on 127.0.0.1. Port 0 takes any free one.
    convenience init(port: UInt16, site: any Site) throws(SystemError) {
        let action = "serve the page on 127.0.0.1:\(port)"
        guard let address = SocketAddress(bytes: [127, 0, 0, 1], port: port) else { throw SystemError(action) }
        try self.init(on: TCPListener(on: address, action: action), site: site)
    }

    /// It takes over the listener, and serves and stays alive until `stop()`.
    init(
        on listener: TCPListener, site: any Site, certificate: ServerCertificate? = nil, limits: Limits = Limits()
    ) throws(SystemError) {
        do {
            // The daemon counts a connection that was dropped here until it has seen it close.
            daemon = try HTTPDaemon(
                mostConnections: 2 * limits.connections + 64, idleSeconds: limits.idleSeconds, certificate: certificate)
        } catch {
            listener.close()
            throw error
        }
        self.site = site
        self.limits = limits
        self.listener = listener
        port = listener.address.port
        arrivals = limits.arrivals.map { RateLimiter(each: $0) }
        daemon.delegate = self
        do {
            try listener.start { self.accept($0, from: $1.with(port: 0)) }
        } catch {
            stop()
            throw error
        }
    }

    /// Hangs up on everyone. Work that is under way is finished, but not answered.
    func stop() {
        listener?.close()
        listener = nil
        for connection in connections.values { drop(connection) }
        daemon.stop()
    }

    private func accept(_ socket: Int32, from client: SocketAddress) {
        guard arrivals?.spend(by: client, at: Clocks.monotonic) != false,
            SocketAddress(filledBy: { getsockname(socket, $0, $1) }).map(isOpenAt) == true
        else {
            close(socket)
            return
        }
        if connections.count >= limits.connections {
            let victim = evictionVictim(among: connections.values, origin: \.client) {
                ($0.wasAdmitted ? 1 : 0, $0.lastRequest)
            }
            if let victim { drop(victim) }
        }
        if daemon.adopt(socket, from: client) { connections[socket] = Connection(socket: socket, client: client) }
    }

    private func hold(_ bytes: Int, for connection: Connection) {
        heldBytes += bytes - connection.heldBytes
        connection.heldBytes = bytes
    }

    private func enforceByteLimit() {
        while heldBytes > limits.bytes {
            let total = { (connections: [Connection]) in connections.reduce(0) { $0 + $1.heldBytes } }
            let greediest = Dictionary(grouping: connections.values, by: \.client).values.max { total($0) < total($1) }
            guard let victim = greediest?.max(by: { $0.heldBytes < $1.heldBytes }) else { return }
            drop(victim)
        }
    }

    /// The daemon finds the socket dead, and closes it.
    private func drop(_ connection: Connection) {
        shutdown(connection.socket, Int32(SHUT_RDWR))
        closed(connection.socket)
        daemon.resume(connection.socket)
    }

    /// Gives each free worker the request that has waited longest.
    private func startWorkers() {
        for connection in connections.values.sorted(by: { $0.lastRequest < $1.lastRequest }) {
            guard workers < limits.workers, case .waitingForWorker(let request) = connection.state else { continue }
            workers += 1
            connection.state = .working
            let finish: @EventLoop (Response) -> Void = { self.finishWork(for: connection, with: $0) }
            startThread(named: "web") { [site] in
                let response = site.respond(to: request)
                EventLoop.post { finish(response) }
            }
        }
    }

    private func finishWork(for connection: Connection, with response: Response) {
        workers -= 1
        if connections[connection.socket] === connection {
            connection.state = .answered(response)
            daemon.resume(connection.socket)
        } else {
            response.discard()
        }
        startWorkers()
    }

    private func sending(_ response: Response, on connection: Connection) -> Response {
        connection.state = .sending
        if case .bytes(let bytes) = response.body { hold(bytes.count, for: connection) }
        enforceByteLimit()
        return response
    }
}

extension HTTPServer: HTTPDaemonDelegate {
    private static let dropped = Response(503, "The server is busy. Try again.")

    func begin(_ request: Request, announcing bodyBytes: Int, on socket: Int32) throws(Response) {
        guard let connection = connections[socket] else { throw Self.dropped }
        var request = request
        request.client = connection.client
        let limit = try site.admit(request)
        guard bodyBytes <= limit else { throw Response(413, "That is over the limit of \(limit >> 10) KiB.") }
        connection.wasAdmitted = true
        connection.lastRequest = Clocks.monotonic
        connection.state = .receiving(request, limit: limit)
    }

    func take(_ chunk: UnsafeRawBufferPointer, on socket: Int32) -> Bool {
        guard let connection = connections[socket], case .receiving(var request, let limit) = connection.state,
            request.body.count + chunk.count <= limit
        else { return false }
        // With the state's reference gone, the body grows in place.
        connection.state = .idle
        request.body += chunk
        connection.state = .receiving(request, limit: limit)
        hold(request.body.count, for: connection)
        enforceByteLimit()
        return true
    }

    func response(on socket: Int32) -> Response? {
        guard let connection = connections[socket] else { return Self.dropped }
        switch connection.state {
        case .receiving(let request, _):
            if let response = site.respondAtOnce(to: request) { return sending(response, on: connection) }
            connection.state = .waitingForWorker(request)
            startWorkers()
            return nil
        case .answered(let response): return sending(response, on: connection)
        case .waitingForWorker, .working: return nil
        case .idle, .sending: return Self.dropped
        }
    }

    func requestEnded(on socket: Int32) {
        connections[socket].map(clear)
    }

    func closed(_ socket: Int32) {
        connections.removeValue(forKey: socket).map(clear)
    }

    private func clear(_ connection: Connection) {
        if case .answered(let response) = connection.state { response.discard() }
        connection.state = .idle
        hold(0, for: connection)
    }
}
