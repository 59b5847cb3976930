import FoundationEssentials
import NearbyPeers
import ShakeTestSupport
import Testing

@MainActor
struct SessionTests {
    private func peers(_ count: Int) async throws -> [TestPeer] {
        var peers: [TestPeer] = []
        for number in 0..<count { peers.append(try await TestPeer("Peer \(number)")) }
        return peers
    }

    @Test func twoSessionsMergeThroughOneInvitation() async throws {
        let all = try await peers(5)
        for (from, to) in [(0, 1), (2, 3), (3, 4), (1, 2)] { try await all[from].invite(all[to]) }
        try await until { all.allSatisfy { $0.connected.count == 4 } }
        #expect(all.map(\.invitations.count) == [0, 1, 1, 1, 1])
        for one in all { try await one.session.send(one.peer.displayName) }
        try await until { all.allSatisfy { Set($0.texts) == Set($0.connected.map(\.displayName)) } }
    }

    @Test func introductionsCanBeSwitchedOff() async throws {
        let host = try await TestPeer("Host") { $0.introducesPeers = false }
        let guests = try await peers(2)
        for guest in guests { try await host.invite(guest) }
        try await host.session.send("after any introduction")
        try await until { guests.allSatisfy { !$0.messages.isEmpty } }
        #expect(guests.allSatisfy { Array($0.states.keys) == [host.peer] })
    }

    @Test func anIntroducedPeerIsVerifiedToo() async throws {
        let picky = try await TestPeer("Picky") { $0.verifyPeer = { $0.peer.displayName == "Peer 0" } }
        let others = try await peers(2)
        try await others[0].invite(picky)
        try await others[0].invite(others[1])
        try await until { picky.states[others[1].peer] == [.connecting, .notConnected] }
    }

    @Test func theSizeLimitHoldsBothWaysUntilSomebodyLeaves() async throws {
        let (aiko, ben) = try await TestPeer.pair { $0.maximumPeers = 2 }
        let third = try await TestPeer("Third")
        #expect(await failure { try await third.invite(ben) } == .sessionFull)
        #expect(await failure { try await ben.invite(third) } == .sessionFull)
        await ben.session.disconnect(aiko.peer)
        try await third.invite(ben)
    }

    @Test func disconnectingDeliversWhatWasSentAndAllowsANewInvitation() async throws {
        let (aiko, ben) = try await TestPeer.pair()
        let data = pattern(3 << 20)
        try await aiko.session.send(data)
        await aiko.session.disconnect()
        try await until { ben.states[aiko.peer] == [.connecting, .connected, .notConnected] }
        #expect(ben.messages.map(\.data) == [data])
        #expect(await failure { try await ben.session.send("x", to: [aiko.peer]) } == .notConnected(aiko.peer))
        try await aiko.invite(ben)
        #expect(ben.invitations.count == 2)
    }

    @Test func resumingRejoinsEveryoneWithNoInvitation() async throws {
        let all = try await peers(3)
        try await all[0].invite(all[1])
        try await until { all[1].connected.count == 1 }
        await all[1].session.suspend()
        try await until { all[0].connected.isEmpty }
        #expect(await failure { try await all[1].session.send("x") } == .inactive)
        try await all[0].invite(all[2])
        await all[1].session.resume()
        try await until { all.allSatisfy { $0.connected.count == 2 } }
        #expect(all.map(\.invitations.count) == [0, 1, 1])
    }

    @Test func twoSuspendedPeersFindEachOtherAgain() async throws {
        let (aiko, ben) = try await TestPeer.pair()
        await aiko.session.suspend()
        await ben.session.suspend()
        try await until { aiko.connected.isEmpty && ben.connected.isEmpty }
        await aiko.session.resume()
        await ben.session.resume()
        try await until { aiko.connected == [ben.peer] && ben.connected == [aiko.peer] }
    }

    @Test func closingOrReleasingEndsTheSession() async throws {
        let (aiko, ben) = try await TestPeer.pair()
        await aiko.stopReading()
        await aiko.session.close()
        #expect(await aiko.session.events.reduce(0) { @Sendable count, _ in count + 1 } == 1)
        #expect(await failure { try await aiko.invite(ben) } == .inactive)
        var passerBy: TestPeer? = try await TestPeer("Passer-by")
        try await passerBy?.invite(ben)
        passerBy = nil
        try await until { ben.states.count == 2 && ben.states.values.allSatisfy { $0.last == .notConnected } }
    }
}
