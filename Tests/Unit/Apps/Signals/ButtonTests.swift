import ShakeMatch
import ShakeSignals
import Testing

struct ButtonTests {
    private func status(_ codes: String..., shaking: Bool = false) -> Status {
        var status = Status(phase: .seeking, prompts: codes.map { Prompt(peer: $0, code: $0, needsAnswer: true) })
        status.isShaking = shaking
        return status
    }

    @Test func onlyAPressAfterTheShakeHasEndedAccepts() {
        var question = ButtonQuestion()
        question.show(status("111111", shaking: true), at: 0)
        #expect(question.buttonMoved(isDown: true, at: 2) == nil)
        question.show(status("111111"), at: 3)
        #expect(question.buttonMoved(isDown: true, at: 3.2) == nil)
        #expect(question.buttonMoved(isDown: true, at: 5) == "111111")
    }

    @Test func lettingGoIsNoAnswerEvenIfTheButtonBounces() {
        var question = ButtonQuestion()
        question.show(status("111111"), at: 0)
        #expect(question.buttonMoved(isDown: false, at: 5) == nil)
        #expect(question.buttonMoved(isDown: true, at: 5.02) == nil)
    }

    @Test func aPressMeantForOneCodeDoesNotAcceptItsSuccessor() {
        var question = ButtonQuestion()
        question.show(status("111111"), at: 0)
        question.show(status("222222"), at: 5)
        #expect(question.buttonMoved(isDown: true, at: 5.1) == nil)
    }

    @Test func severalCodesOrAChoiceNeedAScreen() {
        var question = ButtonQuestion()
        question.show(status("111111", "222222"), at: 0)
        #expect(question.buttonMoved(isDown: true, at: 5) == nil)
        var choosing = status("111111")
        choosing.choice = Choice(number: "1000")
        #expect([status("111111"), status("111111", "222222"), choosing].map(\.needsScreen) == [false, true, true])
    }
}
