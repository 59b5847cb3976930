import ShakeMatch
import ShakeMatchWeb
import ShakeReplay
import ShakeSystem

/// Starts the demo's recordings together, and stands in for its people.
@EventLoop
final class Conductor {
    /// The stillness before the first shake. Whatever a recording has before that is skipped.
    private static let leadIn = 1.5
    /// How long a code is on show where there is nobody to answer it.
    private static let readingTime = 1.5

    private let session: Session
    private let size: Int
    private let answersCodes: Bool
    private var hosts: [Host] = []
    private var hasBegun = false
    private var answerTimers: [String: LoopTimer] = [:]
    private var stillnessTimer: LoopTimer?

    init(of session: Session, cast: [String], invocation: Invocation) {
        self.session = session
        size = cast.count
        answersCodes = !TerminalPrompt.isAvailable && !invocation.has(Session.web)
        session.printer.narrator.cast = cast
        if answersCodes { session.printer.narrator.howToAnswer = "The demo says yes." }
        if !TerminalPrompt.isAvailable, !answersCodes { session.printer.narrator.howToAnswer = "Answer on the page." }
    }

    private var devices: [Device] { hosts.compactMap(\.owner) }
    private var replays: [ReplayDirector] { devices.compactMap(\.replay) }

    func start(_ host: Host, as name: String) async throws {
        hosts.append(host)
        host.owner?.onStatus { [self] _ in beginOnceAllHaveMet() }
        host.owner?.onEvent { [self] in follow($0.event, of: host, named: name) }
        host.onStop { [self] in
            // The others have nobody left to meet, unless this one was never a partner.
            guard host.owner?.replay?.firstShake != nil || replays.allSatisfy({ $0.firstShake == nil }) else { return }
            for other in hosts { other.giveUpReplay() }
        }
        try await session.start(host, as: name)
        session.page?.onPlayAgain { [self] in play() }
    }

    private func beginOnceAllHaveMet() {
        guard !hasBegun, devices.count(where: { $0.status.peers.count == size - 1 }) == size else { return }
        hasBegun = true
        if size > 2 {
            session.printer.note("Two couples shake at the same instant. Motion tells who is whose.", from: nil)
        }
        play()
        if replays.allSatisfy({ $0.firstShake == nil }) {
            stillnessTimer = LoopTimer(after: 2 * Self.leadIn) { [self] in endUnlessShakesAreToCome() }
        }
    }

    /// Nobody wants to watch the rest of a long recording.
    private func endUnlessShakesAreToCome() {
        guard !replays.contains(where: \.hasShakesToCome) else { return }
        for host in hosts { host.giveUpReplay() }
    }

    private func play() {
        let shakeAt = Clocks.monotonic + Self.leadIn
        let first = replays.compactMap(\.firstShake).first
        for replay in replays {
            replay.play(
                from: shakeAt - (replay.firstShake.map { Rendezvous.lead($0, beside: first ?? $0) } ?? Self.leadIn))
        }
    }

    private func follow(_ event: DeviceEvent, of host: Host, named name: String) {
        if case .noMatch = event { endUnlessShakesAreToCome() }
        guard answersCodes, case .confirm(_, let peer, true) = event else { return }
        answerTimers[name + peer] = LoopTimer(after: Self.readingTime) { host.owner?.answer(accept: true, peer: peer) }
    }
}
