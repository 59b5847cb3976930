import ShakeProtocol
import ShakeSimulator
import Testing

@Suite struct Together {
    let world = World(seed: 8)

    @Test(arguments: [MatchMode.together, .pair], [true, false])
    func itHoldsAgainstAnyPeer(peerMode: MatchMode, asOne: Bool) {
        let (a, b) = (world.add(.together), world.add(peerMode))
        if asOne {
            world.shakeAsOne(a, b, at: 1)
        } else {
            for device in [a, b] { world.shake(device, at: 1, motion: world.chance.motion()) }
        }
        world.settle()
        #expect(a.hasOnlyMet(b) == asOne && world.cardsStored == (asOne ? 2 : 0))
        #expect([a, b].allSatisfy { $0.reasons == (asOne ? [] : [.notTogether]) && $0.codes == [] })
    }

    @Test(arguments: [true, false]) func aPhoneKeepsItsMotionFromABadgeUntilItsYes(accept: Bool) {
        let (badge, phone, stranger) = (world.add(.together), world.add(asks: true), world.add(asks: true))
        let sent = world.eavesdrop()
        world.shakeAsOne(badge, phone, at: 1)
        world.shake(stranger, at: 1.1, motion: world.chance.motion())
        world.run(until: 20)
        #expect(phone.prompts.map(\.peer) == [badge.runID] && phone.prompts.map(\.movedTogether) == [true])
        world.answer(accept, on: phone)
        world.settle()
        #expect(sent(phone).contains("reveal") == accept && !sent(stranger).contains("reveal"))
        #expect(badge.hasOnlyMet(phone) == accept && badge.reasons == (accept ? [] : [.declined]))
    }

    @Test func aBadgeSoonLearnsThatThePhoneHasGone() {
        let (badge, phone) = (world.add(.together), world.add(asks: true))
        world.shakeAsOne(badge, phone, at: 1)
        world.run(until: 6)
        world.crash(phone)
        world.run(until: 7)
        #expect(badge.reasons == [.left])
    }

    @Test func withConfirmItAsksAsWell() {
        let (a, b) = (world.add(.together, asks: true), world.add(.together))
        world.shakeAsOne(a, b, at: 1)
        world.run(until: 10)
        #expect(world.cardsStored == 0 && a.codes == b.codes)
        world.answer(true, on: a)
        #expect(a.hasOnlyMet(b))
    }

    @Test func twoCouplesEachGetTheirOwnWithinThreeSeconds() {
        let d = world.add(4, .together)
        world.shakeAsOne(d[0], d[3], at: 1)
        world.shakeAsOne(d[1], d[2], at: 1)
        world.run(until: 4.05)
        #expect(d[0].hasOnlyMet(d[3]) && d[1].hasOnlyMet(d[2]))
    }

    @Test(arguments: [4, 14]) func itComparesEightMotionsAtMostAndThenSaysThatTheRoomIsTooBusy(couples: Int) {
        let d = world.add(2 * couples, .together)
        for index in 0..<couples { world.shakeAsOne(d[2 * index], d[2 * index + 1], at: 1 + 0.01 * Double(index)) }
        world.settle()
        #expect(world.cardsStored == (couples == 4 ? 8 : 0))
        #expect(d.allSatisfy { $0.reasons == (couples == 4 ? [] : [.tooBusy]) })
    }

    @Test func theSameMotionLaterIsNotTogetherAndIsNeverShown() {
        let d = world.add(2, .together)
        let motion = world.chance.motion()
        let sent = world.eavesdrop()
        world.shake(d[0], at: 1, motion: motion)
        world.shake(d[1], at: 1.2, motion: motion)
        world.settle()
        #expect(world.cardsStored == 0 && d.allSatisfy { sent($0).contains("commit") && !sent($0).contains("reveal") })
    }

    @Test func threeInOneHandAreAmbiguous() {
        let motion = world.chance.motion()
        for device in world.add(3, .together) { world.shake(device, at: 1, motion: motion) }
        world.settle()
        #expect(world.devices.allSatisfy { $0.disk.isEmpty && $0.reasons == [.ambiguous] })
    }
}

@Suite struct Group {
    let world = World(seed: 9)

    @Test(arguments: [true, false]) func eachPairExchangesOnceAndNeverWithAnotherMode(broker: Bool) {
        let world = World(seed: 9, hasBroker: broker)
        let group = world.add(12, .group)
        for (index, device) in group.enumerated() { world.shake(device, at: 1 + Double(index) * 2 / 11) }
        for mode in [MatchMode.pair, .together] { world.shake(world.add(mode), at: 2) }
        world.settle()
        for device in group {
            #expect(device.senders.sorted() == group.map(\.key).filter { $0 != device.key }.sorted())
        }
        #expect(world.devices.suffix(2).allSatisfy { $0.disk.isEmpty })
    }

    @Test func itAsksOnceAndTheYesCoversOnlyThoseCounted() {
        let group = world.add(4, .group, asks: true)
        let latecomer = world.add(.group)
        for device in group { world.shake(device, at: 1) }
        world.shake(latecomer, at: 4.6, misjudged: -3)
        world.run(until: 8)
        #expect(group.allSatisfy { $0.prompts.map(\.devices) == [3] && $0.codes == group[0].codes })
        #expect(world.cardsStored == 0)
        world.answer(false, on: group[3])
        #expect(group[0].prompts.map(\.devices) == [2])
        world.answer(true, on: group[0], group[1], group[2])
        world.settle()
        #expect(world.devices.map(\.disk.count) == [2, 2, 2, 0, 0] && group.allSatisfy { $0.codes.count == 1 })
        #expect(!group[0].reports.contains { if case .failed = $0.report { true } else { false } })
    }

    @Test(arguments: [0.3, 3]) func aPauseInAShakeDoesNotExchangeTwice(pause: Double) {
        let d = world.add(2, .group)
        world.shake(d[0], at: 1, for: 10)
        world.shake(d[1], at: 1, for: 2)
        world.shake(d[1], at: 3 + pause)
        world.settle()
        #expect(d[0].hasOnlyMet(d[1]))
    }
}
