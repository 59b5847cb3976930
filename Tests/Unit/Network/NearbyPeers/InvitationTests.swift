import FoundationEssentials
import NearbyPeers
import PeerLinks
import ShakeSystem
import ShakeTestSupport
import Testing

@MainActor
struct InvitationTests {
    private let aiko: TestPeer
    private let ben: TestPeer

    init() async throws {
        (aiko, ben) = (try await TestPeer("Aiko"), try await TestPeer("Ben"))
        ben.acceptsAtOnce = false
    }

    private func pendingInvitation(context: Data = Data()) async throws -> Task<Void, any Error> {
        let inviting = Task { try await aiko.invite(ben, context: context) }
        try await until { !ben.invitations.isEmpty }
        return inviting
    }

    @Test func acceptingLaterConnectsBothWithOneCheckCode() async throws {
        let context = pattern(16 << 10)
        let inviting = try await pendingInvitation(context: context)
        let invitation = ben.invitations[0]
        #expect(invitation.peer == aiko.peer && invitation.context == context)
        #expect(await aiko.session.state(of: ben.peer) == .connecting)
        #expect(await ben.session.state(of: aiko.peer) == .notConnected)
        try await invitation.accept()
        try await inviting.value
        try await until { aiko.states[ben.peer] == [.connecting, .connected] }
        try await until { ben.states[aiko.peer] == [.connecting, .connected] }
        #expect(invitation.checkCode.count == 6 && invitation.checkCode.allSatisfy(\.isNumber))
        #expect(await aiko.session.checkCode(for: ben.peer) == invitation.checkCode)
    }

    @Test(arguments: [true, false]) func decliningOrLettingGoTellsTheInviter(explicitly: Bool) async throws {
        let inviting = try await pendingInvitation()
        if explicitly { ben.invitations[0].decline() } else { ben.invitations = [] }
        #expect(await failure { try await inviting.value } == .declined)
        try await until { aiko.states[ben.peer] == [.connecting, .notConnected] }
        #expect(ben.states.isEmpty)
    }

    @Test func cancellingWithdrawsItAndALaterOneNeedsItsOwnAnswer() async throws {
        let inviting = try await pendingInvitation()
        inviting.cancel()
        #expect(await failure { try await inviting.value } == .cancelled)
        try await until { ben.endedInvitations == [aiko.peer] }
        let old = ben.invitations.removeFirst()
        let again = try await pendingInvitation()
        #expect(await failure { try await old.accept() } == .cancelledByPeer)
        try await ben.invitations[0].accept()
        try await again.value
    }

    @Test func itTimesOut() async throws {
        #expect(await failure { try await aiko.invite(ben, timeout: .milliseconds(300)) } == .timedOut)
        #expect(await aiko.session.state(of: ben.peer) == .notConnected)
    }

    @Test func whatCannotWorkFailsAtOnce() async throws {
        #expect(await failure { try await aiko.invite(ben, context: pattern(16385)) }?.isInvalidArgument == true)
        #expect(await failure { try await aiko.session.invite(aiko.peer) }?.isInvalidArgument == true)
        #expect(await failure { try await ben.session.invite(aiko.peer) } == .unreachable("it is not advertised now"))
    }

    @Test func invitingEachOtherUnderManySchedulesMakesOneConnection() async throws {
        var generator = SeededGenerator(seed: 11)
        for round in 0..<40 {
            let (left, right) = (try await TestPeer("Left"), try await TestPeer("Right"))
            (left.acceptsAtOnce, right.acceptsAtOnce) = (false, false)
            let delay = round < 5 ? 0 : Int.random(in: 0..<6000, using: &generator)
            let repeats = (0..<4).map { _ in Task { try await left.invite(right) } }
            if delay > 0 { try await Task.sleep(for: .microseconds(delay)) }
            try await right.invite(left)
            for task in repeats { try await task.value }
            try await left.session.send("once")
            try await right.session.send("once")
            try await until { left.texts == ["once"] && right.texts == ["once"] }
            #expect(left.states[right.peer] == [.connecting, .connected], "delay \(delay)")
            #expect(right.states[left.peer] == [.connecting, .connected], "delay \(delay)")
            #expect(await left.session.checkCode(for: right.peer) == right.session.checkCode(for: left.peer))
        }
    }

    @Test func bothCertificateCallbacksSeeTheOtherKeyAndTheSameCode() async throws {
        let seen = Locked<[PeerCertificate]>([])
        let record: @Sendable (PeerCertificate) async -> Bool = { certificate in
            seen.withLock { $0.append(certificate) }
            return true
        }
        let left = try await TestPeer("Left") { $0.verifyPeer = record }
        let right = try await TestPeer("Right") { $0.verifyPeer = record }
        try await left.invite(right)
        let certificates = seen.withLock { $0 }
        #expect(Set(certificates.map(\.peer)) == [left.peer, right.peer])
        #expect(Set(certificates.map(\.checkCode)).count == 1)
        #expect(certificates.allSatisfy { $0.der.first == 0x30 && $0.der.count > 200 })
    }

    @Test func eitherSideCanRefuseACertificate() async throws {
        let strict = try await TestPeer("Strict") { $0.verifyPeer = { _ in false } }
        #expect(await failure { try await aiko.invite(strict) } == .certificateRefused)
        #expect(await failure { try await strict.invite(aiko) } == .certificateRefused)
        #expect(strict.invitations.isEmpty)
        #expect(await strict.session.connectedPeers + aiko.session.connectedPeers == [])
    }

    @Test func aRelayBetweenNamesakesGivesDifferentCodes() async throws {
        let (posingAsBen, posingAsAiko) = (try await TestPeer("Ben"), try await TestPeer("Aiko"))
        ben.acceptsAtOnce = true
        var differences = 0
        // Twice, since codes agree by chance one time in a million.
        for _ in 0..<2 {
            try await aiko.invite(posingAsBen)
            try await posingAsAiko.invite(ben)
            let code = try #require(await aiko.session.checkCode(for: posingAsBen.peer))
            if code != ben.invitations.last?.checkCode { differences += 1 }
            await aiko.session.disconnect()
            await posingAsAiko.session.disconnect()
        }
        #expect(differences > 0)
    }
}
