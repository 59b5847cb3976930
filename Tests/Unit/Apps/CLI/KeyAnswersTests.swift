import ShakeMatch
import Testing

@testable import ShakeMatchCLI

struct KeyAnswersTests {
    private let first = Prompt(peer: "a", code: "111111", needsAnswer: true)
    private let second = Prompt(peer: "b", code: "222222", needsAnswer: true)

    private func keys(showing prompts: [Prompt], choosing: Bool = false) -> KeyAnswers {
        var status = Status(phase: choosing ? .choosing : .seeking, prompts: prompts)
        status.choice = choosing ? Choice(number: "1000") : nil
        var keys = KeyAnswers()
        keys.show(status, at: 0)
        return keys
    }

    /// The keys come a second apart.
    private func outcomes(of typed: String, _ prompts: [Prompt], choosing: Bool = false) -> [KeyAnswers.Outcome] {
        var keys = keys(showing: prompts, choosing: choosing)
        return typed.enumerated().compactMap { keys.press($1, at: Double($0 + 1)) }
    }

    @Test func oneKeyAnswersTheOnlyCode() {
        #expect(outcomes(of: "x7\nY", [first]) == [.accept(code: "111111")])
        #expect(outcomes(of: "n", [first]) == [.decline(codes: ["111111"])])
        #expect(outcomes(of: "yn1234", []).isEmpty)
    }

    @Test func sStandsInForAShakeWhileTheButtonIsSuggested() {
        var keys = keys(showing: [])
        #expect(!keys.takesKeys && keys.press("s", at: 1) == nil)
        var status = Status()
        status.suggestsButton = true
        keys.show(status, at: 2)
        #expect(keys.takesKeys && keys.press("s", at: 2) == .shake)
    }

    @Test func cStepsThroughWhatCanBeGivenAndHoldsForOneExchange() {
        let cards = [
            CardSummary(name: "main", fields: [.name, .phones]), CardSummary(name: "work", fields: [.emails]),
        ]
        var status = Status(phase: .seeking, prompts: [first])
        status.gives = cards[0]
        var keys = KeyAnswers()
        keys.show(status, cards: cards, at: 0)
        let choices = [
            CardChoice(card: "work", share: [.emails]), CardChoice(card: "main", share: [.name]), CardChoice(share: []),
            CardChoice(), CardChoice(card: "work", share: [.emails]),
        ]
        for (second, choice) in zip(1..., choices) {
            #expect(keys.press("c", at: Double(second)) == nil)
            #expect(keys.press("y", at: Double(second)) == .accept(code: "111111", giving: choice))
        }
        status.prompts = [second]
        keys.show(status, cards: cards, at: 10)
        #expect(keys.echo == #"This time, a yes gives your card "work" (emails)."#)
        keys.show(Status(phase: .exchanged), cards: cards, at: 11)
        keys.show(status, cards: cards, at: 12)
        #expect(keys.press("y", at: 13) == .accept(code: "222222"))
    }

    @Test func aYesCanBeTakenBackWhileThePartnerHesitates() {
        let accepted = Prompt(peer: "a", code: "111111", needsAnswer: false)
        #expect(outcomes(of: "yn", [accepted]) == [.decline(codes: ["111111"])])
    }

    @Test func aKeyThatIsHeldAsTheCodeAppearsNeverAnswers() {
        var keys = keys(showing: [first])
        #expect((1...100).allSatisfy { keys.press("y", at: Double($0) * 0.04) == .tooEarly })
        #expect(keys.press("y", at: 5) == .accept(code: "111111"))
    }

    @Test func aKeyMeantForOneCodeDoesNotAnswerItsSuccessor() {
        var keys = keys(showing: [first])
        keys.show(Status(phase: .seeking, prompts: [second]), at: 10)
        #expect(keys.press("y", at: 10.1) == .tooEarly)
    }

    @Test func amongSeveralCodesADigitSelectsAndOnlyYAccepts() {
        #expect(outcomes(of: "y", [first, second]).isEmpty)
        #expect(outcomes(of: "1212", [first, second], choosing: true).isEmpty)
        #expect(outcomes(of: "3y2y", [first, second]) == [.accept(code: "222222")])
        #expect(outcomes(of: "1n", [first, second]) == [.decline(codes: ["111111"])])
        #expect(outcomes(of: "n", [first, second]) == [.decline(codes: ["111111", "222222"])])
    }

    @Test func fourDigitsPickEvenWhileACodeIsOnShow() {
        #expect(outcomes(of: "19\u{7F}2345678", [], choosing: true) == [.pick(number: "1234"), .pick(number: "5678")])
        #expect(outcomes(of: "4321", [first], choosing: true) == [.pick(number: "4321")])
        #expect(outcomes(of: "yn", [], choosing: true) == [.decline(codes: [])])
    }
}
