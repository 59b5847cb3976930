import FoundationEssentials
import PeerLinks
import PeerLinksLAN
import ShakeSystem

/// Plain DNS-SD, for services of any type and programs of any kind. Opening the connections is up to you.
///
/// ```swift
/// for await case .found(let printer) in try await Bonjour.browse(type: "_ipp._tcp") {
///     print(printer.name, printer.addresses, printer.port)
/// }
/// ```
///
/// Publishing and browsing outlast restarts of Avahi.
public enum Bonjour {
    /// A service on the network, resolved.
    public struct Service: Hashable, Sendable {
        /// Its name, unique among those of its type, such as `Kitchen printer`.
        public let name: String
        /// Its host's name, such as `kitchen.local`.
        public let host: String
        /// Its port.
        public let port: UInt16
        /// Its host's numeric addresses, the likeliest first, as `getaddrinfo` takes them. Never empty.
        public let addresses: [String]
        /// The entries of its TXT record, as they came.
        public let txtRecord: [Data]

        /// The TXT record as text. A key with no value has an empty one, and of a repeated key the first counts.
        public var txt: [String: String] {
            let pairs = txtRecord.filter { !$0.isEmpty }.map { entry in
                let key = entry.prefix { $0 != UInt8(ascii: "=") }
                let value = entry.dropFirst(key.count + 1)
                return (String(decoding: key, as: UTF8.self), String(decoding: value, as: UTF8.self))
            }
            return Dictionary(pairs) { first, _ in first }
        }
    }

    /// What browsing reports.
    #if hasAttribute(nonexhaustive)
        @nonexhaustive
    #endif
    public enum Event: Sendable {
        /// A service has appeared: once, however many interfaces it is on.
        case found(Service)
        /// The addresses, port or TXT record of a service that was found have changed.
        case changed(Service)
        /// A service that was found has gone.
        case lost(Service)
        /// Browsing is in trouble, and keeps trying.
        case problem(NearbyError)
    }

    /// Publishes a service, and returns once the network has agreed to its name, which takes about a second.
    ///
    /// - Parameters:
    ///   - name: 1 to 63 bytes of UTF-8, with no control characters.
    ///   - type: Such as `_http._tcp`.
    ///   - port: Where you listen.
    ///   - txt: Keys are printable ASCII without `=`. Each `key=value` may have 255 bytes, and all together 8,000.
    ///   - renames: If the name is taken, whether to become `Name #2` or to throw ``NearbyError/nameTaken(_:)``.
    public static func publish(
        name: String, type: String, port: UInt16, txt: [String: String] = [:], renames: Bool = true
    ) async throws(NearbyError) -> Publication {
        try validate(name: name)
        let service = BonjourService(name: name, type: try plain(type), port: port, txt: try entries(of: txt))
        let publisher = await Publisher(service, renames: renames)
        let publication = Publication(publisher)
        try await publisher.waitUntilPublished()
        return publication
    }

    /// Follows the services of a type such as `_http._tcp`, your own included, for as long as you keep the result.
    public static func browse(type: String) async throws(NearbyError) -> Events<Event> {
        await ServiceBrowser(type: try plain(type), name: nil).events
    }

    /// Looks up one service by its name.
    public static func resolve(
        name: String, type: String, timeout: Duration = .seconds(5)
    ) async throws(NearbyError) -> Service {
        try validate(name: name)
        return try await ServiceBrowser(type: try plain(type), name: name).first(within: timeout.seconds)
    }

    static func entries(of txt: [String: String]) throws(NearbyError) -> [[UInt8]] {
        try NearbyPeers.validate(txt: txt, entryLimit: 255, totalLimit: 8000)
        return txt.map { "\($0)=\($1)" }.sorted().map { Array($0.utf8) }
    }

    private static func validate(name: String) throws(NearbyError) {
        guard !name.isFitForAName else { return }
        throw .invalidArgument(
            "Cannot use the service name \(name.debugDescription): it must be 1 to 63 bytes of UTF-8, with no control "
                + "characters.")
    }

    /// Drops the final dot that Apple's interfaces write. Types in use break the rule for new ones, so this is lenient.
    private static func plain(_ type: String) throws(NearbyError) -> String {
        let plain = type.hasSuffix(".") ? String(type.dropLast()) : type
        let labels = plain.split(separator: ".", omittingEmptySubsequences: false)
        guard labels.count == 2, ["_tcp", "_udp"].contains(labels[1]), labels[0].hasPrefix("_"),
            (2...63).contains(labels[0].utf8.count), labels[0].utf8.allSatisfy({ (33...126).contains($0) && $0 != 92 })
        else {
            throw .invalidArgument(
                "Cannot use the service type \(type.debugDescription): write it like \"_http._tcp\".")
        }
        return plain
    }
}
