import ShakeSimulator
import Testing

/// A quick share of the seeded runs. `ShakeSimulate replay SEED` shows one of them.
@Test(arguments: [UInt64(0), 60, 120, 180])
func nothingForbiddenHappensUnderFaults(firstSeed: UInt64) {
    var stored = 0
    for seed in firstSeed..<firstSeed + 60 {
        let world = Ordeal(seed: seed).world
        #expect(world.audit.failures == [], "seed \(seed)")
        stored += world.cardsStored
    }
    #expect(stored > 60, "the runs must reach the exchange to test anything")
}

/// In this run, a standing yes falls due while the link is down, and a rival is heard before the link is back.
@Test func aStandingYesThatHasNotLeftIsCalledOffByARival() {
    #expect(Ordeal(seed: 679_747).world.audit.failures == [])
}

@Test func aSeedReplaysExactly() {
    for seed in UInt64(0)..<20 {
        let runs = (0..<2).map { _ in Ordeal(seed: seed).world.devices.map { "\($0.reports)" } }
        #expect(runs[0] == runs[1], "seed \(seed)")
    }
}

@Test func theAuditCatchesACardThatGoesToAnImpostor() {
    let world = World(seed: 1)
    let (victim, partner, impostor) = (world.add(asks: true), world.add(asks: true), world.add())
    victim.comparesWith = partner
    for device in [victim, impostor] { world.shake(device, at: 1) }
    world.run(until: 5)
    world.answer(true, on: victim)
    #expect(world.audit.failures.first?.hasSuffix("though its owner compared the codes") == true)
}
