import Testing

@testable import ShakeMatchWeb

struct AccessTokensTests {
    let tokens = AccessTokens(isKiosk: false)

    @Test func eachTicketWorksOnce() {
        let first = tokens.issueTicket(at: 100)
        let second = tokens.issueTicket(at: 100)
        #expect(!tokens.redeemTicket("", at: 101) && !tokens.redeemTicket(String(first.dropLast()), at: 101))
        #expect([first, first, second, second].map { tokens.redeemTicket($0, at: 101) } == [true, false, true, false])
    }

    @Test func anUnusedTicketLapses() {
        #expect(!tokens.redeemTicket(tokens.issueTicket(at: 100), at: 161))
    }
}
