import ShakeProtocol
import ShakeSimulator
import Testing

@Suite struct Modes {
    let world = World(seed: 8)

    @Test(arguments: [MatchMode.together, .pair], [true, false])
    func togetherHoldsAgainstAnyPeer(peerMode: MatchMode, asOne: Bool) {
        let (a, b) = (world.add(.together), world.add(peerMode))
        if asOne {
            world.shakeAsOne(a, b, at: 1)
        } else {
            for device in [a, b] { world.shake(device, at: 1, motion: world.chance.motion()) }
        }
        world.settle()
        #expect(a.hasOnlyMet(b) == asOne && world.profilesStored == (asOne ? 2 : 0))
        #expect([a, b].allSatisfy { $0.reasons == (asOne ? [] : [.notTogether]) })
    }

    @Test func theSameMotionLaterIsNotTogetherAndIsNeverShown() {
        let d = world.add(2, .together)
        let motion = world.chance.motion()
        var types: Set<String> = []
        world.breaksLink = { _, frame in
            types.insert(frame.body.type)
            return false
        }
        world.shake(d[0], at: 1, motion: motion)
        world.shake(d[1], at: 1.2, motion: motion)
        world.settle()
        #expect(world.profilesStored == 0 && types.contains("commit") && !types.contains("reveal"))
    }

    @Test func threeInOneHandAreAmbiguous() {
        let motion = world.chance.motion()
        for device in world.add(3, .together) { world.shake(device, at: 1, motion: motion) }
        world.settle()
        #expect(world.devices.allSatisfy { $0.disk.isEmpty && $0.reasons == [.ambiguous] })
    }

    @Test(arguments: [true, false]) func aGroupExchangesOnceEachAndNeverWithAnotherMode(broker: Bool) {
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

    @Test(arguments: [0.3, 3]) func aPauseInAGroupShakeDoesNotExchangeTwice(pause: Double) {
        let d = world.add(2, .group)
        world.shake(d[0], at: 1, for: 10)
        world.shake(d[1], at: 1, for: 2)
        world.shake(d[1], at: 3 + pause)
        world.settle()
        #expect(d[0].hasOnlyMet(d[1]))
    }
}

@Suite struct Consent {
    let world = World(seed: 10)

    @Test(arguments: [true, false]) func nothingIsSentUntilBothSayYes(broker: Bool) {
        let world = World(seed: 11, hasBroker: broker)
        let (a, b) = (world.add(confirm: true), world.add(confirm: true))
        world.shake(a, at: 1)
        world.shake(b, at: 1.5)
        world.run(until: 5)
        #expect(a.codes == b.codes && a.codes.map(\.count) == [6])
        world.give(.answered(accept: true, peer: nil), to: a)
        world.run(until: 35)
        #expect(world.profilesStored == 0)
        world.give(.answered(accept: true, peer: a.runID), to: b)
        world.settle()
        #expect(a.hasOnlyMet(b))
    }

    @Test(arguments: [true, false, nil]) func oneCarefulUserDecidesForBoth(accept: Bool?) {
        let (a, b) = (world.add(confirm: true), world.add())
        for device in [a, b] { world.shake(device, at: 1) }
        world.run(until: 5)
        #expect(b.wasTold(.confirm(peer: a.runID, code: a.codes.first ?? "", needsAnswer: false)))
        if let accept { world.give(.answered(accept: accept, peer: nil), to: a) }
        world.settle()
        #expect(world.profilesStored == (accept == true ? 2 : 0))
        #expect([a, b].allSatisfy { $0.reasons == (accept.map { $0 ? [] : [.declined] } ?? [.unanswered]) })
    }

    @Test func aYesBeforeTheQuestionCountsForNothing() {
        let (a, b) = (world.add(confirm: true), world.add())
        world.give(.answered(accept: true, peer: nil), to: a)
        for device in [a, b] { world.shake(device, at: 1) }
        world.settle()
        #expect(world.profilesStored == 0)
    }

    @Test func aDeviceThatGivesNothingSaysSo() {
        let (a, b) = (world.add(gives: false), world.add())
        for device in [a, b] { world.shake(device, at: 1) }
        world.run(until: 2)
        #expect(a.senders == [b.key] && b.disk.isEmpty && !a.states.contains(.sent))
        #expect(b.wasTold(.exchangeFinished(peer: a.runID, gave: true, got: false, complete: true)))
    }

    @Test(arguments: [2, 5]) func aBlockedDeviceGetsNothing(devices: Int) {
        let d = world.add(devices).prefix(2)
        world.give(.blockedChanged([d[1].key]), to: d[0])
        for device in d { for start in [1.0, 11] { world.shake(device, at: start) } }
        world.settle()
        #expect(world.profilesStored == 0)
        #expect(d[0].reasons == [.nobody, .nobody] && d[1].reasons == [.declined, .declined])
    }

    @Test func aBlockedDeviceIsNoRival() {
        let d = world.add(3)
        for device in d[..<2] { world.give(.blockedChanged([d[2].key]), to: device) }
        for index in 0..<3 { world.shake(d[index], at: 1 + 0.4 * Double(index)) }
        world.settle()
        #expect(d[0].hasOnlyMet(d[1]))
    }
}
