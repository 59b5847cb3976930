import PeerLinks
import ShakeSystem

/// Advertises this device through Avahi, and reads the advertisements of others.
@EventLoop
final class Discovery {
    enum Event {
        case advertised(name: String, peer: RunID, addresses: [SocketAddress])
        case withdrawn(name: String, peer: RunID)
        case settled(Bool)
        case notice(String, topic: String)
        case publication(PublicationEvent)
        case state(AvahiState)
    }

    private enum Advertiser {
        case peer(RunID, info: [String: String])
        case elsewhere
        case otherVersion
    }

    private static let settlingTime = 3.0
    /// Sets the caller's keys apart from ours.
    private static let infoPrefix = "i."

    private let type: String
    private let id: RunID
    private let room: String
    private let port: UInt16
    private let filter: InterfaceFilter
    private let onEvent: @EventLoop (Event) -> Void
    private lazy var avahi = Avahi { [weak self] in self?.avahiChanged(to: $0) }
    private lazy var settleTimer = LoopTimer { [weak self] in self?.onEvent(.settled(true)) }
    private var publication: (handle: Avahi.Handle, service: BonjourService)?
    private var browser: Avahi.Handle?
    private var advertisers: [String: Advertiser] = [:]
    private var hasReportedProblem = false

    init(
        type: String, id: RunID, scope: UInt64, port: UInt16, filter: InterfaceFilter,
        onEvent: @escaping @EventLoop (Event) -> Void
    ) {
        self.type = type
        self.id = id
        self.room = scope.bigEndianBytes.hexadecimal
        self.port = port
        self.filter = filter
        self.onEvent = onEvent
        settleTimer.fire(after: Self.settlingTime)
    }

    func update(advertising info: [String: String]?, browsing: Bool) {
        if let info {
            let ours = ["v=\(Datagram.version)", "id=\(id)", "room=\(room)"]
            let txt = ours + info.map { "\(Self.infoPrefix)\($0)=\($1)" }.sorted()
            publish(BonjourService(name: id.text, type: type, port: port, txt: txt.map { Array($0.utf8) }))
        } else if let handle = publication?.handle {
            avahi.cancel(handle)
            publication = nil
        }
        if browsing, browser == nil {
            browser = avahi.browse(type: type, interfaces: filter) { [weak self] in self?.handle($0) }
        } else if !browsing, let handle = browser {
            avahi.cancel(handle)
            browser = nil
            for name in advertisers.keys { remove(name) }
        }
    }

    /// Avahi follows interfaces by itself, unless it was given a list of them.
    func followInterfaces() {
        if !filter.allowsAll, let service = publication?.service { publish(service) }
    }

    func stop() async {
        settleTimer.cancel()
        await avahi.stop()
    }

    func info(of peer: RunID) -> [String: String]? {
        for case .peer(peer, let info) in advertisers.values { return info }
        return nil
    }

    func describe(in report: inout NetworkReport) {
        report.avahi = avahi.state
        for index in report.peers.indices { report.peers[index].isDiscovered = info(of: report.peers[index].id) != nil }
        for case .elsewhere in advertisers.values { report.peersElsewhere += 1 }
        for case .otherVersion in advertisers.values { report.peersOfOtherVersions += 1 }
    }

    private func publish(_ service: BonjourService) {
        var service = service
        service.interfaces = filter.allowedIndexes
        guard service != publication?.service else { return }
        if let handle = publication?.handle {
            avahi.update(handle, to: service)
            publication = (handle, service)
            return
        }
        let handle = avahi.publish(service, renames: true) { [weak self] event in
            if case .failed(let reason) = event {
                let text = "Cannot advertise this device: \(reason). It can still find others that advertise."
                self?.onEvent(.notice(text, topic: "publishing"))
            }
            self?.onEvent(.publication(event))
        }
        publication = (handle, service)
    }

    private func avahiChanged(to state: AvahiState) {
        onEvent(.state(state))
        if let problem = Diagnosis(state) {
            let text = "\(problem.cause) \(problem.fix) Trying again meanwhile; fixed addresses work without it."
            if !hasReportedProblem { onEvent(.notice(text, topic: "no Avahi")) }
            hasReportedProblem = true
            settleTimer.fire(after: 0)
        } else if state == .running {
            if hasReportedProblem { onEvent(.notice("Avahi is running now.", topic: "Avahi")) }
            hasReportedProblem = false
            onEvent(.settled(false))
            settleTimer.fire(after: Self.settlingTime)
        }
    }

    private func handle(_ event: BrowseEvent) {
        switch event {
        case .removed(let name): remove(name)
        case .resolved(let service): read(service)
        case .failed(let reason): onEvent(.notice("Cannot look for devices: \(reason).", topic: "browsing"))
        }
    }

    private func read(_ service: ResolvedService) {
        var fields: [String: String] = [:]
        var info: [String: String] = [:]
        for entry in service.txt {
            let parts = entry.split(separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
            let texts = parts.map { String(decoding: $0, as: UTF8.self) }
            guard texts.count == 2 else { continue }
            fields[texts[0]] = texts[1]
            if texts[0].hasPrefix(Self.infoPrefix) {
                info[String(texts[0].dropFirst(Self.infoPrefix.count))] = texts[1]
            }
        }
        let peer = fields["id"].flatMap { RunID($0) }
        if case .peer(let old, _) = advertisers[service.name], old != peer || fields["room"] != room {
            remove(service.name)
        }
        guard let peer, peer != id else { return }
        if fields["v"] != String(Datagram.version) {
            advertisers[service.name] = .otherVersion
        } else if fields["room"] != room {
            advertisers[service.name] = .elsewhere
        } else {
            advertisers[service.name] = .peer(peer, info: info)
            onEvent(.advertised(name: service.name, peer: peer, addresses: service.addresses))
        }
    }

    private func remove(_ name: String) {
        if case .peer(let peer, _) = advertisers.removeValue(forKey: name) {
            onEvent(.withdrawn(name: name, peer: peer))
        }
    }
}
