import CShakeLinux
import Glibc
import PeerLinks
import ShakeSystem

/// A listening TCP socket. The wildcard address of IPv6 takes IPv4 too.
@EventLoop
package final class TCPListener {
    /// How many connections are taken before the rest of the loop gets its turn.
    private static let batch = 16

    package let address: SocketAddress
    private let descriptor: Int32
    private var watch: DescriptorWatch?
    private lazy var retryTimer = LoopTimer { [weak self] in self?.watch?.interest = .readable }

    package init(on wanted: SocketAddress, action: String) throws(SystemError) {
        (descriptor, address) = try bindSocket(SOCK_STREAM, to: wanted, action: action)
        // Accepted sockets inherit it.
        setOption(descriptor, IPPROTO_TCP, TCP_NODELAY, 1)
        guard listen(descriptor, 1024) == 0 else {
            defer { Glibc.close(descriptor) }
            throw SystemError(action)
        }
    }

    package func start(onConnection: @escaping @EventLoop (Int32, SocketAddress) -> Void) throws(SystemError) {
        watch = try DescriptorWatch(descriptor) { [weak self] _ in self?.accept(onConnection) }
    }

    /// Call it once.
    package func close() {
        watch.take()?.cancel()
        Glibc.close(descriptor)
    }

    private func accept(_ deliver: @EventLoop (Int32, SocketAddress) -> Void) {
        for _ in 0..<Self.batch where watch != nil {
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
}
