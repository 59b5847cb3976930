import Testing

@testable import ShakeMatchWeb

@Test func aTicketLastsAMinuteAndIsNeverGivenAgain() {
    let ticket = Ticket()
    #expect(!ticket.admits("", at: 0))
    let first = ticket.issue(at: 100)
    #expect(ticket.issue(at: 101) == first)
    #expect(ticket.admits(first, at: 160))
    #expect(!ticket.admits(String(first.dropLast()), at: 160))
    #expect(!ticket.admits(first, at: 161))
    #expect(ticket.issue(at: 161) != first)
    #expect(!ticket.admits(first, at: 162))
}
