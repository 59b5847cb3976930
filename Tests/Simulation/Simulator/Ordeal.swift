import ShakeProtocol

/// One seeded run in which a few devices of every kind shake while everything goes wrong.
package struct Ordeal {
    package let world: World

    package init(seed: UInt64) {
        let world = World(seed: seed, hasBroker: seed % 5 == 0)
        self.world = world
        let chance = world.chance
        world.faults.loss = chance.pick([0, 0.05, 0.3, 0.7])
        world.faults.duplication = chance.pick([0, 0.3])
        world.faults.delay = 0.0005...chance.pick([0.002, 0.03, 0.03, 0.5])
        world.faults.cuts = chance.pick([0, 0.03, 0.2])
        world.faults.repeats = chance.pick([0, 0.1])

        let usual = chance.pick([MatchMode.pair, .pair, .together, .group])
        // From a local network down to a poor radio, in bytes a second.
        let speed = chance.pick([Double.infinity, .infinity, 50_000, 12_500, 4_000])
        for _ in 0..<chance.pick([2, 2, 2, 3, 4, 5]) {
            let mode = chance.happens(0.85) ? usual : chance.pick(MatchMode.allCases)
            let pictureBytes =
                chance.happens(0.02) ? Wire.attachmentBytes : chance.pick([0, 0, 0, 3000, 20_000, 45_000])
            let device = world.add(
                mode, confirm: chance.happens(0.1), gives: chance.happens(0.9), pictureBytes: pictureBytes)
            device.speed = speed
            device.acceptsLinks = chance.happens(0.85)
            device.drift = chance.number(in: -0.001...0.001)
            device.storeFailure = chance.happens(0.05) ? .diskFull : nil
        }
        var start = 1.0
        for _ in 0..<chance.pick([1, 2, 3]) {
            scheduleRound(at: start, asOne: chance.happens(usual == .together ? 0.9 : 0.2))
            start += chance.number(in: 2...12)
        }
        world.finish(by: start + 300 + 2 * Timing.longestTransfer)
    }

    private func scheduleRound(at start: Double, asOne: Bool) {
        let world = world
        let chance = world.chance
        let motions = asOne ? [chance.motion(), chance.motion(), chance.motion()] : []
        for (index, device) in world.devices.enumerated() {
            if chance.happens(0.9) {
                let seconds = chance.happens(0.02) ? 25 : chance.number(in: asOne ? 2...3.5 : 0.7...3.5)
                let lag = asOne ? 0 : abs(chance.normal(deviation: 0.7))
                world.shake(
                    device, at: start + lag, for: seconds, motion: asOne ? motions[index / 2] : [],
                    misjudged: chance.number(in: 0...0.1))
            }
            if device.settings.confirm {
                let event = Matcher.Event.answered(accept: chance.happens(0.8), peer: nil)
                world.at(start + chance.number(in: 1...8)) { world.give(event, to: device) }
            }
            // Most exchanges happen just after a detection or a decision, so that is where trouble is aimed.
            let trouble = start + chance.pick([0.6, 2, 2.9]) + abs(chance.normal(deviation: chance.pick([0.03, 0.7])))
            if chance.happens(0.08) { world.at(trouble) { world.crash(device) } }
            if chance.happens(0.1) { world.at(trouble) { world.cutOff(device, for: chance.number(in: 0.1...45)) } }
            if chance.happens(0.03) {
                world.at(trouble) { world.give(.blockedChanged([chance.pick(world.devices).key]), to: device) }
            }
        }
    }
}
