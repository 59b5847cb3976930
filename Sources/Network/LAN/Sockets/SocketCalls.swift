import CShakeLinux
import Glibc
import PeerLinks
import ShakeSystem

func makeSocket(_ family: Int32, _ type: __socket_type) -> Int32 {
    socket(family, Int32(type.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue), 0)
}

func setOption(_ descriptor: Int32, _ level: Int, _ name: Int32, _ value: Int32) {
    var value = value
    setsockopt(descriptor, Int32(level), name, &value, socklen_t(MemoryLayout<Int32>.size))
}

/// Returns a new socket and its address, with the port that the kernel chose. IPv6's wildcard takes IPv4 too.
func bindSocket(
    _ type: __socket_type, to wanted: SocketAddress, action: String
) throws(SystemError) -> (Int32, SocketAddress) {
    let descriptor = try systemCall(action) { makeSocket(wanted.family, type) }
    if !wanted.isIPv4 { setOption(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0) }
    // For TCP this allows a quick restart. For UDP it would let a second program share the port.
    if type == SOCK_STREAM { setOption(descriptor, Int(SOL_SOCKET), SO_REUSEADDR, 1) }
    guard wanted.withSockaddr(family: wanted.family, { bind(descriptor, $0, $1) }) == 0,
        let bound = SocketAddress(filledBy: { getsockname(descriptor, $0, $1) })
    else {
        defer { close(descriptor) }
        throw SystemError(action)
    }
    return (descriptor, bound)
}
