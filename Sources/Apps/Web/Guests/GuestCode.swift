import FoundationEssentials
import Glibc
import PeerLinks
import ShakeSystem

/// The address and secret in the guests' QR code. They are saved in the data folder, so a printed code keeps working.
package struct GuestCode: Codable, Equatable, Sendable {
    package static let fileName = "guests.json"
    private static let currentVersion = 1
    /// Bridges to containers and virtual machines, where no phone is.
    private static let unlikelyInterfaces = InterfaceFilter(allowed: ["docker*", "br-*", "virbr*", "lx?br*", "podman*"])

    private var version = currentVersion
    package var host: String
    package var port: UInt16
    var secret = newSecret()
    /// The self-signed certificate, if one was ever needed.
    var certificate: ServerCertificate?

    init(host: String, port: UInt16) {
        self.host = host
        self.port = port
    }

    /// Nil if no guests were ever hosted from this folder.
    package init?(in folder: String) throws(NetworkError) {
        let path = folder + "/" + Self.fileName
        guard access(path, F_OK) == 0 || errno != ENOENT else { return nil }
        guard let data = try? Data(contentsOf: URL(filePath: path)),
            let code = try? JSONDecoder().decode(Self.self, from: data), code.version == Self.currentVersion,
            code.secret.utf8.count == 32, code.secret.allSatisfy(\.isHexDigit),
            (try? HostAndPort(code.authority)) != nil
        else {
            throw NetworkError(
                "Cannot use the guests' code in \(path): it is unreadable, damaged or from a later version. "
                    + "Restore it, or move it away to get a new code.")
        }
        self = code
    }

    package var url: String { "https://\(authority)/\(secret)/" }
    package var authority: String { (host.contains(":") ? "[\(host)]" : host) + ":\(port)" }

    static func newSecret() -> String { randomBytes(16).hexadecimal }

    func save(in folder: String) throws {
        let path = folder + "/" + Self.fileName
        try DraftFile.save(Array(JSONEncoder().encode(self)), to: path, replacing: true, mode: 0o600)
        giveToFolderOwner(path)
    }

    /// The address at which phones are likeliest to reach this machine, or nil if it is on no network.
    ///
    /// - Parameters:
    ///   - needsWiFi: Whether a wireless interface is preferred even to the address that is `kept`.
    ///   - isCertified: Whether browsers would open an address without a warning.
    package static func bestHost(
        among interfaces: [NetworkInterface], kept: String?, needsWiFi: Bool = false,
        isCertified: (String) -> Bool = { _ in false }
    ) -> String? {
        var best: (host: String, rank: [Int])?
        for interface in interfaces where interface.isUp && interface.isAllowed && interface.carriesDiscovery {
            guard !interface.isLoopback, !unlikelyInterfaces.allows(interface.name) else { continue }
            let isWireless = interface.name.hasPrefix("wl")
            // A browser takes no link-local IPv6 address.
            for host in interface.addresses where !host.contains("%") && !host.hasPrefix("169.254.") {
                let merits = [
                    !host.contains(":"), needsWiFi && isWireless, isCertified(host), host == kept, isWireless,
                ]
                let rank = merits.map { $0 ? 1 : 0 }
                if best?.rank.lexicographicallyPrecedes(rank) ?? true { best = (host, rank) }
            }
        }
        return best?.host
    }
}
