import ShakeMotion
import ShakeProtocol

/// A room full of people who now and then try to exchange profiles, and of devices that now and then shake by accident.
package final class Room {
    package struct Tally {
        /// Attempts that had a partner, and how many of them had met that partner after one, two and three shakes.
        package var couples = 0
        package var right = [0, 0, 0]
        package var exchanges = 0
        package var wrong = 0

        package func rightShare(within shakes: Int) -> Double { Double(right[shakes - 1]) / Double(max(1, couples)) }
        package var wrongShare: Double { Double(wrong) / Double(max(1, exchanges)) }
    }

    /// One or two people, from their first shake until they succeed or give up.
    private final class Party {
        let devices: [Device]
        var shakes = 0
        /// Until then they are starting a shake, and ignore a cue.
        var startingUntil = 0.0
        var leavesAt = 0.0
        var hasMet = false

        init(_ devices: [Device]) {
            self.devices = devices
        }
    }

    package let world: World
    package private(set) var tally = Tally()
    /// The latest party of each device, by key.
    private var parties: [String: Party] = [:]
    /// First shakes and false ones, for the simple rule. Partners share a number.
    private var firstShakes: [(start: Double, device: String, party: Int)] = []
    private let recordings: [[[MotionSample]]]
    private var recordingsUsed = 0

    /// With `recordings`, each the motion of two devices shaken as one, the room is in `together` mode.
    package init(seed: UInt64, devices: Int, recordings: [[[MotionSample]]] = [], hasRadio: Bool = false) {
        world = World(seed: seed, hasRadio: hasRadio)
        world.faults.loss = 0.05
        if !hasRadio { world.faults.delay = 0.002...0.02 }
        self.recordings = recordings
        for _ in 0..<devices {
            world.add(recordings.isEmpty ? .pair : .together).drift = world.chance.number(in: -0.0001...0.0001)
        }
        world.onReport = { [unowned self] in note($1, on: $0) }
    }

    package func run(attempts: Int, every gap: Double, falseShakesAnHour: Double) {
        var end = 0.0
        for number in 0..<attempts {
            end += world.chance.wait(mean: gap)
            world.at(end) { [self] in beginAttempt(number) }
        }
        let falseGap = 3600 / falseShakesAnHour / Double(world.devices.count)
        shakeFalsely(every: falseGap, until: end)
        world.finish(by: end + 300)
    }

    /// The same people under the rule that every shaker matches every shaker on a 3 s timer, with no datagram lost.
    package var simpleRule: Tally {
        var simple = Tally(couples: tally.couples)
        let shakes = firstShakes.sorted { $0.start < $1.start }
        for (index, one) in shakes.enumerated() {
            for other in shakes[(index + 1)...].prefix(while: { $0.start < one.start + 3 })
            where other.device != one.device {
                simple.exchanges += 1
                if one.party == other.party { simple.right = simple.right.map { $0 + 1 } } else { simple.wrong += 1 }
            }
        }
        return simple
    }

    private func shakeFalsely(every gap: Double, until end: Double) {
        let time = world.now + world.chance.wait(mean: gap)
        guard time < end else { return }
        world.at(time) { [self] in
            shake([world.chance.pick(world.devices)], asFirstOf: -1 - firstShakes.count)
            shakeFalsely(every: gap, until: end)
        }
    }

    private func beginAttempt(_ number: Int) {
        let free = world.devices.filter { !$0.isShaking && parties[$0.key].map { $0.leavesAt < world.now } ?? true }
        guard free.count >= 2 else { return }
        let first = world.chance.pick(free)
        let party = Party(
            world.chance.happens(0.1) ? [first] : [first, world.chance.pick(free.filter { $0 !== first })])
        for device in party.devices { parties[device.key] = party }
        tally.couples += party.devices.count - 1
        shakeOnce(party, number: number)
    }

    private func shakeOnce(_ party: Party, number: Int? = nil) {
        party.shakes += 1
        party.startingUntil = shake(party.devices, asFirstOf: number) + World.detection
        party.leavesAt = world.now + (world.radio == nil ? 15 : 25)
    }

    /// Returns the later start.
    @discardableResult
    private func shake(_ devices: [Device], asFirstOf party: Int?) -> Double {
        let chance = world.chance
        let reaction = 0.5
        // Taken in turn, so that two parties never make the very same motion at once.
        let motions = recordings.isEmpty ? nil : recordings[recordingsUsed % recordings.count]
        recordingsUsed += 1
        let lag = motions == nil ? abs(chance.normal(deviation: 0.4)) : 0
        let commonLength = chance.number(in: 2...3)
        for (index, device) in devices.enumerated() {
            let start = world.now + reaction + Double(index) * lag
            world.shake(
                device, at: start, for: motions == nil ? chance.number(in: 2...3) : commonLength,
                motion: motions?[index] ?? [], misjudged: motions == nil ? 0 : chance.number(in: 0...0.1))
            if let party { firstShakes.append((start, device.key, party)) }
        }
        return world.now + reaction + lag
    }

    private func note(_ report: Matcher.Report, on device: Device) {
        let party = parties[device.key].flatMap { $0.leavesAt >= world.now ? $0 : nil }
        switch report {
        case .shakeAgainNow:
            if let party, !party.hasMet, party.shakes < 3, world.now > party.startingUntil { shakeOnce(party) }
        case .exchangeFinished(let peer, _, _, _) where device.runID < peer:
            tally.exchanges += 1
            guard let party, party.devices.contains(where: { $0.runID == peer }) else {
                tally.wrong += 1
                return
            }
            for index in (party.shakes - 1)..<3 where !party.hasMet { tally.right[index] += 1 }
            party.hasMet = true
        default: break
        }
    }
}
