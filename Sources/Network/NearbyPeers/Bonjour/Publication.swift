import PeerLinks
import PeerLinksLAN
import ShakeSystem

extension Bonjour {
    /// A published service. It is withdrawn when you stop it or let go of it.
    public struct Publication: Sendable {
        private let publisher: Publisher
        private let lifetime: Lifetime

        init(_ publisher: Publisher) {
            self.publisher = publisher
            lifetime = Lifetime { Task { await publisher.stop() } }
        }

        /// The name that it has now, after any renaming. Throws why it is not published, if it isn't.
        public var name: String {
            get async throws(NearbyError) {
                try await publisher.waitUntilPublished()
            }
        }

        /// Replaces the TXT record, with no gap for those who browse.
        public func update(txt: [String: String]) async throws(NearbyError) {
            await publisher.update(txt: try Bonjour.entries(of: txt))
        }

        /// Withdraws the service.
        public func stop() async {
            await publisher.stop()
        }
    }
}

/// Keeps one service published, and knows how that is going.
@EventLoop
final class Publisher {
    private let changed = Condition()
    private var service: BonjourService
    private var handle: Avahi.Handle?
    /// Nil while the name is being claimed.
    private var status: Result<String, NearbyError>? { didSet { changed.signal() } }
    private lazy var avahi = Avahi { [weak self] in self?.status = NearbyError($0).map { .failure($0) } }

    init(_ service: BonjourService, renames: Bool) {
        self.service = service
        handle = avahi.publish(service, renames: renames) { [weak self] event in
            self?.status =
                switch event {
                case .published(let name): .success(name)
                case .nameTaken: .failure(.nameTaken(service.name))
                case .failed(let reason): .failure(.discoveryFailed("Cannot publish \(service.name): \(reason)."))
                }
        }
    }

    @discardableResult
    func waitUntilPublished() async throws(NearbyError) -> String {
        try await changed.wait(before: Clocks.monotonic + 60) { status != nil }
        return try (status ?? .failure(.timedOut)).get()
    }

    func update(txt: [[UInt8]]) {
        service.txt = txt
        if let handle { avahi.update(handle, to: service) }
    }

    func stop() async {
        handle = nil
        status = .failure(.cancelled)
        await avahi.stop()
    }
}
