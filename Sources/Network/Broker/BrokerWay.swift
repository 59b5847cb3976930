import Glibc
import PeerLinks
import ShakeSystem

/// Meeting through an MQTT broker. Devices don't announce their presence, so a device is known only once it is heard.
@EventLoop
package final class BrokerWay: MeetingWay {
    /// When a device gets the hints that are for everyone. Each costs the network one message for each listener.
    package enum Listening: Sendable {
        case always
        /// From each such hint of its own, for a while. Those who spoke just before must answer it directly.
        case afterSpeaking
    }

    /// Longer than any shake stays open to partners.
    private static let listeningTime = 25.0
    /// A peer that has written to this device counts as present for this long.
    private static let presenceSeconds = 25.0
    private static let presentLimit = 256
    private static let pipesPerPeer = 8
    private static let endedPipeMemory = 256

    private struct PipeName: Hashable {
        let peer: RunID
        let id: UInt64
    }

    package let findsEveryone = false
    package let pace = Pace.broker

    private let settings: BrokerSettings
    private let listening: Listening
    private let advice: (BrokerProblem) -> String?
    private let epoch = secondsSinceBoot()
    private var connection: BrokerConnection?
    private var onEvent: (@EventLoop (WayEvent) -> Void)?
    private var senders = Senders()
    private var lastStamp: UInt64 = 0
    private var present: [RunID: LoopTimer] = [:]
    private var pipes: [PipeName: BrokerPipe] = [:]
    /// So that a repeat of a pipe's first chunk doesn't open it again.
    private var endedPipes: [PipeName] = []
    private var state: NetworkReport.Broker
    private var noticeCount = 0
    private lazy var listeningTimer = LoopTimer { [weak self] in self?.connection?.subscribesToRoom = false }

    /// `advice` says what the user can do about a problem.
    package init(
        _ settings: BrokerSettings, listening: Listening, advice: @escaping (BrokerProblem) -> String? = { _ in nil }
    ) {
        self.settings = settings
        self.listening = listening
        self.advice = advice
        state = NetworkReport.Broker(
            isConnected: false, detail: "Still connecting to the broker \(settings.address).",
            fix: "Wait a few seconds.")
    }

    package func start(as id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) {
        guard connection == nil else { return }
        self.onEvent = onEvent
        connection = BrokerConnection(settings, as: id) { [weak self] in self?.handle($0) }
        connection?.subscribesToRoom = listening == .always
    }

    package func stop() {
        for pipe in pipes.values { pipe.close() }
        connection?.close()
        connection = nil
        onEvent = nil
        present = [:]
    }

    package func announce(_ hint: [UInt8], to peer: RunID?) {
        let now = secondsSinceBoot()
        if let peer, !senders.knows(peer, at: now) { return }
        if peer == nil, listening == .afterSpeaking {
            // The broker takes these in order, so of two devices that speak at once, one at least hears the other.
            connection?.subscribesToRoom = true
            listeningTimer.fire(after: Self.listeningTime)
        }
        lastStamp = max(lastStamp + 1, UInt64((now - epoch) * 1e6))
        connection?.send(.hint(hint, stamp: lastStamp), to: peer)
    }

    package func routes(to peer: RunID) -> [Route] {
        guard connection?.isReady == true, senders.knows(peer, at: secondsSinceBoot()) else { return [] }
        let name = settings.address.description
        return [Route(name: name) { self.makePipe(PipeName(peer: peer, id: .random(in: 0 ... .max)), isDialer: true) }]
    }

    package func describe(in report: inout NetworkReport) {
        report.broker = state
        for id in senders.heard(since: secondsSinceBoot() - Self.presenceSeconds) {
            report.add(NetworkReport.Peer(id: id, way: "broker"))
        }
    }

    private func handle(_ event: BrokerSession.Event) {
        switch event {
        case .ready:
            enter(.init(isConnected: true, detail: "Connected to the broker \(settings.address)."))
        case .ended(let problem):
            for pipe in pipes.values { pipe.end(problem: "the connection to the broker was lost") }
            enter(.init(isConnected: false, detail: problem.cause(at: settings.address), fix: advice(problem)))
        case .message(.hint(let hint, let stamp), let peer, let isDirect):
            guard senders.admit(hintFrom: peer, stamp: stamp, at: secondsSinceBoot()) else { return }
            if isDirect { notePresence(of: peer) }
            onEvent?(.hint(hint, from: peer))
        case .message(.chunk(let chunk), let peer, isDirect: true):
            receive(chunk, from: peer)
        case .message:
            break
        }
    }

    private func enter(_ state: NetworkReport.Broker) {
        self.state = state
        // Each notice has a topic of its own, so that the rate limit never hides the latest state.
        noticeCount += 1
        onEvent?(.notice(state.detail + (state.fix.map { " " + $0 } ?? ""), topic: "broker \(noticeCount)"))
        onEvent?(.settled(true))
    }

    /// Only those who write to this device are reported. In a large room, those who write to everyone are noise.
    private func notePresence(of peer: RunID) {
        if present[peer] == nil, present.count < Self.presentLimit {
            present[peer] = LoopTimer { [weak self] in
                self?.present[peer] = nil
                self?.onEvent?(.lost(peer))
            }
            onEvent?(.found(peer))
        }
        present[peer]?.fire(after: Self.presenceSeconds)
    }

    private func receive(_ chunk: Chunk, from peer: RunID) {
        let name = PipeName(peer: peer, id: chunk.pipe)
        if pipes[name] == nil, chunk.kind == .open, chunk.number == 0, !endedPipes.contains(name),
            pipes.keys.count(where: { $0.peer == peer }) < Self.pipesPerPeer
        {
            // The switchboard bounds their number, and closes any that it doesn't want.
            onEvent?(.accepted(makePipe(name, isDialer: false)))
        }
        guard let pipe = pipes[name] else { return }
        senders.note(peer, at: secondsSinceBoot())
        notePresence(of: peer)
        pipe.receive(chunk)
    }

    private func makePipe(_ name: PipeName, isDialer: Bool) -> BrokerPipe {
        let pipe = BrokerPipe(id: name.id, origin: "\(name.peer) at the broker", isDialer: isDialer) { [weak self] in
            self?.connection?.send(.chunk($0), to: name.peer)
        } onEnd: { [weak self] in
            guard let self else { return }
            pipes[name] = nil
            endedPipes = endedPipes.suffix(Self.endedPipeMemory - 1) + [name]
        }
        pipes[name] = pipe
        return pipe
    }
}

/// Unlike the monotonic clock, this runs on while a laptop sleeps, so its hints don't look late when it wakes.
private func secondsSinceBoot() -> Double {
    var time = timespec()
    clock_gettime(CLOCK_BOOTTIME, &time)
    return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
}
