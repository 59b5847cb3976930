import FoundationEssentials
import ShakeSensors
import ShakeSystem

/// Decides when a recording plays: at a set time or with its peers, once or in a loop.
@EventLoop
package final class ReplayDirector: MotionSource {
    private let wanted: Replay
    private let recording: SurveyedRecording
    private let player: ReplaySource
    private var rendezvous: Rendezvous?
    private var deliver: (@EventLoop (MotionEvent) -> Void)?
    /// When the present pass began or begins; nil while there is none.
    private var origin: Double?
    private var isRetired = false
    private lazy var wakeTimer = LoopTimer { [weak self] in self?.take(.woke) }
    private lazy var restTimer = LoopTimer { [weak self] in self?.take(.ready) }

    package init(_ wanted: Replay, recording: SurveyedRecording) {
        self.wanted = wanted
        self.recording = recording
        player = ReplaySource(name: recording.name, open: recording.open)
    }

    package let isRecording = true
    /// Whether `playAgain()` would play now, or nil if it never will.
    package var canPlayAgain: Bool? { wanted.loops ? nil : isRetired }

    /// Seconds from the recording's start to that of its first shake.
    package var firstShake: Double? { recording.firstShake?.start }
    package var warnings: [String] { recording.warnings }

    package var hasShakesToCome: Bool {
        guard let origin, !wanted.loops else { return !isRetired }
        return recording.lastShake.map { Clocks.monotonic < origin + $0.detected } ?? false
    }

    package var isWaitingForPeers: Bool {
        wanted.start == .withPeers && firstShake != nil && origin == nil && !isRetired
    }

    package func start(_ deliver: @escaping @EventLoop (MotionEvent) -> Void) {
        self.deliver = deliver
        player.start { [weak self] event in
            if case .finished = event { self?.passEnded() } else { self?.deliver?(event) }
        }
        for warning in recording.warnings { deliver(.notice(warning)) }
        switch wanted.start {
        case .withPeers:
            deliver(.notice("Waiting for another device before playing \(recording.name)."))
            take(.ready)
        case .at(let unixSeconds): play(late: Clocks.unix - unixSeconds)
        case .onCue: break
        }
    }

    private func play(late: Double) {
        if late > 1, !wanted.loops {
            deliver?(
                .notice("The time to start was \(late.fixed(1)) s ago, so that much of the recording is left out."))
        }
        let intoPass = wanted.loops && late > 0 ? late.truncatingRemainder(dividingBy: recording.period) : late
        play(from: Clocks.monotonic - intoPass)
    }

    package func stop() {
        player.stop()
        deliver = nil
    }

    package func playAgain() {
        guard isRetired else { return }
        isRetired = false
        take(.ready)
    }

    package func hear(_ news: PeerNews) {
        switch news {
        case .joined(let id): if wanted.start != .onCue { rendezvous = Rendezvous(id: id, lead: firstShake) }
        case .found(let peer): take(.peerFound(peer))
        case .lost(let peer): take(.peerLost(peer))
        case .hint(let bytes, let peer): hear(bytes, from: peer)
        }
    }

    private func hear(_ bytes: [UInt8], from peer: String) {
        // Hints are flat, so anything with an array in it needn't be parsed.
        guard !bytes.contains(UInt8(ascii: "[")), bytes.count < 200,
            let hint = try? JSONDecoder().decode(Rendezvous.Hint.self, from: Data(bytes))
        else { return }
        take(.heard(hint, from: peer))
    }

    private func take(_ event: Rendezvous.Event) {
        for effect in rendezvous?.handle(event, at: Clocks.monotonic) ?? [] where deliver != nil {
            switch effect {
            case .announce(let hint, let peer):
                if let bytes = try? JSONEncoder().encode(hint) { deliver?(.hint(Array(bytes), to: peer)) }
            case .wake(let time): wakeTimer.fire(at: time)
            case .play(let origin): play(from: origin)
            }
        }
    }

    /// Plays so that the recording's first sample falls on this moment of `Clocks.monotonic`.
    package func play(from origin: Double) {
        if self.origin == nil, wanted.start != .onCue, let wait = firstShake.map({ origin + $0 - Clocks.monotonic }),
            wait > (wanted.loops ? 10 : 0)
        {
            deliver?(.notice("Playing \(recording.name). Its first shake comes in \(wait.fixed(0)) s."))
        }
        self.origin = origin
        player.play(from: origin)
    }

    private func passEnded() {
        let began = origin ?? Clocks.monotonic
        origin = nil
        guard wanted.loops else {
            isRetired = true
            take(.retired)
            deliver?(.finished)
            return
        }
        deliver?(.silent)
        let next = max(began + recording.period, Clocks.monotonic - recording.period / 2)
        if wanted.start == .withPeers { restTimer.fire(at: next) } else { play(from: next) }
    }
}
