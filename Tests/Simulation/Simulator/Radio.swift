import ShakeProtocol

/// Bluetooth LE at its slowest: BlueZ's default interval, a weak channel, and controllers that do one thing at a time.
/// A device advertises and scans only while its matcher needs the radio.
package final class Radio {
    static let interval = 1.28
    /// Bytes a second in a channel, and seconds between the turns of a connection.
    static let speed = 8000.0
    static let connectionInterval = 0.03...0.05
    /// How long a connection outlasts its last channel. Meanwhile its ends don't advertise.
    static let hangUpTime = 4.0

    private static let hintLifetime = 0.6
    /// What BlueZ takes to change an advertisement.
    private static let changeTime = 0.05
    /// The share of its time that a device loses by starting its scan anew each second.
    private static let scanGaps = 0.08
    /// A device with no hint of its own hears another once in a scan of 10.24 s.
    private static let unhurriedHearing = interval / 10.24
    /// The share of its time in which the kernel listens for a device that it is to dial.
    private static let dialWindow = 0.5
    private static let courtesy = 3.0
    private static let dialLimit = 10.0
    /// Opening the channel, and TLS's two kilobytes, less what `Network` adds.
    private static let handshakeTime = 0.4

    /// The share of advertisements that each listener misses, and of connections that fail as they are made.
    package var loss = 0.3
    package var failedDials = 0.2
    /// Whether a controller advertises as soon as it is restarted, as it is for each new hint. If not, it keeps to its
    /// interval whatever the host does.
    package var advertisesOnRestart = false

    private unowned let world: World
    private unowned let network: Network
    /// All by run id.
    private var hints: [String: (hint: Hint, until: Double)] = [:]
    private var phases: [String: Double] = [:]
    private var dials: [String: Set<String>] = [:]
    /// Those whose dial is on the air, which stops their scan.
    private var deafUntil: [String: Double] = [:]
    /// What happens at a device's next restart.
    private var waiting: [String: [() -> Void]] = [:]

    init(_ world: World, _ network: Network) {
        self.world = world
        self.network = network
    }

    func announce(_ hint: Hint, from sender: Device) {
        let run = sender.runID
        world.after(Self.changeTime) { [self] in
            if hints[run] == nil { onNextAdvertisement(of: sender) { self.advertise(sender, as: run) } }
            hints[run] = (hint, world.now + Self.hintLifetime)
            for action in waiting.removeValue(forKey: sender.key) ?? [] { action() }
        }
    }

    func dial(_ peer: String, from dialer: Device) {
        let run = dialer.runID
        guard dials[run, default: []].insert(peer).inserted else { return }
        guard let other = world.running[peer], !network.areLinked(dialer, other) else {
            return finishDial(peer, from: dialer)
        }
        let wait = run < peer ? 0 : Self.courtesy
        let deadline = world.now + wait + Self.dialLimit
        world.after(wait) { self.awaitAdvertisement(of: other, by: dialer, until: deadline) }
    }

    private func onNextAdvertisement(of device: Device, _ action: @escaping () -> Void) {
        let phase = phases[device.key] ?? world.chance.number(in: 0...Self.interval)
        // Controllers add up to 10 ms to each interval, so no two stay in step.
        phases[device.key] = phase + world.chance.number(in: 0...0.01)
        let count = ((world.now + 0.05 - phase) / Self.interval).rounded(.up)
        guard advertisesOnRestart else { return world.at(phase + count * Self.interval, action) }
        var pending: (() -> Void)? = action
        waiting[device.key, default: []].append { pending.take()?() }
        world.after(Self.interval) { pending.take()?() }
    }

    private func isSilent(_ device: Device) -> Bool {
        !device.needsRadio || network.isLinked(device) || world.now < device.unlinkedAt + Self.hangUpTime
    }

    private func advertise(_ sender: Device, as run: String) {
        guard let (hint, until) = hints[run], world.now <= until else {
            hints[run] = nil
            return
        }
        onNextAdvertisement(of: sender) { self.advertise(sender, as: run) }
        guard !isSilent(sender) else { return }
        for listener in world.devices where listener !== sender && listener.needsRadio {
            guard deafUntil[listener.runID] ?? 0 < world.now else { continue }
            let isHurried = hints[listener.runID]?.until ?? 0 > world.now
            let hearing = (1 - loss) * (isHurried ? 1 - Self.scanGaps : Self.unhurriedHearing)
            if world.chance.happens(hearing) { world.deliver(hint, from: run, to: listener) }
        }
    }

    private func awaitAdvertisement(of other: Device, by dialer: Device, until deadline: Double, isSeen: Bool = false) {
        let run = dialer.runID
        if network.areLinked(dialer, other) {
            _ = dials[run]?.remove(other.runID)
            return
        }
        guard world.now < deadline else {
            dials[run]?.remove(other.runID)
            return world.give(.dialFailed(peer: other.runID), to: dialer)
        }
        deafUntil[run] = world.now + Self.interval
        onNextAdvertisement(of: other) { [self] in
            guard !isSilent(other), !world.chance.happens(loss) else {
                return awaitAdvertisement(of: other, by: dialer, until: deadline, isSeen: isSeen)
            }
            // The kernel dials only a device that it has just seen, which takes an advertisement of its own.
            guard isSeen || !advertisesOnRestart else {
                let isSeen = world.chance.happens(Self.dialWindow)
                return awaitAdvertisement(of: other, by: dialer, until: deadline, isSeen: isSeen)
            }
            guard !world.chance.happens(failedDials) else {
                return awaitAdvertisement(of: other, by: dialer, until: deadline)
            }
            deafUntil[run] = nil
            finishDial(other.runID, from: dialer)
        }
    }

    private func finishDial(_ peer: String, from dialer: Device) {
        world.after(Self.handshakeTime) { [self] in
            dials[dialer.runID]?.remove(peer)
            network.dial(peer, from: dialer)
        }
    }
}
