import ShakeProtocol
import ShakeSimulator
import Testing

@Suite struct QuietRoomTests {
    /// Every device is always in motion that only `high` takes for a shake, which is the worst case.
    @Test(arguments: [2, 3, 10]) func oneShakeSetsEachOtherDeviceOffOnceAtMost(count: Int) {
        let world = World(seed: 1)
        let devices = (0..<count).map { _ in world.add(asks: true) }
        world.shake(devices[0], at: 0, for: 1)
        var seen: [String: ClosedRange<Double>] = [:]
        var setOff = 0
        for tenth in 1...1200 {
            world.run(until: Double(tenth) / 10)
            for device in devices where device.expectedShake != seen[device.name] {
                seen[device.name] = device.expectedShake
                setOff += 1
                world.shake(device, at: world.now + world.chance.number(in: 0...1.5), for: 1)
            }
        }
        #expect(setOff == count - 1 && seen[devices[0].name] == nil)
    }

    @Test func thePartnersSecondTryIsExpectedButNotAThirdPersonsShake() {
        let world = World(seed: 1)
        let (listener, partner, other) = (world.add(asks: true), world.add(asks: true), world.add(asks: true))
        let isExpected = [(partner, 0.0), (partner, 8), (other, 16), (partner, 24), (other, 50)].map { device, start in
            let before = listener.expectedShake
            world.shake(device, at: start)
            world.run(until: start + 5)
            return listener.expectedShake != before
        }
        #expect(isExpected == [true, true, false, false, true])
    }
}
