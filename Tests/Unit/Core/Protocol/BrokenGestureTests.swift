import ShakeProtocol
import ShakeSimulator
import Testing

/// A hand that hesitates, or a sensor that stalls, makes two shakes of one gesture, often after it has matched.
@Suite struct BrokenGesture {
    let world = World(seed: 21)

    @Test(arguments: [1, 2, 3]) func theExchangeStaysOnShow(breaks: Int) {
        let (a, b) = (world.add(), world.add())
        world.shake(b, at: 1, for: 3)
        for part in 0...breaks { world.shake(a, at: 1 + 2 * Double(part), for: 1.2) }
        for tenth in 20...120 {
            world.run(until: Double(tenth) / 10)
            #expect(a.state == .exchanged(gave: true, got: true))
        }
        #expect(a.hasOnlyMet(b))
    }

    @Test func theCodeStaysOnShow() {
        let (a, b) = (world.add(asks: true), world.add())
        world.shake(b, at: 1, for: 3)
        for start in [1.0, 3] { world.shake(a, at: start, for: 1.2) }
        world.run(until: 10)
        #expect(a.prompts.map(\.peer) == [b.runID])
        world.answer(true, on: a)
        world.settle()
        #expect(a.hasOnlyMet(b))
    }

    @Test func whenBothBreakOffTheCodeIsStillTheFirst() {
        let (a, b) = (world.add(asks: true), world.add())
        for device in [a, b] { for start in [1.0, 3] { world.shake(device, at: start, for: 1.2) } }
        world.run(until: 10)
        #expect(a.codes.count == 1 && a.prompts.map(\.code) == a.codes && b.prompts.count == 1)
    }

    @Test func aLaterShakeWithSomeoneElseIsANewOne() {
        let (a, b, c) = (world.add(asks: true), world.add(), world.add())
        for device in [a, b] { world.shake(device, at: 1) }
        for device in [a, c] { world.shake(device, at: 5.5) }
        world.run(until: 10)
        #expect(a.codes.count == 2 && a.prompts.map(\.peer) == [c.runID])
        world.answer(true, on: a)
        world.settle()
        #expect(a.hasOnlyMet(c) && b.disk.isEmpty)
    }

    @Test func aLaterShakeAloneIsNoMatch() {
        let (a, b) = (world.add(), world.add())
        for device in [a, b] { world.shake(device, at: 1, for: 2) }
        world.shake(a, at: 5)
        world.run(until: 12)
        #expect(a.state == .noMatch(.nobody))
    }
}
