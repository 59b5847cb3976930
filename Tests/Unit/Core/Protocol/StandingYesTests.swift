import ShakeProtocol
import ShakeSimulator
import Testing

/// Both devices run with `--no-confirm`.
@Suite struct OnePeer {
    let world = World(seed: 1)
    let a: Device, b: Device

    init() {
        (a, b) = (world.add(), world.add())
    }

    @Test func exchangesAtOnceAndStaysSent() throws {
        world.shake(a, at: 1)
        world.shake(b, at: 1.2)
        world.settle()
        #expect(a.hasOnlyMet(b))
        #expect(a.states == [.shaking, .matched, .sent])
        #expect(try #require(a.time(of: .state(peer: b.runID, .sent))) < 1.2 + World.detection + 0.08)
        #expect(a.reports.last?.report == .attemptOver(exchanges: 1))
    }

    @Test func aFriendMayJoinTwoSecondsLate() {
        world.shake(a, at: 1, for: 2.1)
        world.shake(b, at: 3)
        world.settle()
        #expect(a.hasOnlyMet(b))
    }

    @Test func shakesThatDoNotOverlapDoNotMatch() {
        world.shake(a, at: 1, for: 2)
        world.shake(b, at: 3.1)
        world.settle()
        #expect(world.cardsStored == 0)
        #expect(a.reasons == [.nobody] && b.reasons == [.nobody])
        #expect(a.states == [.shaking, .notShaking])
    }

    @Test(arguments: [0, 1]) func oneFirewallIsNoObstacle(closed: Int) {
        world.devices[closed].acceptsLinks = false
        for device in world.devices { world.shake(device, at: 1) }
        world.settle()
        #expect(a.hasOnlyMet(b))
    }

    @Test func twoFirewallsAreReported() {
        for device in world.devices {
            device.acceptsLinks = false
            world.shake(device, at: 1)
        }
        world.run(until: 12)
        #expect(a.reasons == [.unreachable] && b.reasons == [.unreachable])
    }

    @Test func aLoopingDemoMatchesEveryTime() {
        for loop in 0..<30 { for device in world.devices { world.shake(device, at: 10 * Double(loop), for: 3.5) } }
        world.settle()
        #expect(a.disk.count == 30 && b.disk.count == 30)
    }

    @Test func aFullDiskIsToldToBoth() {
        b.storeFailure = .diskFull
        for device in world.devices { world.shake(device, at: 1) }
        world.settle()
        #expect(
            a.wasTold(.failed(.peerCouldNotStore, peer: b.runID)) && a.wasTold(.peerDiskIsFull)
                && !a.states.contains(.sent))
        #expect(b.wasTold(.exchangeFinished(peer: a.runID, gave: true, got: false, complete: false)))
    }

    /// Each side sends nine frames, from `hello` to `receipt`.
    @Test(arguments: 1...18, [(0.0, nil), (29.5, nil), (0, 0), (0, 1), (25, 0), (25, 1)] as [(Double, Int?)])
    func aCutExchangeFinishesByItself(frame: Int, trouble: (outage: Double, firewalled: Int?)) {
        if let index = trouble.firewalled { world.devices[index].acceptsLinks = false }
        var frames = 0
        world.breaksLink = { [unowned world, b] _, _ in
            frames += 1
            if frames == frame { world.cutOff(b, for: trouble.outage) }
            return frames == frame
        }
        for device in world.devices { world.shake(device, at: 1) }
        world.settle()
        #expect(frames > frame && a.hasOnlyMet(b))
        #expect(a.states.last == .sent && b.states.last == .sent)
    }

    @Test func aLostReceiptIsUnconfirmed() {
        world.breaksLink = { [b] sender, frame in sender === b && frame.body == .receipt }
        for device in world.devices { world.shake(device, at: 1) }
        world.settle()
        #expect(b.senders == [a.key])
        #expect(a.wasTold(.failed(.unconfirmed, peer: b.runID)) && !a.states.contains(.sent))
    }

    @Test(arguments: UInt64(0)..<8) func lostRepeatedAndReorderedMessagesChangeNothing(batch: UInt64) {
        for seed in batch * 25..<batch * 25 + 25 {
            let world = World(seed: seed)
            (world.faults.loss, world.faults.duplication, world.faults.delay) = (0.3, 0.3, 0.001...0.2)
            (world.faults.cuts, world.faults.repeats) = (0.1, 0.2)
            let pair = world.add(2)
            for device in pair { world.shake(device, at: world.chance.number(in: 1...2), for: 3) }
            world.settle()
            #expect(pair[0].hasOnlyMet(pair[1]), "seed \(seed)")
            #expect(pair.allSatisfy { $0.states.suffix(2) == [.matched, .sent] }, "seed \(seed)")
        }
    }
}

@Suite struct FewPeers {
    let world = World(seed: 2)
    let d: [Device]

    init() {
        d = world.add(11)
    }

    @Test func decidesOnceRivalsWouldHaveBeenHeard() throws {
        world.shake(d[0], at: 1)
        world.shake(d[1], at: 1.5)
        world.settle()
        #expect(d[0].hasOnlyMet(d[1]) && world.cardsStored == 2)
        #expect((3.4..<3.5).contains(try #require(d[0].time(of: .state(peer: d[1].runID, .sent)))))
    }

    @Test func twoCouplesGetNothing() {
        for index in 0..<4 { world.shake(d[index], at: 1 + 0.2 * Double(index)) }
        world.settle()
        #expect(world.cardsStored == 0 && d[..<4].allSatisfy { $0.reasons == [.ambiguous] })
    }

    @Test func aDeviceThatGivesNothingSaysSo() {
        let (a, b) = (world.add(gives: false), d[0])
        for device in [a, b] { world.shake(device, at: 1) }
        world.run(until: 4)
        #expect(a.senders == [b.key] && b.disk.isEmpty && !a.states.contains(.sent))
        #expect(b.wasTold(.exchangeFinished(peer: a.runID, gave: true, got: false, complete: true)))
    }

    @Test func aBlockedDeviceIsNoRivalOnceItHasShownItsKey() {
        for device in d[..<2] {
            world.give(.blockedChanged([d[2].key]), to: device)
            for each in [device, d[2]] { world.shake(each, at: world.now + 1) }
            world.run(until: world.now + 10)
        }
        for index in 0..<3 { world.shake(d[index], at: 21 + 0.4 * Double(index)) }
        world.settle()
        #expect(d[0].hasOnlyMet(d[1]) && d[2].disk.isEmpty)
    }

    @Test func aDeviceThatNeverStopsNeitherCollectsNorSpoils() {
        world.shake(d[2], at: 0, for: 100)
        world.shake(d[0], at: 30)
        world.shake(d[1], at: 30.3)
        world.shake(d[3], at: 60)
        world.settle()
        #expect(d[0].hasOnlyMet(d[1]) && world.cardsStored == 2)
        #expect(d[2].reasons == [.tooLong] && d[3].reasons == [.nobody])
    }

    @Test(arguments: [(gap: 3.0, seconds: 2.0), (gap: 19, seconds: 18)])
    func aDeviceThatShakesTooOftenNeitherCollectsNorSpoils(gap: Double, seconds: Double) {
        for start in stride(from: 0, to: 90, by: gap) { world.shake(d[2], at: start, for: seconds) }
        world.shake(d[0], at: 60)
        world.shake(d[1], at: 60.3)
        world.settle()
        #expect(d[0].hasOnlyMet(d[1]) && d[2].reasons.contains(.tooOften))
    }
}
