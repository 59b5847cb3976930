import FoundationEssentials
import ShakeProtocol
import ShakeSimulator
import Testing

@Suite struct SlowLinks {
    let world = World(seed: 21)

    private func couple(kilobits: Double, secondGives: Bool = true) -> (Device, Device) {
        let a = world.add(pictureBytes: Payload.mostBytes)
        let b = world.add(gives: secondGives, pictureBytes: Payload.mostBytes)
        for device in [a, b] {
            device.speed = kilobits * 125
            world.shake(device, at: 1)
        }
        return (a, b)
    }

    @Test(arguments: [640.0, 400, 100, 20]) func theLargestCardsCrossOnOneLink(kilobits: Double) {
        let (a, b) = couple(kilobits: kilobits)
        var hellos = 0
        world.breaksLink = { _, frame in
            if frame.body.type == "hello" { hellos += 1 }
            return false
        }
        world.settle()
        #expect(a.hasOnlyMet(b) && b.hasOnlyMet(a) && hellos == 2)
        #expect(a.states.last == .sent && b.states.last == .sent)
        let fractions = a.reports.compactMap { if case .progress(_, let part) = $0.report { part } else { nil } }
        #expect(fractions.count >= 15 && fractions == fractions.sorted())
    }

    @Test func aReceiverThatGivesNothingKeepsTheSenderGoing() {
        let (a, b) = couple(kilobits: 40, secondGives: false)
        world.settle()
        #expect(b.disk.map(\.payload) == [a.payload] && a.states.last == .sent)
    }

    @Test func aFastLinkShowsNoProgress() {
        let (a, b) = couple(kilobits: .infinity)
        world.settle()
        #expect(a.hasOnlyMet(b) && !a.reports.contains { if case .progress = $0.report { true } else { false } })
    }

    @Test func aNewLinkTakesUpWhereTheLastBroke() {
        let (a, b) = couple(kilobits: 100)
        var parts = 0
        world.breaksLink = { sender, frame in
            guard sender === a, frame.body.type == "part" else { return false }
            parts += 1
            return parts % 10 == 0
        }
        world.settle()
        #expect(a.hasOnlyMet(b) && b.hasOnlyMet(a))
        #expect(parts < 2 * Payload.mostBytes / Wire.partBytes)
    }

    @Test func aLinkThatDiesInThePictureLeavesTheText() {
        let (a, b) = couple(kilobits: 100)
        world.at(8) { [world] in world.cutOff(b, for: 100) }
        world.settle()
        #expect(a.disk.map(\.payload) == [Payload(text: Data("Person 1".utf8))])
        #expect(a.wasTold(.failed(.incomplete, peer: b.runID)) && a.wasTold(.failed(.unconfirmed, peer: b.runID)))
    }

    /// A sender that is slow enough is cut off all the same, though it is never silent.
    @Test func aPeerThatDripsIsGivenUp() {
        let alice = Subject(.pair)
        alice.shakeAndGreet(peerMode: .pair)
        alice.agree()
        alice.say(.payload(.init(text: 1, attachment: 1000)))
        let failure = Matcher.Effect.report(.failed(.incomplete, peer: "mallory"))
        for drop in 0..<15 {
            #expect(!alice.effects.contains(failure))
            alice.say(.part(offset: drop, bytes: Data([1])))
            alice.wait(until: 21 * Double(drop + 1))
        }
        #expect(alice.effects.contains(failure))
    }

    @Test func moreThanWasAnnouncedIsAMistake() {
        let alice = Subject(.pair)
        alice.shakeAndGreet(peerMode: .pair)
        alice.agree()
        alice.say(.payload(.init(text: 1, attachment: 2)))
        alice.say(.part(offset: 0, bytes: Data([1, 2, 3, 4])))
        #expect(alice.mistakes == ["The peer sent more than it had announced."])
    }
}

@Suite struct SlowNetworks {
    let world = World(seed: 22)

    @Test(arguments: [0.1, 0.18, 0.25, 0.32, 0.45, 0.7]) func delayIsNeverBlamedOnTheHand(delay: Double) {
        world.faults.delay = delay...delay
        let d = world.add(2, .together)
        world.shakeAsOne(d[0], d[1], at: 1)
        world.settle()
        let blamesNetwork = d.allSatisfy { $0.reasons == [.slowNetwork] || $0.reasons == [.unreachable] }
        #expect(d[0].hasOnlyMet(d[1]) || blamesNetwork, "\(d.map(\.reasons))")
    }

    @Test func aPartnerWhoWasLateOnAFastNetworkIsStillNotTogether() {
        let d = world.add(2, .together)
        world.shake(d[0], at: 1, motion: world.chance.motion())
        world.shake(d[1], at: 1.7, motion: world.chance.motion())
        world.settle()
        #expect(d.allSatisfy { $0.reasons == [.notTogether] })
    }

    @Test func aLargeGroupOnSlowLinksFinishesLate() {
        world.faults.delay = 0.2...1.2
        let group = (0..<12).map { _ in world.add(.group, pictureBytes: 20_000) }
        for device in group {
            device.speed = 10_000
            world.shake(device, at: 1, for: 3)
        }
        world.settle()
        #expect(world.cardsStored == 12 * 11)
        #expect(group.allSatisfy { $0.disk.allSatisfy { $0.payload.attachment.count == 20_000 } })
    }

    @Test func aDeviceThatLosesTheWholeGroupSaysSoAsSoonAsForOnePeer() throws {
        world.faults.delay = 0.2...0.21
        let group = (0..<12).map { _ in world.add(.group, pictureBytes: 100_000) }
        for device in group { world.shake(device, at: 1, for: 2) }
        let allMatched = stride(from: 1, to: 20, by: 0.05).first { time in
            world.run(until: time)
            return group.dropFirst().allSatisfy { group[0].wasTold(.state(peer: $0.runID, .matched)) }
        }
        world.cutOff(group[0], for: 1000)
        world.run(until: try #require(allMatched) + Wait.progress.seconds() + 1)
        #expect(group.dropFirst().allSatisfy { group[0].wasTold(.failed(.unconfirmed, peer: $0.runID)) })
    }

    /// Each hears of the latecomer only after its own shake has ended, as a device does that has fallen behind.
    @Test func aBusyGroupTakesInWhoeverItHeardTooLate() {
        let group = (0..<5).map { _ in world.add(.group, pictureBytes: 60_000) }
        for device in group { device.speed = 20_000 }
        for device in group.dropLast() { world.shake(device, at: 1, for: 2) }
        world.shake(group[4], at: 2.3, for: 3)
        world.at(2.5) { [world] in world.faults.delay = 0.9...1 }
        world.settle()
        #expect(world.cardsStored == 5 * 4)
    }

    @Test func whoeverAGroupMissedIsNamed() {
        let group = world.add(4, .group)
        for device in group { world.shake(device, at: 1) }
        world.breaksLink = { sender, _ in sender === group[3] }
        world.settle()
        for device in group.prefix(3) {
            let failures = device.reports.map(\.report).filter { if case .failed = $0 { true } else { false } }
            #expect(device.disk.count == 2 && failures == [.failed(.missed, peer: group[3].runID)])
        }
    }
}
