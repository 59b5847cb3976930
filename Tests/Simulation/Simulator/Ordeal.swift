import ShakeProtocol

/// One seeded run in which a few devices of every kind shake while everything goes wrong. One run in four has impostors,
/// and one in eight a device in between.
package struct Ordeal {
    package let world: World
    private let honest: [Device]
    private let impostors: [Device]

    package init(seed: UInt64) {
        let world = World(seed: seed, hasBroker: seed % 5 == 0)
        self.world = world
        let chance = world.chance
        world.faults.loss = chance.pick([0, 0.05, 0.3, 0.7])
        world.faults.duplication = chance.pick([0, 0.3])
        world.faults.delay = 0.0005...chance.pick([0.002, 0.03, 0.03, 0.5])
        world.faults.cuts = chance.pick([0, 0.02, 0.1])
        world.faults.repeats = chance.pick([0, 0.1])

        let usual = chance.pick([MatchMode.pair, .pair, .pair, .together, .group])
        honest = Self.addHonestDevices(to: world, usually: usual)
        impostors = (0..<(chance.happens(0.25) ? chance.pick([1, 1, 2, 5]) : 0)).map { _ in
            let device = world.add(chance.happens(0.8) ? usual : chance.pick(MatchMode.allCases), asks: true)
            device.forger = Forger(chance.pick(Forger.Method.allCases), linkKey: device.linkKey, chance: chance)
            return device
        }
        if chance.happens(0.125) { world.middle = Forger(chance.pick(Forger.Method.allCases), chance: chance) }
        world.audit.expectsForgeries = world.middle != nil || !impostors.isEmpty

        var start = 1.0
        for _ in 0..<chance.pick([1, 1, 1, 1, 1, 1, 2, 3]) {
            scheduleRound(at: start, asOne: chance.happens(usual == .together ? 0.9 : 0.2))
            start += chance.number(in: 2...20)
        }
        world.finish(by: start + 300 + 2 * Timing.longestTransfer)
    }

    /// Neighbours in the list are partners.
    private static func addHonestDevices(to world: World, usually usual: MatchMode) -> [Device] {
        let chance = world.chance
        // From a local network down to a poor radio, in bytes a second.
        let speed = chance.pick([Double.infinity, .infinity, 50_000, 12_500, 4_000])
        let asking = chance.pick([0.1, 0.5, 1, 1])
        let devices = (0..<chance.pick([2, 2, 2, 3, 4, 5])).map { _ in
            let mode = chance.happens(0.85) ? usual : chance.pick(MatchMode.allCases)
            let device = world.add(
                mode, asks: chance.happens(mode == .together ? 0.1 : asking), gives: chance.happens(0.9),
                pictureBytes: chance.happens(0.02) ? Payload.mostBytes : chance.pick([0, 0, 0, 3000, 20_000, 45_000]))
            device.speed = speed
            device.acceptsLinks = chance.happens(0.85)
            device.drift = chance.number(in: -0.001...0.001)
            device.storeFailure = chance.happens(0.05) ? .diskFull : nil
            return device
        }
        for first in stride(from: 0, to: devices.count - 1, by: 2) where chance.happens(0.75) {
            devices[first].comparesWith = devices[first + 1]
            devices[first + 1].comparesWith = devices[first]
        }
        return devices
    }

    private func scheduleRound(at start: Double, asOne: Bool) {
        let world = world
        let chance = world.chance
        let motions = asOne ? [chance.motion(), chance.motion(), chance.motion()] : []
        for (index, device) in honest.enumerated() {
            if chance.happens(0.9) {
                let seconds = chance.happens(0.02) ? 25 : chance.number(in: asOne ? 2...3.5 : 0.7...3.5)
                let lag = asOne ? 0 : abs(chance.normal(deviation: 0.7))
                world.shake(
                    device, at: start + lag, for: seconds, motion: asOne ? motions[index / 2] : [],
                    misjudged: chance.number(in: 0...0.1))
            }
            if device.comparesWith == nil { fumble(with: device, from: start) }
            // Most exchanges happen just after a detection, a decision or a yes, so that is where trouble is aimed.
            let trouble =
                start + chance.pick([0.6, 2, 2.9, 5]) + abs(chance.normal(deviation: chance.pick([0.03, 0.7])))
            if chance.happens(0.08) { world.at(trouble) { world.crash(device) } }
            if chance.happens(0.1) { world.at(trouble) { world.cutOff(device, for: chance.number(in: 0.1...45)) } }
            if chance.happens(0.02) { world.at(trouble) { world.give(.cancelled, to: device) } }
            if chance.happens(0.03) {
                world.at(trouble) { world.give(.blockedChanged([chance.pick(world.devices).key]), to: device) }
            }
        }
        for index in stride(from: 0, to: honest.count, by: 2) {
            guard let partner = honest[index].comparesWith else { continue }
            People(holding: [honest[index], partner], who: .compare, from: start + 2, in: world)
        }
        for impostor in impostors {
            // It claims the same start, guesses at the motion, and picks and accepts whatever it can.
            world.shake(impostor, at: start, for: 3.5, motion: chance.motion(), misjudged: 0.05)
            fumble(with: impostor, from: start)
        }
    }

    /// Says yes and no, to old codes too, and picks anyone, at random moments.
    private func fumble(with device: Device, from start: Double) {
        let world = world
        let chance = world.chance
        for _ in 0..<5 {
            world.at(start + chance.number(in: 0.6...9)) {
                let codes = device.prompts.map(\.code)
                let numbers = device.choice?.candidates ?? []
                guard !codes.isEmpty || !numbers.isEmpty else { return }
                let event: Matcher.Event =
                    codes.isEmpty || (!numbers.isEmpty && chance.happens(0.2))
                    ? .picked(number: chance.pick(numbers))
                    : chance.happens(0.85)
                        ? .accepted(code: chance.pick(codes), giving: nil) : .declined(code: chance.pick(codes))
                world.after(chance.number(in: 0...1)) { world.give(event, to: device) }
            }
        }
    }
}
