import ShakeMatch
import ShakeMatchWeb
import ShakeReplay
import ShakeSystem

/// Starts the demo's recordings together, and answers for its people.
@EventLoop
final class DemoDirector {
    /// The stillness before the first shake. Whatever a recording has before that is skipped.
    private static let leadIn = 1.5
    /// How long a question is on show before the demo answers it.
    private static let readingTime = 1.5

    private let session: Session
    private let size: Int
    private let answersItself: Bool
    private var hosts: [Host] = []
    private var hasBegun = false
    private lazy var answerTimer = LoopTimer { [weak self] in self?.answer() }
    private var stillnessTimer: LoopTimer?

    init(of session: Session, names: [String], invocation: Invocation) {
        self.session = session
        size = names.count
        let canAskSomeone = Keyboard.isAvailable || invocation.has(Session.web)
        answersItself = !(invocation.has(ConsentOptions.confirm) && canAskSomeone)
        session.takesKeys = !answersItself
        session.printer.narrator.demoNames = names
        session.printer.narrator.questions.columns = nil
        if answersItself || !Keyboard.isAvailable {
            session.printer.narrator.questions.answering = .elsewhere(
                answersItself ? "The demo answers." : "Answer on the page.")
        }
    }

    private var devices: [Device<Profile>] { hosts.compactMap(\.owner) }
    private var replays: [ReplayDirector] { hosts.compactMap(\.replay) }

    func start(_ host: Host, as name: String) async throws {
        hosts.append(host)
        host.owner?.onStatus { [self] status in
            beginOnceAllHaveMet()
            if answersItself, status.hasQuestion, answerTimer.deadline == nil {
                answerTimer.fire(after: Self.readingTime)
            }
        }
        host.owner?.onEvent { [self] in
            if case .noMatch = $0.event { endUnlessShakesAreToCome() }
        }
        host.onStop { [self] in
            // The others have nobody left to meet, unless this one was never a partner.
            guard host.replay?.firstShake != nil || replays.allSatisfy({ $0.firstShake == nil }) else { return }
            for other in hosts { other.giveUpReplay() }
        }
        try await session.start(host, as: name)
        session.page?.onPlayAgain { [self] in play() }
    }

    private func beginOnceAllHaveMet() {
        guard !hasBegun, devices.count(where: { $0.status.peers.count == size - 1 }) == size else { return }
        hasBegun = true
        if size > 2 { session.printer.note("Two couples shake at the same instant.", from: nil) }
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

    /// Each couple does what two people would: they compare their screens, and one picks the other's number.
    private func answer() {
        let screens = devices.map(\.status)
        for (index, device) in devices.enumerated() {
            let (own, partner) = (screens[index], screens[index ^ 1])
            for prompt in own.prompts where prompt.needsAnswer {
                guard prompt.devices != nil || partner.prompts.contains(where: { $0.code == prompt.code }) else {
                    continue
                }
                try? device.answer(accept: true, code: prompt.code)
            }
            if index.isMultiple(of: 2), own.prompts.isEmpty, own.choice?.picked == nil, let theirs = partner.choice {
                try? device.pick(theirs.number)
            }
        }
    }
}
