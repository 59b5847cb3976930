import Glibc

/// One of this machine's network interfaces, as it is at the moment.
package struct NetworkInterface: Codable, Sendable, Equatable {
    package let name: String
    /// Up, and with a carrier.
    package let isUp: Bool
    package let isLoopback: Bool
    /// Avahi skips an interface without multicast, and by default a point-to-point one, as most VPNs are.
    package let carriesDiscovery: Bool
    package var isAllowed: Bool
    package var addresses: [String]

    package static func all(filter: InterfaceFilter) -> [NetworkInterface] {
        var interfaces: [NetworkInterface] = []
        for entry in entries() {
            if !interfaces.contains(where: { $0.name == entry.name }) {
                let has = { (flag: Int) in entry.flags & UInt32(flag) != 0 }
                interfaces.append(
                    NetworkInterface(
                        name: entry.name, isUp: has(IFF_UP) && has(IFF_RUNNING), isLoopback: has(IFF_LOOPBACK),
                        carriesDiscovery: has(IFF_LOOPBACK) || has(IFF_MULTICAST) && !has(IFF_POINTOPOINT),
                        isAllowed: filter.allows(entry.name), addresses: []))
            }
            if let address = entry.address, let index = interfaces.firstIndex(where: { $0.name == entry.name }) {
                interfaces[index].addresses.append(address.host)
            }
        }
        return interfaces
    }

    /// A row for each interface, and one more for each of its addresses.
    package static func entries() -> [(name: String, flags: UInt32, address: SocketAddress?, mask: SocketAddress?)] {
        var list: UnsafeMutablePointer<ifaddrs>?
        guard getifaddrs(&list) == 0, let list else { return [] }
        defer { freeifaddrs(list) }
        return sequence(first: list) { $0.pointee.ifa_next }.map(\.pointee).map { entry in
            // An alias such as eth0:1 is the same interface.
            let name = String(String(cString: entry.ifa_name).prefix { $0 != ":" })
            return (
                name, entry.ifa_flags, entry.ifa_addr.flatMap { SocketAddress($0) },
                entry.ifa_netmask.flatMap { SocketAddress($0) }
            )
        }
    }

    /// Whether one of this machine's interfaces leads to the address with no router between.
    package static func isNeighbour(_ address: SocketAddress) -> Bool {
        entries().contains { entry in
            guard let own = entry.address, let mask = entry.mask, own.isIPv4 == address.isIPv4 else { return false }
            return zip(zip(own.bytes, address.bytes), mask.bytes).allSatisfy { ($0.0 ^ $0.1) & $1 == 0 }
        }
    }

    package static func name(ofIndex index: UInt32) -> String {
        var name = [CChar](repeating: 0, count: Int(IF_NAMESIZE))
        return if_indextoname(index, &name) == nil ? String(index) : String(terminated: name)
    }

    package static func name(holding address: SocketAddress) -> String? {
        let entries = entries()
        let holder = entries.first { $0.address == address.with(port: 0) }
        return (holder ?? entries.first { address.isLoopback && $0.flags & UInt32(IFF_LOOPBACK) != 0 })?.name
    }
}

/// Which interfaces to use, by shell-style patterns such as `wl*`. Denying wins.
package struct InterfaceFilter: Sendable, Equatable {
    /// Empty means all.
    package var allowed: [String]
    package var denied: [String]

    package init(allowed: [String] = [], denied: [String] = []) {
        self.allowed = allowed
        self.denied = denied
    }

    package var allowsAll: Bool { allowed.isEmpty && denied.isEmpty }

    package func allows(_ name: String) -> Bool {
        let matches = { (pattern: String) in fnmatch(pattern, name, 0) == 0 }
        return (allowed.isEmpty || allowed.contains(where: matches)) && !denied.contains(where: matches)
    }

    package func allows(index: UInt32) -> Bool {
        allowsAll || allows(NetworkInterface.name(ofIndex: index))
    }

    /// Nil if there is no restriction.
    package var allowedIndexes: [UInt32]? {
        allowsAll ? nil : NetworkInterface.all(filter: self).filter(\.isAllowed).map { if_nametoindex($0.name) }
    }
}
