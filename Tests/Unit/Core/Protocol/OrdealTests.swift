import ShakeSimulator
import Testing

/// A quick share of the seeded runs. `ShakeSimulate replay SEED` shows one of them.
@Test(arguments: [UInt64(0), 60, 120, 180])
func nothingForbiddenHappensUnderFaults(firstSeed: UInt64) {
    var stored = 0
    for seed in firstSeed..<firstSeed + 60 {
        let world = Ordeal(seed: seed).world
        #expect(world.audit.failures == [], "seed \(seed)")
        stored += world.devices.reduce(0) { $0 + $1.disk.count }
    }
    #expect(stored > 60, "the runs must reach the exchange to test anything")
}

/// In these runs, a frame is held up until the shake that it is for has been forgotten.
@Test(arguments: [54968, 95961, 105_438, 113_919] as [UInt64]) func aVeryLateFrameIsNoMistake(seed: UInt64) {
    #expect(Ordeal(seed: seed).world.audit.failures == [])
}

@Test func aSeedReplaysExactly() {
    for seed in UInt64(0)..<20 {
        let runs = (0..<2).map { _ in Ordeal(seed: seed).world.devices.map { "\($0.reports)" } }
        #expect(runs[0] == runs[1], "seed \(seed)")
    }
}
