import PeerLinks

/// Which broker to meet at, and how to get in.
package struct BrokerSettings: Sendable {
    package let address: BrokerAddress
    package let topics: Topics
    package let login: BrokerLogin?
    /// A PEM file of the certificates to trust. Nil trusts the system's.
    package let authorityFile: String?

    package init(
        address: BrokerAddress, topics: Topics, login: BrokerLogin? = nil, authorityFile: String? = nil
    ) throws(NetworkError) {
        self.address = address
        self.topics = topics
        self.login = login
        self.authorityFile = authorityFile
        guard let authorityFile else { return }
        guard address.usesTLS else {
            throw NetworkError(
                "Cannot check \(address) against \(authorityFile): only mqtts:// has a certificate.", isBadInput: true)
        }
        guard CertificateCheck(host: address.endpoint.host, authorityFile: authorityFile) != nil else {
            throw NetworkError(
                "Cannot read a certificate from \(authorityFile). Give the PEM file of the broker's authority.",
                isBadInput: true)
        }
    }
}

/// `mqtt://HOST[:PORT]` or `mqtts://HOST[:PORT]`.
package struct BrokerAddress: Sendable, CustomStringConvertible {
    package let usesTLS: Bool
    package let endpoint: HostAndPort

    /// The error never repeats the text, which may hold a password.
    package init(_ text: String) throws(NetworkError) {
        let scheme = text.prefix { $0 != "/" }.lowercased()
        var rest = text.drop { $0 != "/" }
        let hasScheme = ["mqtt:", "mqtts:"].contains(scheme) && rest.hasPrefix("//")
        rest = rest.dropFirst(2)
        if rest.hasSuffix("/") { rest = rest.dropLast() }
        usesTLS = scheme == "mqtts:"
        let hasPort = rest.contains(":") && !rest.hasSuffix("]")
        guard hasScheme, !rest.contains(where: "?#".contains),
            let endpoint = try? HostAndPort(String(rest) + (hasPort ? "" : usesTLS ? ":8883" : ":1883")),
            !endpoint.host.isEmpty, endpoint.port != 0
        else {
            throw NetworkError(
                "Cannot use the broker's address: write it as mqtt://HOST[:PORT] or mqtts://HOST[:PORT].",
                isBadInput: true)
        }
        self.endpoint = endpoint
    }

    package var description: String { (usesTLS ? "mqtts://" : "mqtt://") + endpoint.description }
}

/// A user name and a password. Printing or dumping it shows neither.
package struct BrokerLogin: Sendable, CustomStringConvertible, CustomReflectable {
    package static let lengthLimit = 4096

    let user: String
    let password: String

    /// Nil if MQTT can't carry them.
    package init?(user: String, password: String) {
        let isPlain = (user + password).unicodeScalars.allSatisfy {
            $0.properties.generalCategory != .control && !$0.properties.isNoncharacterCodePoint
        }
        guard isPlain, !user.isEmpty, user.utf8.count + password.utf8.count < Self.lengthLimit else { return nil }
        self.user = user
        self.password = password
    }

    /// From a file that holds the one line `USER:PASSWORD`. The password may hold colons and spaces.
    package init?(fileContents bytes: [UInt8]) {
        var line = bytes.dropFirst(bytes.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0)
        while line.last == UInt8(ascii: "\n") || line.last == UInt8(ascii: "\r") { line.removeLast() }
        guard let colon = line.firstIndex(of: UInt8(ascii: ":")),
            let user = String(validating: line[..<colon], as: UTF8.self),
            let password = String(validating: line[(colon + 1)...], as: UTF8.self)
        else { return nil }
        self.init(user: user, password: password)
    }

    package var description: String { "a login" }
    package var customMirror: Mirror { Mirror(self, children: []) }
}
