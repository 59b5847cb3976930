import PeerLinks
import ShakeSystem

/// One connection to the broker, from looking up its name to the end. No event is sent from inside a call.
@EventLoop
final class BrokerSession {
    enum Event {
        /// We are logged in, and a message of our own has come back.
        case ready
        /// From another device in the room.
        case message(BrokerMessage, from: RunID, isDirect: Bool)
        /// The last event, unless the session is closed first.
        case ended(BrokerProblem)
    }

    private enum Stage { case lookingUp, connecting, loggingIn, probing, ready }

    /// Seconds for each stage. A name server may be asked twice, five seconds apart.
    private static let lookUpLimit = 12.0
    private static let stageLimit = 6.0
    private static let keepAliveInterval = 5.0

    private let settings: BrokerSettings
    private let id: RunID
    private var onEvent: (@EventLoop (Event) -> Void)?
    private var stage = Stage.lookingUp
    private var untried: [SocketAddress] = []
    /// Tells the awaited result of a thread from those that were given up on.
    private var attemptNumber = 0
    private var client: MosquittoClient?
    private var watch: DescriptorWatch?
    private lazy var timer = LoopTimer { [weak self] in self?.timeIsUp() }

    init(_ settings: BrokerSettings, as id: RunID, onEvent: @escaping @EventLoop (Event) -> Void) {
        self.settings = settings
        self.id = id
        self.onEvent = onEvent
        timer.fire(after: Self.lookUpLimit)
        offLoop {
            settings.address.endpoint.resolve(numericOnly: false)
        } then: { session, addresses in
            session.untried = Array(addresses.prefix(8))
            session.tryNextAddress(after: .unknownHost)
        }
    }

    func send(_ message: BrokerMessage, to peer: RunID?) {
        withClient { $0.publish(message.bytes, on: settings.topics.topic(from: id, to: peer)) }
    }

    /// Starts or stops getting the messages that are for everyone.
    func setRoomSubscription(_ isWanted: Bool) {
        let filter = settings.topics.filter(to: nil)
        withClient { isWanted ? $0.subscribe(to: filter, includingOwn: false) : $0.unsubscribe(from: filter) }
    }

    private func withClient(_ use: (MosquittoClient) -> Void) {
        guard let client, watch != nil else { return }
        use(client)
        guard client.failure != nil else { return updateInterest() }
        unwatch()
        EventLoop.post { self.takeEvents() }
    }

    func close() {
        unwatch()
        if stage == .ready { client?.disconnect() }
        client = nil
        onEvent = nil
        timer.cancel()
        attemptNumber += 1
    }

    /// Looking up and connecting can't be interrupted. A thread that is given up on ends by the system's time limits.
    private func offLoop<Value: Sendable>(
        _ work: @escaping @Sendable () -> Value, then use: @escaping @EventLoop (BrokerSession, Value) -> Void
    ) {
        attemptNumber += 1
        startThread(named: "broker") { [weak self, attemptNumber] in
            let value = work()
            EventLoop.post { [weak self] in if let self, self.attemptNumber == attemptNumber { use(self, value) } }
        }
    }

    private func enter(_ stage: Stage) {
        self.stage = stage
        timer.fire(after: stage == .ready ? Self.keepAliveInterval : Self.stageLimit)
    }

    private func tryNextAddress(after problem: BrokerProblem) {
        guard !untried.isEmpty else { return end(problem) }
        let address = untried.removeFirst()
        enter(.connecting)
        offLoop { [settings, id] in
            Result { () throws(BrokerProblem) in try MosquittoClient(connectingTo: address, settings, as: id) }
        } then: { session, result in
            switch result {
            case .success(let client): session.adopt(client)
            case .failure(.unreachable(let reason)): session.tryNextAddress(after: .unreachable(reason))
            case .failure(let problem): session.end(problem)
            }
        }
    }

    private func adopt(_ client: MosquittoClient) {
        self.client = client
        enter(.loggingIn)
        do {
            watch = try DescriptorWatch(client.descriptor) { [weak self] readiness in
                client.service(isReadable: readiness != .writable, isBroken: !readiness.isDisjoint(with: .broken))
                self?.takeEvents()
            }
            updateInterest()
        } catch {
            end(.unreachable(error.reason))
        }
    }

    private func timeIsUp() {
        switch stage {
        case .lookingUp: end(.unknownHost)
        case .connecting: tryNextAddress(after: .unreachable("there was no answer in \(Int(Self.stageLimit)) s"))
        case .loggingIn: end(.noGreeting)
        case .probing: end(.forbidden)
        case .ready:
            enter(.ready)
            client?.keepAlive()
            takeEvents()
        }
    }

    private func takeEvents() {
        guard let client else { return }
        // The library may have closed the descriptor, whose number must not be watched when it is next used.
        if client.failure != nil { unwatch() }
        for event in client.takeEvents() where onEvent != nil { handle(event, from: client) }
        guard let failure = client.failure else { return updateInterest() }
        if case .lost = failure, stage == .loggingIn { end(.noGreeting) } else { end(failure) }
    }

    private func handle(_ event: MosquittoClient.Event, from client: MosquittoClient) {
        switch event {
        case .loggedIn where stage == .loggingIn:
            enter(.probing)
            client.subscribe(to: settings.topics.filter(to: id), includingOwn: true)
            // A broker silently drops what its rules forbid, so we test it with a message to ourselves.
            send(.probe, to: id)
        case .loggedIn:
            break
        case .message(let topic, let payload):
            guard let sender = settings.topics.sender(of: topic, to: id), let message = BrokerMessage(payload) else {
                return
            }
            if stage == .ready, sender.id != id {
                onEvent?(.message(message, from: sender.id, isDirect: sender.isDirect))
            } else if stage == .probing, sender.id == id, message == .probe {
                enter(.ready)
                onEvent?(.ready)
            }
        }
    }

    private func updateInterest() {
        watch?.interest = client?.wantsToWrite == true ? [.readable, .writable] : .readable
    }

    private func unwatch() {
        watch?.cancel()
        watch = nil
    }

    private func end(_ problem: BrokerProblem) {
        let onEvent = onEvent
        close()
        onEvent?(.ended(problem))
    }
}
