import FoundationEssentials
import PeerLinks
import ShakeSystem

/// All that it takes to invite a session without discovery, packed into a string that survives chat and QR codes.
package struct ConnectionData {
    private static let prefix = "np1."
    private static let addressLimit = 4

    package let peer: Peer
    package let run: RunID
    /// A secret that lets its holder invite a session that doesn't advertise.
    package let pass: String
    /// They share one port.
    package let addresses: [SocketAddress]

    package init(peer: Peer, run: RunID, pass: String, addresses: [SocketAddress]) {
        self.peer = peer
        self.run = run
        self.pass = pass
        self.addresses = addresses
    }

    package var text: String {
        var bytes = (peer.id + run.text + pass).hexadecimalBytes ?? []
        bytes += (addresses.first?.port ?? 0).bigEndianBytes + [UInt8(peer.displayName.utf8.count)]
        bytes += peer.displayName.utf8
        for address in addresses.prefix(Self.addressLimit) {
            let host = address.bytes.suffix(address.isIPv4 ? 4 : 16)
            bytes += [UInt8(host.count)] + host
        }
        let base64 = Data(bytes + sha256(bytes).prefix(2)).base64EncodedString()
        return Self.prefix + base64.compactMap { $0 == "=" ? nil : $0 == "+" ? "-" : $0 == "/" ? "_" : $0 }
    }
}

extension ConnectionData {
    package init(_ text: String) throws(NearbyError) {
        guard text.utf8.count <= 1024, let data = Self.unpack(text.filter { !$0.isWhitespace }) else {
            throw .invalidArgument(
                "Cannot use the connection data: it is cut short, mistyped or from a later version. Copy all of it, "
                    + "from \"\(Self.prefix)\" on.")
        }
        self = data
    }

    private static func unpack(_ text: String) -> ConnectionData? {
        var base64 = String(text.dropFirst(prefix.count).map { $0 == "-" ? "+" : $0 == "_" ? "/" : $0 })
        base64 += String(repeating: "=", count: -base64.count & 3)
        guard text.hasPrefix(prefix), let data = Data(base64Encoded: base64) else { return nil }
        var rest = Array(data.dropLast(2))[...]
        guard sha256(Array(rest)).prefix(2).elementsEqual(data.suffix(2)) else { return nil }
        func take(_ count: UInt8?) -> [UInt8]? {
            guard let count, rest.count >= count else { return nil }
            defer { rest = rest.dropFirst(Int(count)) }
            return Array(rest.prefix(Int(count)))
        }
        guard let id = take(32), let run = take(8).flatMap({ RunID($0.hexadecimal) }), let pass = take(8),
            let port = take(2), let name = take(rest.popFirst()).flatMap({ String(validating: $0, as: UTF8.self) }),
            let peer = Peer(id: id.hexadecimal, displayName: name)
        else { return nil }
        var addresses: [SocketAddress] = []
        while !rest.isEmpty {
            guard addresses.count < addressLimit, let host = take(rest.popFirst()),
                let address = SocketAddress(bytes: host, port: UInt16(bigEndian: port, at: 0))
            else { return nil }
            addresses.append(address)
        }
        return ConnectionData(peer: peer, run: run, pass: pass.hexadecimal, addresses: addresses)
    }
}
