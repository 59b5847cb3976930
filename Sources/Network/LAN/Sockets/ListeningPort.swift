import CShakeLinux
import Glibc
import PeerLinks
import ShakeSystem

/// A TCP listener and a UDP socket on one port number, for both IP versions unless an address says otherwise.
@EventLoop
final class ListeningPort {
    /// A control message with room for either `in_pktinfo` or `in6_pktinfo`.
    private struct PacketInfo {
        var header = cmsghdr()
        var data: (UInt32, UInt32, UInt32, UInt32, UInt32, UInt32) = (0, 0, 0, 0, 0, 0)
    }

    /// How many connections or datagrams are taken before the rest of the loop gets its turn.
    private static let batch = 32

    let address: SocketAddress
    private let listener: Int32
    private let datagrams: Int32
    private var watches: [DescriptorWatch] = []
    private var retryTimer: LoopTimer?
    private var buffer = [UInt8](repeating: 0, count: Datagram.sizeLimit)

    init(_ wanted: HostAndPort) throws(NetworkError) {
        var choices = wanted.host.isEmpty ? [] : wanted.resolve(numericOnly: false).prefix(1).map(\.self)
        if wanted.host.isEmpty {
            choices = [16, 4].compactMap { SocketAddress(bytes: .init(repeating: 0, count: $0), port: wanted.port) }
        }
        var code = EADDRNOTAVAIL
        for choice in choices {
            // A port that the kernel picks for TCP may be taken for UDP.
            for _ in 0..<(wanted.port == 0 ? 20 : 1) {
                do {
                    (listener, datagrams, address) = try Self.bindBoth(to: choice)
                    return
                } catch {
                    code = error.code
                }
            }
            // IPv4 alone is for kernels without IPv6.
            if code == EADDRINUSE { break }
        }
        let place = wanted.host.isEmpty ? "port \(wanted.port)" : wanted.description
        let advice =
            switch code {
            case EADDRINUSE: " Choose another port, or stop the program that uses this one."
            case EACCES: " Choose a port above 1023."
            case EADDRNOTAVAIL, EINVAL: " Give one of this machine's addresses, or leave the host out."
            default: ""
            }
        throw NetworkError("\(SystemError("listen on \(place)", code: code))\(advice)")
    }

    private static func bindBoth(to wanted: SocketAddress) throws(SystemError) -> (Int32, Int32, SocketAddress) {
        let listener = makeSocket(wanted.family, SOCK_STREAM)
        let datagrams = makeSocket(wanted.family, SOCK_DGRAM)
        do throws(SystemError) {
            try systemCall("make a socket") { min(listener, datagrams) }
            if wanted.isIPv4 {
                setOption(datagrams, IPPROTO_IP, IP_PKTINFO, 1)
            } else {
                for socket in [listener, datagrams] { setOption(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0) }
                setOption(datagrams, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1)
            }
            setOption(listener, Int(SOL_SOCKET), SO_REUSEADDR, 1)
            setOption(datagrams, Int(SOL_SOCKET), SO_RCVBUF, 1 << 20)
            // Datagrams for a host that has gone take up room here until ARP gives up.
            setOption(datagrams, Int(SOL_SOCKET), SO_SNDBUF, 1 << 20)
            try systemCall("bind") { wanted.withSockaddr(family: wanted.family) { bind(listener, $0, $1) } }
            let bound = SocketAddress { getsockname(listener, $0, $1) } ?? wanted
            try systemCall("bind") { bound.withSockaddr(family: wanted.family) { bind(datagrams, $0, $1) } }
            try systemCall("listen") { listen(listener, 1024) }
            return (listener, datagrams, bound)
        } catch {
            for socket in [listener, datagrams] where socket >= 0 { Glibc.close(socket) }
            throw error
        }
    }

    func start(
        onConnection: @escaping @EventLoop (TCPPipe) -> Void,
        onDatagram: @escaping @EventLoop ([UInt8], DatagramPath, _ interface: UInt32) -> Void
    ) throws(SystemError) {
        watches.append(try DescriptorWatch(listener) { _ in self.accept(onConnection) })
        watches.append(try DescriptorWatch(datagrams) { _ in self.receive(onDatagram) })
    }

    func close() {
        for watch in watches { watch.cancel() }
        watches = []
        retryTimer = nil
        Glibc.close(listener)
        Glibc.close(datagrams)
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
                return sendmsg(datagrams, &message, 0) >= 0
            }
        }
    }

    private func receive(_ deliver: @EventLoop ([UInt8], DatagramPath, UInt32) -> Void) {
        for _ in 0..<Self.batch where !watches.isEmpty {
            var info = PacketInfo()
            var count = 0
            let remote = SocketAddress { name, length in
                count = Self.withMessage(name, length.pointee, &buffer, &info) {
                    recvmsg(datagrams, &$0, Int32(MSG_TRUNC))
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

    private func accept(_ deliver: @EventLoop (TCPPipe) -> Void) {
        for _ in 0..<Self.batch where !watches.isEmpty {
            var descriptor: Int32 = -1
            var code: Int32 = 0
            let remote = SocketAddress {
                descriptor = shake_accept(listener, $0, $1)
                code = errno
                return descriptor
            }
            guard let remote else {
                if [EMFILE, ENFILE, ENOBUFS, ENOMEM].contains(code) { pauseAccepting() }
                return
            }
            deliver(TCPPipe(accepted: descriptor, from: remote))
        }
    }

    /// With no descriptor to spare, the waiting connection would wake the loop without end.
    private func pauseAccepting() {
        watches.first?.interest = []
        retryTimer = LoopTimer(after: 1) { [weak self] in self?.watches.first?.interest = .readable }
    }
}
