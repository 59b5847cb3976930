import CShakeLinux
import Glibc
import PeerLinks
import ShakeSystem

/// A UDP socket that tells at which local address each datagram arrived, and can answer from it.
@EventLoop
final class UDPSocket {
    /// A control message with room for either `in_pktinfo` or `in6_pktinfo`.
    private struct PacketInfo {
        var header = cmsghdr()
        var data: (UInt32, UInt32, UInt32, UInt32, UInt32, UInt32) = (0, 0, 0, 0, 0, 0)
    }

    /// How many datagrams are taken before the rest of the loop gets its turn.
    private static let batch = 32

    private let address: SocketAddress
    private let descriptor: Int32
    private var watch: DescriptorWatch?
    private var buffer = [UInt8](repeating: 0, count: Datagram.sizeLimit)

    init(on wanted: SocketAddress) throws(SystemError) {
        (descriptor, address) = try bindSocket(SOCK_DGRAM, to: wanted, action: "bind")
        if address.isIPv4 {
            setOption(descriptor, IPPROTO_IP, IP_PKTINFO, 1)
        } else {
            setOption(descriptor, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1)
        }
        setOption(descriptor, Int(SOL_SOCKET), SO_RCVBUF, 1 << 20)
        // Datagrams for a host that has gone take up room here until ARP gives up.
        setOption(descriptor, Int(SOL_SOCKET), SO_SNDBUF, 1 << 20)
    }

    func start(
        onDatagram: @escaping @EventLoop ([UInt8], DatagramPath, _ interface: UInt32) -> Void
    ) throws(SystemError) {
        watch = try DescriptorWatch(descriptor) { _ in self.receive(onDatagram) }
    }

    /// Call it once.
    func close() {
        watch.take()?.cancel()
        Glibc.close(descriptor)
    }

    /// Failures go unreported, as the loss of a datagram would.
    func send(_ bytes: [UInt8], along path: DatagramPath) {
        // The local address may have gone with its network.
        if !send(bytes, to: path.remote, from: path.local), path.local != nil {
            _ = send(bytes, to: path.remote, from: nil)
        }
    }

    private func send(_ bytes: [UInt8], to remote: SocketAddress, from local: SocketAddress?) -> Bool {
        var info = PacketInfo()
        if let local {
            let isIPv4 = address.isIPv4
            let data = isIPv4 ? [0, 0, 0, 0] + local.bytes.suffix(4) + [0, 0, 0, 0] : local.bytes + [0, 0, 0, 0]
            withUnsafeMutableBytes(of: &info.data) { $0.copyBytes(from: data) }
            info.header.cmsg_len = MemoryLayout<cmsghdr>.size + data.count
            info.header.cmsg_level = Int32(isIPv4 ? IPPROTO_IP : IPPROTO_IPV6)
            info.header.cmsg_type = isIPv4 ? IP_PKTINFO : IPV6_PKTINFO
        }
        var bytes = bytes
        return remote.withSockaddr(family: address.family) { name, length in
            Self.withMessage(UnsafeMutablePointer(mutating: name), length, &bytes, &info) { message in
                if local == nil { message.msg_controllen = 0 }
                return sendmsg(descriptor, &message, 0) >= 0
            }
        }
    }

    private func receive(_ deliver: @EventLoop ([UInt8], DatagramPath, UInt32) -> Void) {
        for _ in 0..<Self.batch where watch != nil {
            var info = PacketInfo()
            var count = 0
            let remote = SocketAddress { name, length in
                count = Self.withMessage(name, length.pointee, &buffer, &info) {
                    recvmsg(descriptor, &$0, Int32(MSG_TRUNC))
                }
                return Int32(clamping: count)
            }
            guard let remote else { return }
            guard count <= buffer.count else { continue }
            let interface = address.isIPv4 ? info.data.0 : info.data.4
            let bytes = withUnsafeBytes(of: info.data) { Array(address.isIPv4 ? $0[4..<8] : $0[..<16]) }
            let local = SocketAddress(bytes: bytes, port: address.port, interface: interface)
            deliver(Array(buffer[..<count]), DatagramPath(remote: remote, local: local), interface)
        }
    }

    private static func withMessage<Result>(
        _ name: UnsafeMutablePointer<sockaddr>, _ length: socklen_t, _ bytes: inout [UInt8], _ info: inout PacketInfo,
        _ body: (inout msghdr) -> Result
    ) -> Result {
        bytes.withUnsafeMutableBytes { bytes in
            var vector = iovec(iov_base: bytes.baseAddress, iov_len: bytes.count)
            return withUnsafeMutablePointer(to: &vector) { vector in
                withUnsafeMutableBytes(of: &info) { info in
                    var message = msghdr(
                        msg_name: name, msg_namelen: length, msg_iov: vector, msg_iovlen: 1,
                        msg_control: info.baseAddress, msg_controllen: info.count, msg_flags: 0)
                    return body(&message)
                }
            }
        }
    }
}
