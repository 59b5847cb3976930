import CShakeAvahi
import PeerLinks
import ShakeSystem

/// Follows the services of one type. It lives on Avahi's thread.
///
/// Avahi tells of a service once for each interface and IP version, and its resolver picks one address, which may be a
/// dead one. So each name gets a single resolver for its port and TXT, and its host gets browsers for all addresses.
final class AvahiBrowser {
    private struct Scope: Hashable {
        let interface: AvahiIfIndex
        let ipVersion: AvahiProtocol
    }

    private final class Service {
        unowned let browser: AvahiBrowser
        let name: String
        var scopes: [Scope] = []
        var resolver: (pointer: OpaquePointer, scope: Scope)?
        var resolverHasFailed = false
        var record: (host: String, port: UInt16, txt: [[UInt8]])?
        var reported: ResolvedService?

        init(_ name: String, in browser: AvahiBrowser) {
            self.name = name
            self.browser = browser
        }
    }

    private final class Host {
        struct Record: Hashable {
            let scope: Scope
            let bytes: [UInt8]
        }

        unowned let browser: AvahiBrowser
        let name: String
        var recordBrowsers: [OpaquePointer] = []
        var records: [Record] = []

        init(_ name: String, in browser: AvahiBrowser) {
            self.name = name
            self.browser = browser
        }
    }

    private static let serviceLimit = 4096
    /// A service takes up to three of the 1,024 objects that the daemon allows a client.
    private static let resolverLimit = 320
    private static let recordLimit = 64

    private let type: String
    private let onlyName: String?
    private let filter: InterfaceFilter
    private let report: (BrowseEvent) -> Void
    private var pointer: OpaquePointer?
    private var hasFailed = false
    private var retryAt = 0.0
    private var lastProblem: String?
    private var services: [String: Service] = [:]
    private var hosts: [String: Host] = [:]
    private var changed: Set<String> = []
    /// Names that wait for a resolver.
    private var deferred: Set<String> = []
    private var resolverCount = 0

    init(type: String, name: String?, filter: InterfaceFilter, report: @escaping (BrowseEvent) -> Void) {
        self.type = type
        self.onlyName = name
        self.filter = filter
        self.report = report
    }

    /// Whether something is to be tried again after a while.
    var isWaiting: Bool { !deferred.isEmpty || pointer == nil && retryAt > 0 }

    /// Frees all that it holds in the daemon, and reports every service as removed.
    func release() {
        for service in services.values { remove(service) }
        releaseUnusedHosts()
        if let pointer { avahi_service_browser_free(pointer) }
        pointer = nil
        hasFailed = false
        changed = []
    }

    func reconcile(with client: OpaquePointer) {
        if hasFailed { release() }
        if isWaiting || pointer == nil, Clocks.monotonic >= retryAt {
            retryAt = Clocks.monotonic + 1
            if pointer == nil { start(with: client) }
            changed.formUnion(deferred.prefix(Self.resolverLimit - resolverCount))
        }
        guard !changed.isEmpty else { return }
        let names = changed
        changed = []
        for service in names.compactMap({ services[$0] }) {
            if service.scopes.isEmpty { remove(service) } else { resolve(service, with: client) }
        }
        releaseUnusedHosts()
    }

    private func start(with client: OpaquePointer) {
        pointer = avahi_service_browser_new(
            client, AvahiIfIndex(AVAHI_IF_UNSPEC), AvahiProtocol(AVAHI_PROTO_UNSPEC), type, nil, .init(0),
            { _, interface, ipVersion, event, name, _, _, _, browser in
                guard let browser: AvahiBrowser = unwrap(browser) else { return }
                if event == AVAHI_BROWSER_FAILURE { browser.hasFailed = true }
                guard let name, event == AVAHI_BROWSER_NEW || event == AVAHI_BROWSER_REMOVE else { return }
                let scope = Scope(interface: interface, ipVersion: ipVersion)
                browser.note(String(cString: name), at: scope, isThere: event == AVAHI_BROWSER_NEW)
            }, wrap(self))
        let problem = pointer == nil ? avahiProblem(avahi_client_errno(client)) : nil
        if let problem, problem != lastProblem { report(.failed(problem)) }
        lastProblem = problem
    }

    private func note(_ name: String, at scope: Scope, isThere: Bool) {
        if isThere {
            guard onlyName == nil || onlyName == name, allows(scope),
                services[name] != nil || services.count < Self.serviceLimit
            else { return }
            services[name] = services[name] ?? Service(name, in: self)
        }
        guard let service = services[name] else { return }
        service.scopes.removeAll { $0 == scope }
        if isThere { service.scopes.append(scope) }
        changed.insert(name)
    }

    private func allows(_ scope: Scope) -> Bool {
        filter.allows(index: UInt32(clamping: scope.interface))
    }

