import CShakeLinux
import Glibc
import PeerLinks
import ShakeSystem

/// A listening TCP socket. The wildcard address of IPv6 takes IPv4 too.
@EventLoop
final class HTTPListener {
    /// How many connections are taken before the rest of the loop gets its turn.
    private static let batch = 16

    let address: SocketAddress
    private let descriptor: Int32
    private var watch: DescriptorWatch?
    private lazy var retryTimer = LoopTimer { [weak self] in self?.watch?.interest = .readable }

    init(on wanted: SocketAddress, action: String) throws(SystemError) {
        let kind = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue | SOCK_NONBLOCK.rawValue)
        let descriptor = try systemCall(action) { socket(wanted.family, kind, 0) }
        Self.set(SO_REUSEADDR, at: SOL_SOCKET, of: descriptor, to: 1)
        Self.set(IPV6_V6ONLY, at: Int32(IPPROTO_IPV6), of: descriptor, to: 0)
        Self.set(TCP_NODELAY, at: Int32(IPPROTO_TCP), of: descriptor, to: 1)
        guard wanted.withSockaddr(family: wanted.family, { bind(descriptor, $0, $1) }) == 0,
            listen(descriptor, 1024) == 0, let bound = SocketAddress(filledBy: { getsockname(descriptor, $0, $1) })
        else {
            defer { Glibc.close(descriptor) }
            throw SystemError(action)
        }
        self.descriptor = descriptor
        address = bound
    }

    func start(onConnection: @escaping @EventLoop (Int32, SocketAddress) -> Void) throws(SystemError) {
        watch = try DescriptorWatch(descriptor) { [weak self] _ in self?.accept(onConnection) }
    }

    /// Call it once.
    func close() {
        watch?.cancel()
        Glibc.close(descriptor)
    }

    private func accept(_ deliver: @EventLoop (Int32, SocketAddress) -> Void) {
        for _ in 0..<Self.batch {
            var socket: Int32 = -1
            var code: Int32 = 0
            let remote = SocketAddress { name, length in
                socket = shake_accept(descriptor, name, length)
                code = errno
                return socket
            }
            guard let remote else {
                if [EMFILE, ENFILE, ENOBUFS, ENOMEM].contains(code) { pause() }
                return
            }
            deliver(socket, remote)
        }
    }

    /// With no descriptor to spare, the waiting connection would wake the loop without end.
    private func pause() {
        watch?.interest = []
        retryTimer.fire(after: 1)
    }

    private static func set(_ option: Int32, at level: Int32, of descriptor: Int32, to value: Int32) {
        var value = value
        setsockopt(descriptor, level, option, &value, socklen_t(MemoryLayout<Int32>.size))
    }
}
