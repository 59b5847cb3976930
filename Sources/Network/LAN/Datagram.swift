import PeerLinks

/// What devices on a local network say to each other outside a link. None of it is authenticated.
package struct Datagram: Equatable, Sendable {
    package enum Kind: UInt8, Sendable {
        /// Asks for a `welcome`.
        case hello = 1
        /// Echoes a hello's token, and asks for `thanks`.
        case welcome = 2
        /// Echoes a welcome's token.
        case thanks = 3
        case goodbye = 4
        case hint = 5
        /// Lists some of the devices at a shared port.
        case devices = 6
    }

    struct Flags: OptionSet {
        let rawValue: UInt8

        /// The sender would like to know whether its TCP port can be reached.
        static let checkMyPort = Flags(rawValue: 1)
        static let yourPortIsOpen = Flags(rawValue: 2)
        static let yourPortIsClosed = Flags(rawValue: 4)
        /// The sender is running a diagnosis, so its port should be checked afresh.
        static let checkAgain = Flags(rawValue: 8)
        /// The sender is a port that several devices share. In a hint, the token names the one that speaks.
        static let shared = Flags(rawValue: 16)
        /// The hint is only for the device that the echo names.
        static let addressed = Flags(rawValue: 32)
    }

    static let version: UInt8 = 1
    static let sizeLimit = headerSize + Switchboard.hintLimit
    private static let magic = Array("PLNK".utf8)
    private static let headerSize = 40

    package var kind: Kind
    var flags: Flags = []
    /// The same for a hint and its repeats, or zero.
    var series: UInt8 = 0
    var scope: UInt64
    package var sender: RunID
    /// For the recipient to echo, which shows that it really is at its address.
    var token: UInt64 = 0
    package var echo: UInt64 = 0
    var payload: [UInt8] = []

    /// The device whose hint this is.
    var speaker: RunID? { flags.contains(.shared) ? RunID(number: token) : sender }
    /// The device that this hint is for, or nil if it is for all.
    var recipient: RunID? { flags.contains(.addressed) ? RunID(number: echo) : nil }

    var listedDevices: [RunID] {
        stride(from: 0, through: payload.count - 8, by: 8).prefix(Headcount.crowd)
            .compactMap { RunID(number: UInt64(bigEndian: payload, at: $0)) }
    }

    package var bytes: [UInt8] {
        var bytes = Self.magic + [Self.version, kind.rawValue, flags.rawValue, series]
        for number in [scope, sender.number, token, echo] { bytes += number.bigEndianBytes }
        return bytes + payload
    }

    /// Stands for a room on the wire, so that its name is not shown to everyone who listens.
    static func digest(serviceType: String, scope: String) -> UInt64 {
        UInt64(bigEndian: sha256(Array(serviceType.utf8) + [0] + scope.utf8), at: 0)
    }
}

extension Datagram {
    /// Nil for anything else, including other versions and unknown kinds.
    package init?(_ bytes: [UInt8]) {
        guard (Self.headerSize...Self.sizeLimit).contains(bytes.count), bytes.starts(with: Self.magic),
            bytes[4] == Self.version, let kind = Kind(rawValue: bytes[5]),
            let sender = RunID(number: UInt64(bigEndian: bytes, at: 16))
        else { return nil }
        self.init(
            kind: kind, flags: Flags(rawValue: bytes[6]), series: bytes[7], scope: UInt64(bigEndian: bytes, at: 8),
            sender: sender,
            token: UInt64(bigEndian: bytes, at: 24), echo: UInt64(bigEndian: bytes, at: 32),
            payload: Array(bytes[Self.headerSize...]))
    }
}

/// The remote and local address of a datagram. Only an answer from that same address passes a firewall.
package struct DatagramPath: Hashable, Sendable {
    package let remote: SocketAddress
    /// Nil leaves the choice to the kernel.
    let local: SocketAddress?

    package init(remote: SocketAddress, local: SocketAddress? = nil) {
        self.remote = remote
        self.local = local
    }
}
