import Dispatch
import Glibc
import PeerLinks
import PeerLinksLAN
import ShakeSystem
import ShakeTestSupport
import Testing

@testable import ShakeMatchWeb

/// One connection to a server of the test's own, from an address on loopback.
private final class Client {
    private let descriptor = socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
    private var text = ""
    private var isClosed = false

    init(to server: HTTPServer, from host: UInt8 = 1, sending text: String = "") throws {
        let own = try #require(SocketAddress(bytes: [127, 0, 0, host], port: 0))
        let far = try #require(SocketAddress(bytes: [127, 0, 0, 1], port: server.port))
        try #require(own.withSockaddr(family: AF_INET) { bind(descriptor, $0, $1) } == 0)
        try #require(far.withSockaddr(family: AF_INET) { connect(descriptor, $0, $1) } == 0)
        send(text)
    }

    deinit { close(descriptor) }

    func send(_ text: String) {
        Glibc.send(descriptor, text, text.utf8.count, Int32(MSG_NOSIGNAL))
    }

    func hasReceived(_ part: String) -> Bool {
        read()
        return text.contains(part)
    }

    var wasHungUpOn: Bool {
        read()
        return isClosed
    }

    private func read() {
        var buffer = [UInt8](repeating: 0, count: 4096)
        let count = recv(descriptor, &buffer, buffer.count, Int32(MSG_DONTWAIT))
        if count == 0 || (count < 0 && errno != EAGAIN) { isClosed = true }
        text += String(decoding: buffer.prefix(max(count, 0)), as: UTF8.self)
    }
}

private struct EchoSite: Site {
    let gate = DispatchSemaphore(value: 0)
    let started = Locked(0)

    func admit(_ request: Request) throws(Response) -> Int {
        guard request.path != ["stranger"] else { throw Response(403, "Go away.") }
        return 10_000
    }

    func respondAtOnce(to request: Request) -> Response? {
        request.path == ["slow"] ? nil : Response(200, "/\(request.path.joined()) got \(request.body.count).")
    }

    func respond(to request: Request) -> Response {
        started.withLock { $0 += 1 }
        gate.wait()
        return Response(200, "At last.")
    }
}

@EventLoop
struct HTTPServerTests {
    private let site = EchoSite()

    /// On a busy machine a test can wait for its turn for longer than the usual idle time, and lose its clients.
    private func serve(_ limits: HTTPServer.Limits, idleSeconds: Int = 3600) throws -> HTTPServer {
        var limits = limits
        limits.idleSeconds = idleSeconds
        let address = try #require(SocketAddress(bytes: [127, 0, 0, 1], port: 0))
        return try HTTPServer(on: TCPListener(on: address, action: "listen"), site: site, limits: limits)
    }

    private func head(_ path: String, announcing count: Int = 0) -> String {
        "POST /token\(path) HTTP/1.1\r\nHost: test\r\nContent-Length: \(count)\r\n\r\n"
    }

    @Test func slowStrangersShutNobodyOut() async throws {
        let server = try serve(.init(connections: 8))
        defer { server.stop() }
        let regular = try Client(to: server, sending: head("/first"))
        try await until { regular.hasReceived("/first got 0.") }
        let slow = try (0..<60).map { _ in try Client(to: server, sending: "GET / HT") }
        let newcomer = try Client(to: server, sending: head("/new"))
        try await until { newcomer.hasReceived("/new got 0.") }
        regular.send(head("/second"))
        try await until { regular.hasReceived("/second got 0.") }
        try await until { slow.count(where: \.wasHungUpOn) == 54 }
    }

    @Test func aGreedyAddressLosesItsOwnConnections() async throws {
        let server = try serve(.init(connections: 8))
        defer { server.stop() }
        let modest = try Client(to: server, from: 2)
        var greedy: [Client] = []
        for _ in 0..<20 {
            let client = try Client(to: server, from: 3, sending: head("/more"))
            try await until { client.hasReceived("/more got 0.") }
            greedy.append(client)
        }
        modest.send(head("/mine"))
        try await until { modest.hasReceived("/mine got 0.") }
        try await until { greedy.count(where: \.wasHungUpOn) == 13 }
    }

    @Test func unfinishedBodiesShareABudget() async throws {
        let server = try serve(.init(bytes: 25_000))
        defer { server.stop() }
        let most = head("/upload", announcing: 10_000) + String(repeating: "x", count: 9_999)
        let modest = try Client(to: server, from: 2, sending: most)
        let part = head("/upload", announcing: 10_000) + String(repeating: "x", count: 6_000)
        let greedy = try (0..<6).map { _ in try Client(to: server, from: 3, sending: part) }
        try await until { greedy.count(where: \.wasHungUpOn) >= 4 }
        modest.send("x")
        try await until { modest.hasReceived("/upload got 10000.") }
    }

    @Test func connectingTooOftenCostsOnlyThatAddress() async throws {
        let server = try serve(.init(arrivals: TokenBucket(perSecond: 0.001, burst: 3)))
        defer { server.stop() }
        let eager = try (0..<5).map { _ in try Client(to: server, from: 2) }
        let other = try Client(to: server, from: 3, sending: head("/other"))
        try await until { other.hasReceived("/other got 0.") }
        #expect(eager.map(\.wasHungUpOn) == [false, false, false, true, true])
    }

    @Test func aSilentConnectionIsClosed() async throws {
        let server = try serve(.init(), idleSeconds: 1)
        defer { server.stop() }
        let silent = try Client(to: server)
        try await until { silent.wasHungUpOn }
    }

    @Test func refusalsComeBeforeTheBodyAndEndTheConnection() async throws {
        let server = try serve(.init())
        defer { server.stop() }
        let stranger = try Client(to: server, sending: head("/stranger", announcing: 5))
        let large = try Client(to: server, sending: head("/upload", announcing: 10_001))
        try await until { stranger.hasReceived("Go away.") && stranger.wasHungUpOn }
        try await until { large.hasReceived("over the limit") && large.wasHungUpOn }
    }

    @Test func slowWorkTakesTurnsAndHoldsUpNothingElse() async throws {
        let server = try serve(.init(workers: 2))
        defer { server.stop() }
        let waiting = try (0..<4).map { _ in try Client(to: server, sending: head("/slow")) }
        let quick = try Client(to: server, sending: head("/quick"))
        try await until { quick.hasReceived("/quick got 0.") && site.started.withLock { $0 } == 2 }
        for _ in waiting { site.gate.signal() }
        try await until { waiting.allSatisfy { $0.hasReceived("At last.") } }
    }

    @Test func stoppingDoesNotWaitForWork() async throws {
        let server = try serve(.init())
        let waiting = try Client(to: server, sending: head("/slow"))
        try await until { site.started.withLock { $0 } == 1 }
        server.stop()
        site.gate.signal()
        try await until { waiting.wasHungUpOn }
    }
}
