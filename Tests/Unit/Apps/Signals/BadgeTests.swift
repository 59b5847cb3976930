import ShakeMatch
import ShakeSignals
import Testing

struct BadgeTests {
    private func status(_ phase: Status.Phase, shaking: Bool = false, nudge: Status.Instruction? = nil) -> Status {
        var status = Status(phase: phase)
        status.isShaking = shaking
        status.nudge = nudge
        return status
    }

    /// The signals for statuses that come this many seconds apart.
    private func signals(_ statuses: [Status], apart seconds: Double = 10) -> [Signal] {
        var badge = Badge()
        return statuses.enumerated().compactMap { badge.show($1, at: Double($0) * seconds) }
    }

    @Test func anExchangeIsSeenAndDoneOnce() {
        let story = [
            status(.seeking, shaking: true), status(.matched, shaking: true), status(.exchanged, shaking: true),
            status(.exchanged), status(.exchanged, shaking: true), status(.ready),
        ]
        #expect(signals(story) == [.shakeSeen, .done])
    }

    @Test func theQuestionIsPutOnceTheHandIsStillAndTheLightStaysOn() {
        var story = [
            status(.seeking, shaking: true), status(.seeking, shaking: true), status(.seeking), status(.seeking),
        ]
        for index in 1...3 { story[index].prompts = [Prompt(peer: "a", code: "123456", needsAnswer: true)] }
        var badge = Badge()
        #expect(story.map { badge.show($0, at: 0) } == [.shakeSeen, nil, .question, nil])
        #expect(badge.isLit)
    }

    @Test func aQuestionForThePartnerAloneIsNotPut() {
        let waiting = Status(phase: .seeking, prompts: [Prompt(peer: "a", code: "123456", needsAnswer: false)])
        #expect(signals([status(.seeking, shaking: true), waiting]) == [.shakeSeen])
    }

    @Test(arguments: [Status.Phase.noMatch, .failed])
    func eachShakeThatFailsSaysSoEvenIfItIsRefusedAtOnce(phase: Status.Phase) {
        let story = [status(.seeking, shaking: true), status(phase), status(phase, shaking: true), status(phase)]
        #expect(signals(story) == [.shakeSeen, .failed, .failed])
    }

    @Test(arguments: [Status.Instruction.harder, .faster])
    func aNudgeNeverCutsAnotherSignalShort(nudge: Status.Instruction) {
        let story = [status(.exchanged), status(.exchanged, nudge: nudge)]
        #expect(signals(story, apart: 0.5) == [.done])
        #expect(signals(story, apart: 5) == [.done, .harder])
    }

    @Test func pausingIsDarkAndSilent() {
        #expect(signals([status(.paused), status(.paused, nudge: .harder), status(.ready)]).isEmpty)
    }

    @Test func rhythmsDifferInCountOrThreefoldInLength() {
        for one in Signal.allCases {
            for other in Signal.allCases where other != one && other.rhythm.pulses == one.rhythm.pulses {
                let ratio = one.rhythm.length / other.rhythm.length
                #expect(max(ratio, 1 / ratio) >= 3)
            }
        }
    }
}
