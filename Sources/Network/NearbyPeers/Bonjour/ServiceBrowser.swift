import FoundationEssentials
import PeerLinks
import PeerLinksLAN
import ShakeSystem

/// Follows the services of one type, or just one of them.
@EventLoop
final class ServiceBrowser {
    private let queue = EventQueue<Bonjour.Event>()
    private let changed = Condition()
    private var changes = ChangeTracker<Bonjour.Service>()
    private var problem: NearbyError?
    private lazy var avahi = Avahi { [weak self] in self?.report(NearbyError($0)) }

    init(type: String, name: String?) {
        queue.onPressure = { [weak self] in self?.publishChanges() }
        _ = avahi.browse(type: type, name: name) { [weak self] in self?.handle($0) }
    }

    /// Releasing it releases the browser, and so stops it.
    var events: Events<Bonjour.Event> {
        Events(queue: queue, source: Lifetime { self.queue.finish() })
    }

    func first(within seconds: Double) async throws(NearbyError) -> Bonjour.Service {
        try await changed.wait(before: Clocks.monotonic + seconds) { !changes.current.isEmpty || problem != nil }
        guard let service = changes.current.values.first else { throw problem ?? .timedOut }
        return service
    }

    private func handle(_ event: BrowseEvent) {
        switch event {
        case .resolved(let found):
            let service = Bonjour.Service(
                name: found.name, host: found.host, port: found.port, addresses: found.addresses.map(\.host),
                txtRecord: found.txt.map { Data($0) })
            changes.set(found.name, to: service)
        case .removed(let name):
            changes.set(name, to: nil)
        case .failed(let reason):
            report(.discoveryFailed("Cannot browse: \(reason)."))
        }
        publishChanges()
        changed.signal()
    }

    private func report(_ problem: NearbyError?) {
        self.problem = problem
        if let problem, !queue.isFull { queue.append(.problem(problem)) }
        changed.signal()
    }

    private func publishChanges() {
        while !queue.isFull, let (old, new) = changes.nextChange() {
            if let new {
                queue.append(old == nil ? .found(new) : .changed(new))
            } else if let old {
                queue.append(.lost(old))
            }
        }
    }
}
