import ShakeMotion
import ShakeProtocol

/// A room full of people who try to swap cards, and of devices that now and then shake by accident.
package final class Room {
    /// Who says the yes.
    package enum Consent: String, CaseIterable, Sendable {
        case compare, dontLook, noConfirm, together
    }

    package struct Tally {
        /// Attempts that had a partner, and how many of them met that partner. Each has one shake.
        package var couples = 0
        package var right = 0
        /// Exchanges with anyone but the partner.
        package var wrong = 0
        package var links = 0
        /// For each right couple, the seconds from its first hand's start until its cards were exchanged.
        package var seconds: [Double] = []

        package var rightShare: Double { Double(right) / Double(max(1, couples)) }
    }

    private struct Party {
        let devices: [Device]
        let start: Double
    }

    package let world: World
    package private(set) var tally = Tally()
    private let consent: Consent
    /// The latest party of each device, by name.
    private var parties: [String: Party] = [:]
    private let recordings: [[[MotionSample]]]
    private var recordingsUsed = 0

    /// `together` needs `recordings`, each the motion of two devices shaken as one.
    package init(
        seed: UInt64, devices: Int, consent: Consent, recordings: [[[MotionSample]]] = [], hasRadio: Bool = false
    ) {
        world = World(seed: seed, hasRadio: hasRadio)
        world.faults.loss = 0.05
        if !hasRadio { world.faults.delay = 0.002...0.02 }
        self.consent = consent
        self.recordings = consent == .together ? recordings : []
        for _ in 0..<devices {
            let device = world.add(
                consent == .together ? .together : .pair, asks: [.compare, .dontLook].contains(consent))
            device.drift = world.chance.number(in: -0.0001...0.0001)
        }
        world.onReport = { [unowned self] in note($1, on: $0) }
    }

    /// Each person tries about once in ten minutes, one attempt in ten has no partner, and each device shakes by accident
    /// four times an hour.
    package func runAtRandom(attempts: Int) {
        let count = Double(world.devices.count)
        var end = 0.0
        for _ in 0..<attempts {
            end += world.chance.wait(mean: 1200 / count)
            world.at(end) { [self] in beginAttempt() }
        }
        shakeByAccident(every: 900 / count, until: end)
        finish(by: end + 300)
    }

    /// Everyone has a partner, and all start within one second, as when a speaker says "now".
    package func runAllAtOnce(rounds: Int) {
        for round in 0..<rounds {
            let start = 200 * Double(round)
            world.at(start) { [self] in
                var free = world.devices
                while free.count >= 2 {
                    let couple = (0..<2).map { _ in free.remove(at: world.chance.pick(Array(free.indices))) }
                    let first = world.chance.number(in: 0...1)
                    begin(couple, at: [first, consent == .together ? first : world.chance.number(in: 0...1)])
                }
            }
        }
        finish(by: 200 * Double(rounds) + 300)
    }

    private func finish(by end: Double) {
        world.finish(by: end)
        tally.links = world.linksMade
    }

    private func shakeByAccident(every gap: Double, until end: Double) {
        let time = world.now + world.chance.wait(mean: gap)
        guard time < end else { return }
        world.at(time) { [self] in
            // A device whose owner is reading it isn't being swung about.
            let device = world.chance.pick(world.devices)
            if isFree(device) {
                parties[device.name] = nil
                shake([device], at: [0])
            }
            shakeByAccident(every: gap, until: end)
        }
    }

    private func isFree(_ device: Device) -> Bool {
        !device.isShaking && parties[device.name].map { world.now > $0.start + 5 && !device.isBusy } ?? true
    }

    private func beginAttempt() {
        let free = world.devices.filter(isFree)
        guard free.count >= 2 else { return }
        let first = world.chance.pick(free)
        let devices = world.chance.happens(0.1) ? [first] : [first, world.chance.pick(free.filter { $0 !== first })]
        begin(devices, at: [0, consent == .together ? 0 : abs(world.chance.normal(deviation: 0.4))])
    }

    private func begin(_ devices: [Device], at lags: [Double]) {
        for device in devices { parties[device.name] = Party(devices: devices, start: world.now + (lags.min() ?? 0)) }
        tally.couples += devices.count - 1
        let end = shake(devices, at: lags)
        guard consent == .compare || consent == .dontLook else { return }
        People(holding: devices, who: consent == .compare ? .compare : .dontLook, from: end, in: world)
    }

    /// Returns when the last hand stops.
    @discardableResult
    private func shake(_ devices: [Device], at lags: [Double]) -> Double {
        let chance = world.chance
        // Taken in turn, so that two parties don't make the very same motion at once.
        let motions = recordings.isEmpty ? nil : recordings[recordingsUsed % recordings.count]
        recordingsUsed += 1
        let commonLength = chance.number(in: 2...3)
        var end = world.now
        for (index, device) in devices.enumerated() {
            let start = world.now + lags[index]
            let length = motions == nil ? chance.number(in: 2...3) : commonLength
            world.shake(
                device, at: start, for: length, motion: motions?[index] ?? [],
                misjudged: motions == nil ? 0 : chance.number(in: 0...0.1),
                hand: Double(recordingsUsed % max(1, recordings.count)))
            end = max(end, start + length)
        }
        return end
    }

    private func note(_ report: Matcher.Report, on device: Device) {
        guard case .exchangeFinished(let peer, _, _, _) = report, device.runID < peer else { return }
        guard let party = parties[device.name], party.devices.contains(where: { $0.runID == peer }) else {
            tally.wrong += 1
            return
        }
        tally.right += 1
        tally.seconds.append(world.now - party.start)
    }
}
