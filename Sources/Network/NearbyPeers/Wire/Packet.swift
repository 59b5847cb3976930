import FoundationEssentials
import PeerLinks
import ShakeSystem

/// What one frame of a link holds: a byte for its kind, and then its body. Docs/Protocol/nearbypeers.md describes each.
package struct Packet: Sendable {
    package enum Kind: UInt8, Sendable {
        case hello = 1
        case nonce, reveal, accept, refuse, callBack, calledBack, introduce, leave
        case messagePart, message, dtls, offer, data, end, receipt, listing
    }

    package static let protocolName = "nearbypeers/1"
    package static let bodyLimit = 256 << 10
    static let listingLimit = 8 << 10
    package static let contextLimit = 16 << 10

    package let bytes: [UInt8]

    package init(bytes: [UInt8]) {
        self.bytes = bytes
    }

    package init(_ kind: Kind, _ body: some Collection<UInt8> = EmptyCollection()) {
        var bytes = [kind.rawValue]
        bytes.append(contentsOf: body)
        self.bytes = bytes
    }

    package init(_ kind: Kind, json value: some Encodable) {
        // These are strings and whole numbers, which always encode.
        self.init(kind, (try? JSONEncoder().encode(value)) ?? Data())
    }

    /// Nil for a kind from a later version.
    package var kind: Kind? { bytes.first.flatMap(Kind.init) }
    package var body: ArraySlice<UInt8> { bytes.dropFirst() }

    package func json<Value: Decodable>(_ type: Value.Type) -> Value? {
        try? JSONDecoder().decode(type, from: Data(body))
    }
}

/// The first byte of a hint's payload.
enum HintKind: UInt8 {
    case callBack = 1
    case dtls = 2
    case revision = 3
}

/// Why a peer won't go on. It is a number, so no text of the peer's ends up in an error.
package enum Refusal: UInt8 {
    case declined = 1
    case certificate, full, busy, notIntroduced, cancelled, outOfSpace, fileFailed

    /// A reason from a later version counts as declining.
    package init(_ packet: Packet) {
        self = packet.body.first.flatMap(Refusal.init) ?? .declined
    }

    var error: NearbyError {
        switch self {
        case .declined, .notIntroduced: .declined
        case .certificate: .certificateRefused
        case .full: .sessionFull
        case .busy: .busy
        case .cancelled: .cancelledByPeer
        case .outOfSpace: .peerOutOfSpace
        case .fileFailed: .peerFileFailed
        }
    }
}

/// What each side says first on the link that is to join them.
package struct Hello: Codable {
    package var name: String
    package var addresses: [String]
    package var messageLimit: Int
    /// From the caller: true if it was introduced or is resuming, and so needs no invitation.
    package var joins: Bool?
    /// From the caller: the secret in the connection data that it was given.
    package var pass: String?
    /// From the callee: the SHA-256 of its nonce.
    package var commitment: String?
}

/// A member of the session, and where it is.
package struct MemberInfo: Codable {
    static let addressLimit = 8

    package var id: String
    package var name: String
    package var run: RunID
    package var addresses: [String]

    /// The first few addresses, without the names of interfaces, which mean nothing on another machine.
    package static func portable(_ addresses: [String]) -> [String] {
        var kept: [String] = []
        for text in addresses.prefix(2 * addressLimit) where text.utf8.count <= 80 {
            guard let address = try? HostAndPort(text) else { continue }
            let host = address.host.prefix { $0 != "%" }
            let plain = host.contains(":") ? "[\(host)]:\(address.port)" : "\(host):\(address.port)"
            if !kept.contains(plain) { kept.append(plain) }
        }
        return Array(kept.prefix(addressLimit))
    }
}

/// The first packet on the link of a stream or a resource.
package struct Offer: Codable, Sendable {
    package var name: String
    /// Nil for a stream.
    package var size: Int64?

    var isValid: Bool { name.utf8.count <= 255 && size ?? 0 >= 0 }
}

extension Link {
    package func send(_ packet: Packet) {
        send(packet.bytes)
    }

    func refuse(_ refusal: Refusal) {
        send(Packet(.refuse, [refusal.rawValue]))
        close()
    }

    /// Replaces whoever listened before.
    func listen(onPacket: @escaping @EventLoop (Packet) -> Void, onClose: @escaping @EventLoop (NearbyError) -> Void) {
        self.onFrame = { onPacket(Packet(bytes: $0)) }
        self.onClose = { onClose(.connectionLost(($0 ?? .cutShort).description)) }
    }
}

extension NearbyError {
    static let brokeProtocol = connectionLost("it did not keep to the protocol")
}
