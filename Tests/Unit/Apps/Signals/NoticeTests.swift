import ShakeMatch
import ShakeSignals
import Testing

struct NoticeTests {
    @Test func onlyQuestionsAndCardsAreWorthANotification() {
        for phase in [Status.Phase.paused, .ready, .seeking, .matched, .noMatch, .failed] {
            #expect(Notice.all(for: Status(phase: phase)).isEmpty)
        }
    }

    @Test func aChoiceShowsOurNumberAndAButtonForEachOther() throws {
        var status = Status(phase: .choosing)
        status.choice = Choice(number: "1000", candidates: ["2000", "3000"])
        let notice = try #require(Notice.all(for: status).first)
        #expect(notice.summary == "Your number is 1000" && notice.isQuestion)
        #expect(notice.buttons.map(\.action) == [.pick(number: "2000"), .pick(number: "3000")])
    }

    @Test(arguments: [(3, false), (4, true)]) func aChoiceSaysWhereTheButtonsAreThatGNOMELeavesOut(
        count: Int, says: Bool
    ) {
        var status = Status(phase: .choosing)
        status.choice = Choice(number: "1000", candidates: (1...count).map { "200\($0)" })
        #expect(Notice.all(for: status).map { $0.markup.contains("open Shakematch") } == [says])
    }

    @Test func aCodeHasButtonsOnlyWhileItNeedsOurAnswer() {
        let prompts = [
            Prompt(peer: "a", code: "123456", needsAnswer: true), Prompt(peer: "b", code: "654321", needsAnswer: false),
        ]
        let notices = Notice.all(for: Status(phase: .seeking, prompts: prompts))
        #expect(notices.map(\.summary) == ["Check code 123 456", "Check code 654 321"])
        #expect(notices.map { $0.buttons.map(\.label) } == [["Accept", "Decline"], []])
        #expect(notices[0].buttons.map(\.action) == [.accept(code: "123456"), .decline(code: "123456")])
    }

    @Test func aNameStaysOneShortLineOfTextAndOutOfTheMarkup() throws {
        let name = "<a href='x'>Ben</a>\n\u{202E}\0" + String(repeating: "n", count: 200)
        var status = Status(phase: .exchanged)
        status.arrival = Arrival(contact: Contact(profile: Profile(userName: name, userID: "ben")), isNew: true)
        let notice = try #require(Notice.all(for: status).first)
        #expect(notice.summary.hasPrefix("New contact: <a href='x'>Ben</a>"))
        #expect(notice.summary.count < 100)
        #expect(notice.summary.unicodeScalars.allSatisfy { !"\n\u{202E}\0".unicodeScalars.contains($0) })
        #expect(notice.markup == "The card is saved.")
        #expect(!notice.isQuestion)
    }

    @Test func anErrorIsNotReadAsMarkup() {
        #expect(Notice(couldNotOpen: "a<b>&c").markup == "a&lt;b&gt;&amp;c")
    }
}
