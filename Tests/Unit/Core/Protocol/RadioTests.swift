import PeerLinks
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

    @Test func twoAloneHaveTheCodeInAFewSecondsAndFinish() {
        let couples = (0..<21).map { Couple(seed: $0, loss: 0.3, failedDials: 0, pictureBytes: 0) }
        #expect(couples.allSatisfy { $0.failures.isEmpty && $0.cards != nil })
        #expect(couples.map { $0.code ?? .infinity }.sorted()[10] <= 5)
    }

    @Test func restartingForEachHintBringsTheCodeWithinThreeSeconds() {
        let couples = (0..<21).map {
            Couple(seed: $0, loss: 0, failedDials: 0, pictureBytes: 0, advertisesOnRestart: true)
        }
        #expect(couples.allSatisfy { $0.failures.isEmpty && $0.cards != nil })
        #expect(couples.map { $0.code ?? .infinity }.sorted()[10] <= 3)
    }

    @Test(arguments: [1, 2]) func theRadioIsNeededOnlyFromAShakeToItsOutcome(shakers: Int) throws {
        let world = world(seed: 1)
        let devices = (0..<3).map { _ in world.add() }
        for device in devices.prefix(shakers) { world.shake(device, at: 5) }
        var needs: [(time: Double, devices: [Bool])] = []
        for time in stride(from: 0, to: 60, by: 0.1) {
            world.run(until: time)
            needs.append((time, devices.map(\.needsRadio)))
        }
        let onAir = needs.filter { $0.devices[0] }.map(\.time)
        let outcome = try #require(devices[0].reports.last { $0.report == .attemptOver(exchanges: shakers - 1) })
        #expect(abs(try #require(onAir.first) - 5 - World.detection) < 0.11)
        #expect(abs(try #require(onAir.last) - outcome.time) < 0.11)
        #expect(!needs.contains { $0.devices[2] })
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
        #expect(devices.map(\.disk.count) == [0, 0, 0])
        #expect(devices.map(\.reasons) == [[.ambiguous], [.ambiguous], [.ambiguous]])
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

    @Test func aRadioThatIsOffCostsNoTime() throws {
        let world = world(seed: 1)
        let devices = (0..<2).map { _ in world.add() }
        world.shake(devices[0], at: 0)
        world.at(30) { world.give(.surroundingsChanged(Surroundings(size: .onePeer)), to: devices[0]) }
        world.shake(devices[0], at: 40)
        world.finish(by: 200)
        let verdicts = devices[0].reports.filter { $0.report == .noMatch(.nobody) }.map(\.time)
        try #require(verdicts.count == 2)
        #expect(abs(verdicts[0] - (verdicts[1] - 40) - Pace.radio.hintDelay) < 0.01)
    }

    @Test func aRoomOfTenFindsItsPartners() {
        let room = Room(seed: 7, devices: 10, consent: .compare, hasRadio: true)
        room.runAtRandom(attempts: 50)
        #expect(room.world.audit.failures == [])
        #expect(room.tally.rightShare >= 0.9 && room.tally.wrong == 0)
    }
}
