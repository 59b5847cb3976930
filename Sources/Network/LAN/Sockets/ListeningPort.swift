import Glibc
import PeerLinks
import ShakeSystem

/// A TCP listener and a UDP socket on one port number, for both IP versions unless an address says otherwise.
@EventLoop
final class ListeningPort {
    let tcp: TCPListener
    let udp: UDPSocket

    var address: SocketAddress { tcp.address }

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
                    (tcp, udp) = try Self.bindBoth(to: choice)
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

    private static func bindBoth(to wanted: SocketAddress) throws(SystemError) -> (TCPListener, UDPSocket) {
        let tcp = try TCPListener(on: wanted, action: "listen")
        do {
            return (tcp, try UDPSocket(on: tcp.address))
        } catch {
            tcp.close()
            throw error
        }
    }

    func close() {
        tcp.close()
        udp.close()
    }
}
