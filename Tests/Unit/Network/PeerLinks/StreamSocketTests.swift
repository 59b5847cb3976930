import Glibc
import PeerLinks
import ShakeSystem
import ShakeTestSupport
import Testing

@EventLoop
final class StreamSocketTests {
    private var pair: [Int32] = [0, 0]
    private var socket: StreamSocket?
    private var wakes: [Double] = []

    @Test func aSocketThatIsWritableAndTakesNothingIsNotTriedAgainAtOnce() async throws {
        try #require(socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue), 0, &pair) == 0)
        socket = try StreamSocket(pair[0], isBlocked: true) { if case .writable = $0 { self.refuseAWrite() } }
        try await until { wakes.count >= 5 }
        socket?.close()
        close(pair[1])
        #expect(zip(wakes, wakes.dropFirst()).allSatisfy { $1 - $0 > 0.015 })
    }

    /// The socket is full just while it is written to, so the loop always finds it writable.
    private func refuseAWrite() {
        wakes.append(Clocks.monotonic)
        var bytes = [UInt8](repeating: 0, count: 1 << 16)
        while write(pair[0], bytes, bytes.count) > 0 {}
        #expect(bytes.withUnsafeBytes { socket?.send($0) } == 0)
        while read(pair[1], &bytes, 1 << 16) > 0 {}
    }
}
