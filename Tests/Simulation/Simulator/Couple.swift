import ShakeProtocol

/// Two devices alone on the radio, which shake once with pictures to give. Their people compare the code.
package struct Couple {
    /// Seconds from the first shake's start until both show the code, until both have the other's name, and until both
    /// have all of the card. Nil if never.
    package private(set) var code: Double?
    package private(set) var names: Double?
    package private(set) var cards: Double?
    package let failures: [String]

    package init(seed: UInt64, loss: Double, failedDials: Double, pictureBytes: Int, advertisesOnRestart: Bool = false)
    {
        let world = World(seed: seed, hasRadio: true)
        world.radio?.loss = loss
        world.radio?.failedDials = failedDials
        world.radio?.advertisesOnRestart = advertisesOnRestart
        let devices = (0..<2).map { _ in world.add(asks: true, pictureBytes: pictureBytes) }
        let first = world.chance.pick(devices)
        for device in devices {
            let lag = device === first ? 0 : abs(world.chance.normal(deviation: 0.4))
            world.shake(device, at: lag, for: world.chance.number(in: 2...3))
        }
        People(holding: devices, who: .compare, from: 3, in: world)
        while cards == nil, world.now < 60 {
            world.run(until: world.now + 0.05)
            if code == nil, devices.allSatisfy({ !$0.prompts.isEmpty }) { code = world.now }
            if names == nil, devices.allSatisfy({ !$0.disk.isEmpty }) { names = world.now }
            if devices.allSatisfy({ $0.disk.first?.payload.attachment.count == pictureBytes }) { cards = world.now }
        }
        world.finish(by: 200)
        failures = world.audit.failures
    }
}