    private func resolve(_ service: Service, with client: OpaquePointer) {
        if let scope = service.resolver?.scope, service.resolverHasFailed || !service.scopes.contains(scope) {
            releaseResolver(of: service)
            // Another interface or IP version may do better.
            service.scopes.append(service.scopes.removeFirst())
        }
        if service.resolver == nil { startResolver(for: service, with: client) }
        let host: Host? = if let name = service.record?.host { watchHost(name, with: client) } else { nil }
        if service.resolver == nil || host?.recordBrowsers.isEmpty == true {
            deferred.insert(service.name)
        } else {
            deferred.remove(service.name)
        }
        guard let record = service.record, let host else { return }
        var addresses: [SocketAddress] = []
        // An address counts on the interfaces where the service is, so another machine's loopback is never ours.
        for entry in host.records where service.scopes.contains(where: { $0.interface == entry.scope.interface }) {
            let interface = UInt32(clamping: entry.scope.interface)
            let address = SocketAddress(bytes: entry.bytes, port: record.port, interface: interface)
            guard let address, !addresses.contains(address) else { continue }
            if !address.isLoopback || NetworkInterface.name(ofIndex: interface) == "lo" { addresses.append(address) }
        }
        addresses.sort { $0.rank < $1.rank }
        let resolved = ResolvedService(
            name: service.name, host: record.host, port: record.port, txt: record.txt, addresses: addresses)
        guard !addresses.isEmpty, resolved != service.reported else { return }
        service.reported = resolved
        report(.resolved(resolved))
    }

    private func startResolver(for service: Service, with client: OpaquePointer) {
        guard resolverCount < Self.resolverLimit, let scope = service.scopes.first else { return }
        let pointer = avahi_service_resolver_new(
            client, scope.interface, scope.ipVersion, service.name, type, nil, AvahiProtocol(AVAHI_PROTO_UNSPEC),
            AVAHI_LOOKUP_NO_ADDRESS,
            { _, _, _, event, _, _, _, host, _, port, txt, _, service in
                guard let service: Service = unwrap(service) else { return }
                service.browser.changed.insert(service.name)
                service.resolverHasFailed = event != AVAHI_RESOLVER_FOUND
                guard let host, event == AVAHI_RESOLVER_FOUND else { return }
                let entries = txt.map { Array(sequence(first: $0) { $0.pointee.next }) } ?? []
                let texts = entries.map {
                    Array(UnsafeBufferPointer(start: avahi_string_list_get_text($0), count: $0.pointee.size))
                }
                service.record = (String(cString: host), port, texts)
            }, wrap(service))
        guard let pointer else { return }
        service.resolver = (pointer, scope)
        resolverCount += 1
    }

    private func watchHost(_ name: String, with client: OpaquePointer) -> Host {
        let host = hosts[name] ?? Host(name, in: self)
        hosts[name] = host
        guard host.recordBrowsers.isEmpty else { return host }
        host.recordBrowsers = [AVAHI_DNS_TYPE_A, AVAHI_DNS_TYPE_AAAA].compactMap { recordType in
            avahi_record_browser_new(
                client, AvahiIfIndex(AVAHI_IF_UNSPEC), AvahiProtocol(AVAHI_PROTO_UNSPEC), name,
                UInt16(AVAHI_DNS_CLASS_IN), UInt16(recordType), AVAHI_LOOKUP_USE_MULTICAST,
                { _, interface, ipVersion, event, _, _, _, data, size, _, host in
                    guard let host: Host = unwrap(host), let data, size == 4 || size == 16 else { return }
                    let bytes = Array(UnsafeRawBufferPointer(start: data, count: size))
                    let record = Host.Record(scope: Scope(interface: interface, ipVersion: ipVersion), bytes: bytes)
                    host.browser.note(record, of: host, isThere: event == AVAHI_BROWSER_NEW)
                }, wrap(host))
        }
        return host
    }

    private func note(_ record: Host.Record, of host: Host, isThere: Bool) {
        host.records.removeAll { $0 == record }
        if isThere, host.records.count < Self.recordLimit { host.records.append(record) }
        for service in services.values where service.record?.host == host.name { changed.insert(service.name) }
    }

    private func remove(_ service: Service) {
        releaseResolver(of: service)
        services[service.name] = nil
        deferred.remove(service.name)
        if service.reported != nil { report(.removed(name: service.name)) }
    }

    private func releaseResolver(of service: Service) {
        guard let pointer = service.resolver?.pointer else { return }
        avahi_service_resolver_free(pointer)
        service.resolver = nil
        service.resolverHasFailed = false
        resolverCount -= 1
    }

    private func releaseUnusedHosts() {
        let used = Set(services.values.compactMap { $0.record?.host })
        for (name, host) in hosts where !used.contains(name) {
            for pointer in host.recordBrowsers { avahi_record_browser_free(pointer) }
            hosts[name] = nil
        }
    }
}
