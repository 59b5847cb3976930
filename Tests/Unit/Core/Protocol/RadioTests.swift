import ShakeProtocol
import ShakeSimulator
import ShakeTestSupport
import Testing

struct RadioTests {
    private func world(seed: UInt64, loss: Double = 0) -> World {
        let world = World(seed: seed, hasRadio: true)
        world.radio?.loss = loss
        world.radio?.failedDials = 0
        return world
    }

    @Test func theCompactHintIsAsWritten() {
        let shaking = Hint(ShakeClaim(id: "07", age: 0.75), isCompact: true)
        let ended = Hint(ShakeClaim(id: "ff", age: 3, duration: 2.56, pressed: true), isCompact: true)
        #expect(shaking.bytes(atMost: 5) == [0x07, 0x00, 0x4B, 0xFF, 0xFF])
        #expect(ended.bytes(atMost: 5) == [0xFF, 0x81, 0x2C, 0x01, 0x00])
        #expect([shaking, ended].allSatisfy { Hint(bytes: $0.bytes) == $0 })
        #expect(shaking.bytes(atMost: 1024) == nil && Hint(shaking.claim).bytes(atMost: 5) == nil)
        #expect(Hint(bytes: [0x07, 0x40, 0x4B, 0xFF, 0xFF]) == nil)
        #expect(Hint(bytes: [0, 0, 10, 1, 0])?.claim.duration == 0.1)
    }

    @Test func twoAloneUsuallyHaveTheNamesInFiveSeconds() {
        let couples = (0..<21).map { Couple(seed: $0, loss: 0.3, failedDials: 0, pictureBytes: 0) }
        #expect(couples.allSatisfy { $0.failures.isEmpty })
        #expect(couples.map { $0.names ?? .infinity }.sorted()[10] <= 5)
    }

    @Test func picturesCrossAtTheChannelsSpeed() throws {
        let couple = Couple(seed: 1, loss: 0, failedDials: 0, pictureBytes: 60_000)
        #expect(couple.failures == [])
        #expect(try #require(couple.cards) - (couple.names ?? 0) < 1.15 * 60_000 / 8000)
    }

    @Test(arguments: 0..<8 as Range<UInt64>)
    func aRivalThatStartsLateIsStillHeard(seed: UInt64) {
        let world = world(seed: seed)
        let devices = (0..<3).map { _ in world.add() }
        for (device, start) in zip(devices, [0, 0.1, 1.3]) { world.shake(device, at: start) }
        world.finish(by: 200)
        #expect(world.audit.failures == [])
        #expect(devices.allSatisfy { $0.disk.isEmpty && $0.reasons == [.ambiguous] })
    }

    @Test(arguments: 0..<8 as Range<UInt64>)
    func aBystanderGetsNothingAndALateShakeNoMatch(seed: UInt64) {
        let world = world(seed: seed)
        let devices = (0..<3).map { _ in world.add() }
        world.shake(devices[0], at: 0)
        world.shake(devices[1], at: 0.3)
        world.shake(devices[0], at: 40)
        world.shake(devices[2], at: 43)
        world.finish(by: 200)
        #expect(world.audit.failures == [])
        #expect(devices.map(\.senders) == [[devices[1].key], [devices[0].key], []])
        #expect(devices.map(\.reasons) == [[.nobody], [], [.nobody]])
    }

    @Test func aRadioCostsNoTimeWhileEveryoneIsOnTheNetworkToo() throws {
        let world = world(seed: 1)
        let devices = (0..<2).map { _ in world.add() }
        world.shake(devices[0], at: 0)
        world.at(30) { world.give(.peerIsSlow(devices[1].runID, false), to: devices[0]) }
        world.shake(devices[0], at: 40)
        world.finish(by: 200)
        let verdicts = devices[0].reports.filter { $0.report == .noMatch(.nobody, cueIn: nil) }.map(\.time)
        try #require(verdicts.count == 2)
        #expect(abs(verdicts[0] - (verdicts[1] - 40) - Radio.hintDelay) < 0.01)
    }

    @Test func aRoomOfTenFindsItsPartners() {
        let room = Room(seed: 7, devices: 10, hasRadio: true)
        room.run(attempts: 50, every: 60, falseShakesAnHour: 0.5)
        #expect(room.world.audit.failures == [])
        #expect(room.tally.rightShare(within: 3) >= 0.85 && room.tally.wrong <= 1)
    }
}
