import ShakeProtocol

/// Two people who have shaken for each other, or one whose partner didn't, from then until their screens come to rest.
///
/// They look at their screens now and then, take their time to act on what they saw, and sometimes pick wrongly.
package final class People {
    package enum Habit: Sendable {
        /// They say yes to a code that both screens show, and no to any other.
        case compare
        /// Each says yes to the first code on their own screen.
        case dontLook
    }

    /// The share of picks that go to a wrong number.
    private static let slips = 0.03
    /// The share of couples in which both pick at once.
    private static let bothPick = 0.2
    private static let glance = 0.5...1.5
    private static let tap = 0.3...1.5
    private static let typing = 2.0...5.0
    /// After this long they put their devices away.
    private static let patience = 90.0

    private unowned let world: World
    private let devices: [Device]
    private let habit: Habit
    private let start: Double
    private var chance: Chance { world.chance }

    /// They first look once both hands have stopped.
    @discardableResult
    package init(holding devices: [Device], who habit: Habit, from time: Double, in world: World) {
        self.world = world
        self.devices = devices
        self.habit = habit
        start = time
        world.at(time + chance.number(in: Self.glance)) { self.look() }
    }

    private func look() {
        guard devices.contains(where: \.isBusy), world.now < start + Self.patience else { return }
        let hasCode = devices.contains { !$0.prompts.isEmpty }
        let busyFor = (hasCode ? devices.map(answerCodes) : pick()).max() ?? 0
        world.after(busyFor + chance.number(in: Self.glance)) { self.look() }
    }

    /// Returns how long that takes.
    private func answerCodes(on device: Device) -> Double {
        let prompts = device.prompts
        guard let prompt = prompts.first(where: { isRight($0, on: device) }) ?? prompts.first else { return 0 }
        let seconds = chance.number(in: Self.tap)
        // They are still looking while they reach for the button.
        world.after(seconds) { [self] in
            let isRight = isRight(prompt, on: device)
            world.give(isRight ? .accepted(code: prompt.code, giving: nil) : .declined(code: prompt.code), to: device)
        }
        return seconds
    }

    /// A count, or a proof by motion, leaves nothing to compare.
    private func isRight(_ prompt: Prompt, on device: Device) -> Bool {
        habit == .dontLook || prompt.devices != nil || prompt.movedTogether
            || devices.contains { $0 !== device && $0.prompts.contains { $0.code == prompt.code } }
    }

    private func pick() -> [Double] {
        let choices = devices.compactMap(\.choice)
        guard choices.count == 2 else {
            // With no partner's number to pick, they give up, unless the other screen is still looking.
            let isHopeless = devices.allSatisfy { $0.choice != nil || !$0.isBusy }
            return isHopeless ? devices.map { act(.declined(code: nil), on: $0, taking: Self.tap) } : []
        }
        // They wait for a pick that is right, and mend one that is wrong.
        guard !(0..<2).contains(where: { choices[$0].picked == choices[1 - $0].number }) else { return [] }
        return (chance.happens(Self.bothPick) ? [0, 1] : [chance.pick([0, 1])]).map { index in
            let list = choices[index].candidates
            var number = choices[1 - index].number
            guard list.isEmpty || list.contains(number) else { return 0 }
            if chance.happens(Self.slips) { number = list.isEmpty ? mistyped(number) : chance.pick(list) }
            return act(.picked(number: number), on: devices[index], taking: list.isEmpty ? Self.typing : Self.tap)
        }
    }

    private func mistyped(_ number: String) -> String {
        var digits = Array(number)
        digits[chance.pick(Array(digits.indices))] = chance.pick(Array("0123456789"))
        return String(digits)
    }

    private func act(_ event: Matcher.Event, on device: Device, taking time: ClosedRange<Double>) -> Double {
        let seconds = chance.number(in: time)
        world.after(seconds) { [world] in world.give(event, to: device) }
        return seconds
    }
}
