import FoundationEssentials
import ShakeMatch
import Testing

@testable import ShakeMatchCLI

@Suite struct NarratorTests {
    private func narrator(columns: Int? = nil) -> Narrator {
        let answering = QuestionText.Answering.commands { "shakematch " + $0 }
        return Narrator(
            questions: QuestionText(style: Style(usesColour: false), answering: answering, columns: columns))
    }

    private func asking(needsAnswer: Bool = true) -> Status {
        Status(phase: .seeking, prompts: [Prompt(peer: "a", code: "123456", needsAnswer: needsAnswer)])
    }

    @Test(arguments: [[], ["aiko", "ben"]])
    func aSlowLinkIsToldOfExceptInTheDemo(demoNames: [String]) {
        var narrator = narrator()
        narrator.demoNames = demoNames
        #expect(narrator.lines(for: Status(phase: .matched, progress: 0.5), device: nil).isEmpty != demoNames.isEmpty)
    }

    @Test func inAPipeACodeIsOnePlainLineWithItsCommand() {
        var narrator = narrator()
        let expected = "? Does the other device show 123 456? Answer with `shakematch accept 123456`."
        #expect(narrator.lines(for: asking(), device: nil) == [expected])
    }

    @Test(arguments: [30, 80])
    func inATerminalACodeIsDrawnLargeOnceAndFits(columns: Int) {
        var narrator = narrator(columns: columns)
        let lines = narrator.lines(for: asking(), device: nil)
        #expect(lines.count == 8 && lines.dropLast().allSatisfy { $0.count <= columns })
        let waiting = narrator.lines(for: asking(needsAnswer: false), device: nil)
        #expect(waiting == ["  Waiting for the other person to accept 123 456."])
    }

    @Test func aCodeThatGivesWayToAChoiceIsSaidToBeOff() {
        var narrator = narrator()
        _ = narrator.lines(for: asking(), device: nil)
        let lines = narrator.lines(for: Status(phase: .choosing, choice: Choice(number: "1000")), device: nil)
        #expect(lines.first == "  The code 123 456 no longer holds." && lines.joined().contains("1000"))
    }

    @Test func aGroupIsAskedByItsSizeAndAYesIsAcknowledged() {
        var narrator = narrator(columns: 80)
        let prompt = Prompt(peer: "a", code: "123456", needsAnswer: true, devices: 3)
        #expect(narrator.lines(for: Status(phase: .seeking, prompts: [prompt]), device: nil)[0].contains("3 devices?"))
        #expect(narrator.lines(for: Status(phase: .seeking), device: nil) == ["  Waiting for the others to say yes."])
    }

    @Test func everyDigitLooksDifferent() {
        #expect(Set((0...9).compactMap { LargeDigits.lines(for: String($0), within: 80) }).count == 10)
    }

    @Test func aCrowdDoesNotScrollTheQuestionAway() {
        var narrator = narrator()
        #expect(narrator.lines(for: .state(.shaking, peer: "b"), with: asking(), device: nil).isEmpty)
    }

    @Test func aStatusIsToldOnceForEachShake() {
        var narrator = narrator()
        let status = Status(phase: .noMatch)
        #expect(narrator.lines(for: status, device: nil).count == 1)
        #expect(narrator.lines(for: status, device: nil) == [])
        _ = narrator.lines(for: .shakeBegan, with: status, device: nil)
        #expect(narrator.lines(for: status, device: nil).count == 1)
    }

    @Test func progressTakesFourLines() {
        var narrator = narrator()
        let lines = (0..<20).flatMap {
            narrator.lines(for: Status(phase: .matched, progress: Double($0) / 20), device: nil)
        }
        #expect(lines.count == 4 && lines.last?.contains("75%") == true)
    }

    @Test func aPeerGoesByItsNameOnceItHasGivenOne() {
        var narrator = narrator()
        var status = Status()
        let sent = DeviceEvent.state(.sent, peer: "0123456789abcdef")
        #expect(narrator.lines(for: sent, with: status, device: nil) == ["> Device 012345 has your card."])
        status.names["0123456789abcdef"] = "Ben"
        #expect(narrator.lines(for: sent, with: status, device: nil) == ["> Ben has your card."])
    }

    @Test func aRecordHasTheReleasedKeys() throws {
        let contact = Contact(profile: Profile())
        let record = EventRecord(
            TimedEvent(event: .received(contact, peer: "ab", isNew: true), time: 5), with: Status(), device: nil)
        let json = String(decoding: try JSONEncoder.profiles.encode(record), as: UTF8.self)
        #expect(json == #"{"event":"received","id":\#(contact.id),"new":true,"peer":"ab","time":5,"userName":null}"#)
    }
}
