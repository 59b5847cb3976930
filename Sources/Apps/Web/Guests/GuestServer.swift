import Glibc
import PeerLinks
import PeerLinksLAN
import ShakeSystem

/// The HTTPS listener that phones join through, and the code that leads them to it.
@EventLoop
package final class GuestServer {
    package struct Settings: Sendable {
        /// A host name only goes into the code; an IP address also limits where to listen. Port 0 means the saved port.
        package var listen: HostAndPort
        package var interfaces = InterfaceFilter()
        /// One that browsers trust, in place of the self-signed one.
        package var certificate: ServerCertificate?
        package var wifi: WiFi?
        package var renewsCode = false
        /// The event's name.
        package var title: String?
        /// The poster's one or two.
        package var languages = ["en"]

        package init(listen: HostAndPort) {
            self.listen = listen
        }
    }

    /// The network that guests must join first.
    package struct WiFi: Encodable, Sendable {
        package let name: String
        package let password: String?

        package init(name: String, password: String?) {
            self.name = name
            self.password = password
        }

        package var code: QRCode? { QRCode(QRCode.wifiText(name: name, password: password).utf8) }
    }

    private static let limits = HTTPServer.Limits(
        connections: 1000, bytes: 24 << 20, workers: 1, arrivals: TokenBucket(perSecond: 50, burst: 1500))
    /// These are below the ports of outgoing connections. A random port also keeps one host's page from
    /// sharing the browser's storage with another's that has the same address, as hotspots do.
    private static let randomPorts: ClosedRange<UInt16> = 20_000...32_000
    private static let addressCheckSeconds = 3.0
    private static let noNetwork =
        "This machine is on no network that a phone can join. The code will follow as soon as it is."

    package let settings: Settings
    package let guests: GuestList
    /// Called once phones can join, and again whenever the code changes.
    package var onCode: (GuestCode) throws -> Void = { _ in }
    package var onNotice: (String) -> Void = { _ in }
    package private(set) var code: GuestCode?
    /// Why codes that were printed earlier no longer work.
    private(set) var change: String?

    private let folder: String
    private var server: HTTPServer?
    private var addressWatch = AddressWatch()
    private lazy var addressTimer = LoopTimer { [weak self] in self?.followAddress() }

    package init(_ settings: Settings, folder: String, guests: GuestList) {
        self.settings = settings
        self.folder = folder
        self.guests = guests
    }

    package func start() throws {
        Self.raiseDescriptorLimit()
        code = try GuestCode(in: folder)
        let host = fixedHost ?? bestHost
        if host == nil { onNotice(Self.noNetwork) }
        let port = settings.listen.port == 0 ? code?.port : settings.listen.port
        try serve(host: host ?? code?.host ?? "127.0.0.1", port: port, renewing: settings.renewsCode)
        followAddress()
    }

    /// Makes every earlier code useless. Everyone must scan the new one.
    package func renew() throws {
        guard let code, server != nil else { return }
        defer { if self.code != code { guests.removeAll() } }
        try serve(host: code.host, port: code.port, renewing: true)
    }

    package func stop() {
        addressTimer.cancel()
        server.take()?.stop()
        guests.removeAll()
    }

    private var address: SocketAddress? { settings.listen.resolve(numericOnly: true).first }

    private var fixedHost: String? {
        settings.listen.host.isEmpty || address?.isWildcard == true ? settings.certificate?.name : settings.listen.host
    }

    private var bestHost: String? {
        let interfaces = NetworkInterface.all(filter: settings.interfaces)
        return GuestCode.bestHost(among: interfaces, kept: code?.host, needsWiFi: settings.wifi != nil) {
            settings.certificate?.covers($0) == true
        }
    }

    private func followAddress() {
        addressTimer.fire(after: Self.addressCheckSeconds)
        guard let code else { return }
        let all = Set(NetworkInterface.all(filter: settings.interfaces).filter(\.isUp).flatMap(\.addresses))
        var host = code.host
        switch addressWatch.step(from: host, best: fixedHost == nil ? bestHost : nil, among: all, at: Clocks.monotonic)
        {
        case .stay: if server != nil { return }
        case .wait: return onNotice("This machine has lost the guests' address, \(host). Check its network.")
        case .move(let next): host = next
        }
        do {
            try serve(host: host, port: code.port, renewing: false)
        } catch {
            onNotice("\(error)")
            addressTimer.fire(after: 60)
        }
    }

    private func serve(host: String, port: UInt16?, renewing: Bool) throws {
        var next = code ?? GuestCode(host: host, port: 0)
        next.host = host
        if renewing { next.secret = GuestCode.newSecret() }
        let certificate = try certificate(for: &next)
        // With the port known, a full disk shows before the running server is given up.
        if server != nil { try next.save(in: folder) }
        server.take()?.stop()
        let site = GuestSite(secret: next.secret, title: settings.title, guests: guests)
        let server = try HTTPServer(on: listen(at: port), site: site, certificate: certificate, limits: Self.limits)
        server.isOpenAt = { [filter = settings.interfaces] in
            filter.allowsAll || NetworkInterface.name(holding: $0).map(filter.allows) == true
        }
        self.server = server
        next.port = server.port
        if next != code { try next.save(in: folder) }
        if let old = code, old.authority != next.authority {
            let text =
                "The guests' address was \(old.authority), and is now \(next.authority). Codes that were printed "
                + "before no longer work, and phones will ask for their cards again."
            change = text
            onNotice(text + " To keep an address, reserve it for this machine in the router.")
        }
        code = next
        try onCode(next)
    }

    private func certificate(for code: inout GuestCode) throws -> ServerCertificate {
        if let real = settings.certificate {
            if !real.covers(code.host) { onNotice("The certificate is not for \(code.host), so browsers will warn.") }
            if !real.isValid() { onNotice("The certificate has expired, or this machine's clock is wrong.") }
            return real
        }
        if let kept = code.certificate, kept.hasMatchingKey, kept.covers(code.host), kept.isValid(forDays: 7) {
            return kept
        }
        let made = try ServerCertificate(selfSignedFor: code.host)
        code.certificate = made
        return made
    }

    private func listen(at port: UInt16?) throws(NetworkError) -> TCPListener {
        // IPv4 alone is for kernels without IPv6.
        let everywhere = [16, 4].compactMap { SocketAddress(bytes: Array(repeating: 0, count: $0), port: 0) }
        var failure = SystemError("listen for guests", code: EADDRNOTAVAIL)
        for port in port.map({ [$0] }) ?? (0..<20).map({ _ in .random(in: Self.randomPorts) }) {
            let place = address.map { "\($0.with(port: port))" } ?? "port \(port)"
            for address in address.map({ [$0] }) ?? everywhere {
                do {
                    return try TCPListener(on: address.with(port: port), action: "listen for guests on \(place)")
                } catch {
                    failure = error
                    if error.code == EADDRINUSE { break }
                }
            }
        }
        let advice =
            switch failure.code {
            case EADDRINUSE: " Stop the program that uses it, or give --guests another port, which changes the code."
            case EACCES: " Give --guests a port above 1023."
            default: " Give --guests one of this machine's addresses, or leave the host out."
            }
        throw NetworkError("\(failure)\(advice)", isBadInput: true)
    }

    /// The usual 1,024 would be used up by the guests' connections alone.
    private static func raiseDescriptorLimit() {
        var limit = rlimit()
        let resource = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
        guard getrlimit(resource, &limit) == 0 else { return }
        limit.rlim_cur = max(limit.rlim_cur, min(limit.rlim_max, 8192))
        setrlimit(resource, &limit)
    }
}
