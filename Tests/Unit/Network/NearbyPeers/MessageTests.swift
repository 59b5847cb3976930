import FoundationEssentials
import NearbyPeers
import PeerLinks
import ShakeSystem
import ShakeTestSupport
import Testing

@MainActor
struct MessageTests {
    private enum Move: String, Codable { case rock, paper }
    private enum Bare: Codable { case ping }

    @Test func bytesOfEverySizeArriveWholeAndInOrder() async throws {
        let (aiko, ben) = try await TestPeer.pair()
        let sent = ([0, 1, 262_143, 262_144, 262_145, 16 << 20] + Array(0..<200)).map(pattern)
        for data in sent { try await aiko.session.send(data) }
        try await until { ben.messages.count == sent.count }
        #expect(ben.messages.map(\.data).elementsEqual(sent))
        #expect(ben.messages.allSatisfy { $0.sender == aiko.peer && $0.delivery == .reliable })
    }

    @Test func anyCodableValueGoes() async throws {
        let (aiko, ben) = try await TestPeer.pair()
        try await aiko.session.send(Move.paper)
        try await aiko.session.send(Bare.ping)
        try await aiko.session.send(["scores": [1, 2]])
        try await until { ben.messages.count == 3 }
        #expect(try ben.messages[0].decode() == Move.paper && ben.messages[1].decode() == Bare.ping)
        #expect(try ben.messages[2].decode() == ["scores": [1, 2]])
        #expect(throws: NearbyError.self) { try ben.messages[0].decode(Int.self) }
        #expect(await failure { try await aiko.session.send(Double.nan) }?.isInvalidArgument == true)
    }

    @Test func toSomeOrAllAndNobodyIfOneCannotTakeIt() async throws {
        let (aiko, ben) = try await TestPeer.pair { $0.maximumMessageSize = 100 }
        let chen = try await TestPeer("Chen")
        try await aiko.invite(chen)
        #expect(await failure { try await aiko.session.send(pattern(101)) } == .messageTooLarge(limit: 100))
        try await aiko.session.send("some", to: [chen.peer, chen.peer])
        try await aiko.session.send("none", to: [])
        try await aiko.session.send("all")
        try await until { ben.texts == ["all"] && chen.texts == ["some", "all"] }
        #expect(chen.messages.count == 2)
    }

    @Test func aReaderThatFallsBehindSlowsTheSenderAndLosesNothing() async throws {
        let (aiko, ben) = try await TestPeer.pair()
        await ben.stopReading()
        let data = pattern(1 << 20)
        var count = 0
        let sending = Task {
            while count < 64 {
                try await aiko.session.send(data)
                count += 1
            }
        }
        try await until { count >= 8 }
        try await Task.sleep(for: .milliseconds(500))
        #expect(count < 64)
        ben.startReading()
        try await sending.value
        try await until { ben.messages.count == 64 }
    }

    @Test(arguments: [true, false]) func unreliableMessagesComeAsDatagrams(inviterFirst: Bool) async throws {
        let (aiko, ben) = try await TestPeer.pair()
        for (from, to) in inviterFirst ? [(aiko, ben), (ben, aiko)] : [(ben, aiko), (aiko, ben)] {
            for data in [0, 1, 960, 961, 16384].map(pattern) {
                // On a very slow machine the first ones give up waiting for DTLS.
                for _ in 0..<100 where !to.messages.contains(where: { $0.data == data && $0.delivery == .unreliable }) {
                    try await from.session.send(data, delivery: .unreliable)
                    try await until { to.messages.last?.data == data }
                }
                #expect(to.messages.last?.delivery == .unreliable)
            }
        }
        let error = await failure { try await aiko.session.send(pattern(16385), delivery: .unreliable) }
        #expect(error == .messageTooLarge(limit: 16384))
    }

    @Test func fragmentsSurviveReorderingAndLoss() {
        var (sender, receiver) = (Fragments(), Fragments())
        let message = Array(pattern(5000))
        for _ in 0..<10 { #expect(sender.split(message).dropFirst().allSatisfy { receiver.add($0) == nil }) }
        #expect(sender.split(message).reversed().compactMap { receiver.add($0) } == [message])
        for bad: [UInt8] in [[], [0, 0, 0], [0, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 255]] {
            #expect(receiver.add(bad) == nil)
        }
    }

    private func shakeHands(expecting fingerprint: String? = nil) throws -> (DTLSSession, DTLSSession) {
        let (clientKey, serverKey) = (try DeviceKey(), try DeviceKey())
        let client = try DTLSSession(
            key: clientKey, peerFingerprint: fingerprint ?? serverKey.fingerprint, isClient: true)
        let server = try DTLSSession(key: serverKey, peerFingerprint: clientKey.fingerprint, isClient: false)
        var flight: [UInt8] = []
        for side in [client, server, client, server, client] { flight = try side.shakeHands(receiving: flight) }
        return (client, server)
    }

    @Test func datagramsAreSecretAndDamagedOrRepeatedOnesChangeNothing() throws {
        let (client, server) = try shakeHands()
        let secret = Array("meet me at the old oak".utf8)
        let record = try #require(client.seal(secret))
        #expect(record.count == secret.count + DTLSSession.overhead && !record.contains(secret))
        for index in record.indices {
            var (flipped, short) = (record, Array(record[..<index]))
            flipped[index] ^= 1
            if index >= 13 { short[12] = UInt8(index - 13) }
            #expect(server.open(flipped) == nil && server.open(short) == nil)
        }
        #expect(server.open(record) == secret)
        #expect(server.open(record) == nil)
        #expect(server.seal(secret).flatMap(client.open) == secret)
    }

    @Test func dtlsRefusesAnotherKeyThanTheLinkHas() throws {
        #expect(throws: NetworkError.self) { try shakeHands(expecting: DeviceKey().fingerprint) }
    }
}
