import ShakeSystem

/// Reaches one peer by the first of its routes that works.
///
/// Routes start a moment apart, so a dead one costs little. Only the first that answers goes on, and the others wait
/// their turn again, so the peer never gets two links from one dial.
@EventLoop
final class Dial {
    private static let stagger = 0.25
    /// How long a route that has answered may hold up the others.
    private static let answeredPatience = 4.0

    private let peer: RunID
    private let settings: Handshake.Settings
    private let routes: [Route]
    private var waiting: [Int]
    private var running: [Int: Handshake] = [:]
    private var failures: [String] = []
    private var completion: (@EventLoop (Result<Link, NetworkError>) -> Void)?
    private lazy var timer = LoopTimer { [weak self] in self?.tryNextRoute() }

    /// `completion` is called once, later, unless the dial is cancelled.
    init(
        _ peer: RunID, by routes: [Route], settings: Handshake.Settings,
        completion: @escaping @EventLoop (Result<Link, NetworkError>) -> Void
    ) {
        self.peer = peer
        self.routes = routes
        self.settings = settings
        self.completion = completion
        waiting = Array(routes.indices)
        if routes.isEmpty { timer.fire(after: 0) } else { tryNextRoute() }
    }

    func cancel() {
        completion = nil
        timer.cancel()
        for handshake in running.values { handshake.cancel() }
        running = [:]
    }

    private func tryNextRoute() {
        guard !waiting.isEmpty else {
            let reason = failures.isEmpty ? "no address is known for it" : failures.joined(separator: "; ")
            if running.isEmpty { finish(.failure(NetworkError(reason))) }
            return
        }
        let index = waiting.removeFirst()
        running[index] = Handshake(over: routes[index].open(), dialing: peer, settings: settings) { [weak self] in
            self?.route(index, endedWith: $0)
        }
        running[index]?.onAnswer = { [weak self] in self?.routeAnswered(index) }
        timer.fire(after: Self.stagger)
    }

    private func routeAnswered(_ index: Int) {
        for (other, handshake) in running where other != index && !handshake.isAnswered {
            handshake.cancel()
            running[other] = nil
            waiting.append(other)
        }
        timer.fire(after: Self.answeredPatience)
    }

    private func route(_ index: Int, endedWith result: Result<Link, LinkError>) {
        running[index] = nil
        switch result {
        case .success(let link):
            finish(.success(link))
        case .failure(let error):
            failures.append("\(routes[index].name): \(error)")
            tryNextRoute()
        }
    }

    private func finish(_ result: Result<Link, NetworkError>) {
        let completion = completion
        cancel()
        completion?(result)
    }
}
