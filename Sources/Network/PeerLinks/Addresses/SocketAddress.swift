import CShakeLinux
import Glibc
import ShakeSystem

/// An IP address and a port. IPv4 is held in its IPv6-mapped form, so that one host has one spelling.
package struct SocketAddress: Hashable, Sendable, CustomStringConvertible {
    private static let mappedPrefix: [UInt8] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255]

    private let high: UInt64
    private let low: UInt64
    package var port: UInt16
    /// The interface's index for an IPv6 link-local address, which means nothing without one; otherwise zero.
    package let scope: UInt32

    /// From 4 or 16 bytes in network order.
    package init?(bytes: [UInt8], port: UInt16, interface: UInt32 = 0) {
        let bytes = bytes.count == 4 ? Self.mappedPrefix + bytes : bytes
        guard bytes.count == 16 else { return nil }
        high = UInt64(bigEndian: bytes, at: 0)
        low = UInt64(bigEndian: bytes, at: 8)
        self.port = port
        scope = high >> 54 == 0x3FA ? interface : 0
    }

    package init?(_ address: UnsafePointer<sockaddr>) {
        switch Int32(address.pointee.sa_family) {
        case AF_INET:
            let v4 = UnsafeRawPointer(address).loadUnaligned(as: sockaddr_in.self)
            self.init(bytes: withUnsafeBytes(of: v4.sin_addr) { [UInt8]($0) }, port: v4.sin_port.bigEndian)
        case AF_INET6:
            let v6 = UnsafeRawPointer(address).loadUnaligned(as: sockaddr_in6.self)
            let bytes = withUnsafeBytes(of: v6.sin6_addr) { [UInt8]($0) }
            self.init(bytes: bytes, port: v6.sin6_port.bigEndian, interface: v6.sin6_scope_id)
        default:
            return nil
        }
    }

    /// The address that a call such as `getsockname` fills in, or nil if it returns a negative number.
    package init?(filledBy call: (UnsafeMutablePointer<sockaddr>, UnsafeMutablePointer<socklen_t>) -> Int32) {
        var storage = sockaddr_storage()
        var length = socklen_t(MemoryLayout.size(ofValue: storage))
        let address = withUnsafeMutablePointer(to: &storage) { storage in
            storage.withMemoryRebound(to: sockaddr.self, capacity: 1) { call($0, &length) < 0 ? nil : Self($0) }
        }
        guard let address else { return nil }
        self = address
    }

    package var isIPv4: Bool { high == 0 && low >> 32 == 0xFFFF }
    package var isLoopback: Bool { isIPv4 ? low >> 24 & 0xFF == 127 : high == 0 && low == 1 }
    package var isLinkLocal: Bool { isIPv4 ? low >> 16 & 0xFFFF == 0xA9FE : high >> 54 == 0x3FA }
    package var isWildcard: Bool { high == 0 && (low == 0 || low == 0xFFFF << 32) }
    /// Whether it can be one device's address.
    package var isUnicast: Bool { !isWildcard && port != 0 && (isIPv4 ? low >> 24 & 0xFF < 224 : high >> 56 != 0xFF) }
    /// All 16 bytes, in network order.
    package var bytes: [UInt8] { high.bigEndianBytes + low.bigEndianBytes }

    /// Lower for the kinds of address that more often work, and that a person would rather type.
    package var rank: Int { (isLoopback ? 4 : isLinkLocal ? 2 : 0) + (isIPv4 ? 0 : 1) }

    package func with(port: UInt16) -> SocketAddress {
        var copy = self
        copy.port = port
        return copy
    }

    /// Such as "10.0.0.7" or "fe80::1%eth0".
    package var host: String {
        var text = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN))
        inet_ntop(isIPv4 ? AF_INET : AF_INET6, Array(bytes.suffix(isIPv4 ? 4 : 16)), &text, socklen_t(text.count))
        return String(terminated: text) + (scope == 0 ? "" : "%" + NetworkInterface.name(ofIndex: scope))
    }

    package var description: String { isIPv4 ? "\(host):\(port)" : "[\(host)]:\(port)" }
    package var family: Int32 { isIPv4 ? AF_INET : AF_INET6 }

    /// The address as a socket of this family takes it. An IPv4 socket refuses the IPv6 one that it may get.
    package func withSockaddr<Result>(
        family: Int32, _ body: (UnsafePointer<sockaddr>, socklen_t) -> Result
    ) -> Result {
        func pass<Address>(_ address: Address) -> Result {
            withUnsafePointer(to: address) {
                body(UnsafeRawPointer($0).assumingMemoryBound(to: sockaddr.self), socklen_t(MemoryLayout<Address>.size))
            }
        }
        if family == AF_INET, isIPv4 {
            var v4 = sockaddr_in()
            v4.sin_family = sa_family_t(AF_INET)
            v4.sin_port = port.bigEndian
            v4.sin_addr.s_addr = UInt32(truncatingIfNeeded: low).bigEndian
            return pass(v4)
        }
        var v6 = sockaddr_in6()
        v6.sin6_family = sa_family_t(AF_INET6)
        v6.sin6_port = port.bigEndian
        v6.sin6_scope_id = scope
        v6.sin6_addr = unsafeBitCast((high.bigEndian, low.bigEndian), to: in6_addr.self)
        return pass(v6)
    }
}

/// "HOST:PORT" as a person types it. The host may be a name, and an IPv6 address goes in brackets.
package struct HostAndPort: Hashable, Sendable, CustomStringConvertible {
    /// Empty for ":PORT" and "PORT".
    package let host: String
    package let port: UInt16

    package init(_ text: String) throws(NetworkError) {
        let colon = text.lastIndex(of: ":")
        var host = text[..<(colon ?? text.startIndex)]
        let digits = text[(colon.map(text.index(after:)) ?? text.startIndex)...]
        let isBracketed = host.hasPrefix("[") && host.hasSuffix("]")
        if isBracketed { host = host.dropFirst().dropLast() }
        guard digits.allSatisfy(\.isNumber), let port = UInt16(digits), isBracketed || !host.contains(":"),
            host.utf8.count < 256, host.utf8.allSatisfy({ $0 > 32 && $0 != 127 && !"/[]@".utf8.contains($0) })
        else {
            throw NetworkError(
                "Cannot use the address \(text.debugDescription): write it as HOST:PORT with a port up to 65535, "
                    + "such as 192.168.1.7:4100 or [fe80::1%eth0]:4100.", isBadInput: true)
        }
        self.host = String(host)
        self.port = port
    }

    package var description: String { host.contains(":") ? "[\(host)]:\(port)" : "\(host):\(port)" }

    /// The host's addresses, best first. Looking up a name can block for seconds; reading a number never does.
    package func resolve(numericOnly: Bool) -> [SocketAddress] {
        var hints = addrinfo()
        hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
        hints.ai_flags = numericOnly ? AI_NUMERICHOST : 0
        var list: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(host, nil, &hints, &list) == 0, let list else { return [] }
        defer { freeaddrinfo(list) }
        return sequence(first: list) { $0.pointee.ai_next }
            .compactMap { $0.pointee.ai_addr.flatMap { SocketAddress($0) }?.with(port: port) }
            .sorted { $0.rank < $1.rank }
    }
}

extension String {
    init(terminated text: [CChar]) {
        self.init(decoding: text.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
    }
}
