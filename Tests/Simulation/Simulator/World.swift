import PeerLinks
import ShakeMotion
import ShakeProtocol

/// Devices on a faulty network under virtual time. It plays the part of the device for each matcher.
package final class World {
    /// How long after its start a shake is detected.
    package static let detection = 0.6

    package let chance: Chance
    package let audit: Audit
    package var faults = Faults()
    package private(set) var now = 0.0
    package private(set) var devices: [Device] = []
    /// Called with every report. While it is set, devices keep no reports of their own.
    var onReport: ((Device, Matcher.Report) -> Void)?
    /// Asked about each frame: should the link break instead of carrying it?
    package var breaksLink: ((Device, Frame) -> Bool)?

    /// If there is one, it stands in every link.
    package var middle: Forger?

    /// If there is one, it is the only way to meet.
    package private(set) var radio: Radio?
    private(set) var running: [String: Device] = [:]
    private let hasBroker: Bool
    private var eventsGiven = 0
    private var agenda = Agenda<() -> Void>()
    private lazy var network = Network(self)

    package init(seed: UInt64, hasBroker: Bool = false, hasRadio: Bool = false) {
        chance = Chance(seed: seed)
        audit = Audit(Commitments(chance.cryptography))
        self.hasBroker = hasBroker
        if hasRadio {
            radio = Radio(self, network)
            faults.delay = Radio.connectionInterval
        }
    }

    package var linksMade: Int { network.linksMade }
    private var pace: Pace { radio != nil ? .radio : hasBroker ? .broker : .localNetwork }

    @discardableResult
    package func add(_ mode: MatchMode = .pair, asks: Bool = false, gives: Bool = true, pictureBytes: Int = 0) -> Device
    {
        let device = Device(
            number: devices.count, mode: mode, asks: asks, gives: gives, pictureBytes: pictureBytes, chance: chance)
        if radio != nil { device.speed = Radio.speed }
        devices.append(device)
        running[device.runID] = device
        // Past a crowd's size, one more device changes nothing for the others.
        for device in devices.count > 14 ? [device] : devices { survey(for: device) }
        return device
    }

    package func at(_ time: Double, _ action: @escaping () -> Void) {
        agenda.add(action, at: max(now, time))
    }

    func after(_ seconds: Double, _ action: @escaping () -> Void) {
        at(now + seconds, action)
    }

    package func run(until limit: Double) {
        while let (time, action) = agenda.next(until: limit) {
            now = time
            action()
        }
        now = limit
    }

    /// Runs until nothing is left to happen, and checks that nothing is left over.
    package func finish(by limit: Double) {
        run(until: limit)
        for device in devices where device.isBusy || device.matcher.wantsLinks {
            audit.fail("\(device.runID) is stuck")
        }
        if network.openEnds > 0 { audit.fail("a link was left open") }
        // A slow sender may still have frames queued for links that have closed. They reach nobody.
        let eventsBefore = eventsGiven
        run(until: limit + 100_000)
        if eventsGiven > eventsBefore { audit.fail("a timer is still running") }
    }

    /// Shakes a device. `motion` counts from `start`, and the detector takes the start to be `misjudged` seconds later.
    /// Devices are in one hand if they have the same `hand`, or without that the same motion.
    package func shake(
        _ device: Device, at start: Double, for seconds: Double = 2.5, motion: [MotionSample] = [],
        misjudged: Double = 0, hand: Double? = nil
    ) {
        at(start + Self.detection) { [self] in
            guard !device.isShaking else { return }
            let run = device.runID
            device.isShaking = true
            device.hand = motion.isEmpty ? nil : hand ?? motion.last?.acceleration.x
            device.motion = motion.map {
                MotionSample(time: device.clock(at: start + $0.time), acceleration: $0.acceleration)
            }
            give(.shakeBegan(start: device.clock(at: start + misjudged), pressed: false), to: device)
            at(start + seconds) { [self] in
                guard device.runID == run else { return }
                device.isShaking = false
                give(.shakeEnded, to: device)
            }
        }
    }

    /// Takes a device off the network for a while. Its links hang, and its datagrams are lost.
    package func cutOff(_ device: Device, for seconds: Double) {
        device.cutOffUntil = now + seconds
    }

    /// Kills a device, which starts again at once as a new run.
    package func crash(_ device: Device) {
        let old = device.runID
        network.closeAll(of: device)
        running[old] = nil
        device.restart(chance: chance)
        running[device.runID] = device
        survey(for: device)
    }

    package func give(_ event: Matcher.Event, to device: Device) {
        eventsGiven += 1
        if case .accepted(let code, _) = event { audit.noteYes(to: code, on: device) }
        perform(device.matcher.handle(event, at: device.clock(at: now)), for: device)
    }

    func deliver(_ hint: Hint, from peer: String, to device: Device) {
        audit.noteHeard(hint, from: peer, by: device)
        give(.heard(hint, from: peer), to: device)
    }

    private func survey(for device: Device) {
        let isOnlyPeer = devices.count == 2 && radio == nil
        let size: Surroundings.Size = hasBroker || devices.count > 13 ? .crowd : isOnlyPeer ? .onePeer : .few
        give(
            .surroundingsChanged(Surroundings(size: size, hintDelay: pace.hintDelay, dialDelay: pace.dialDelay)),
            to: device)
    }

    /// Repeats a shake's hint at the way's pace, until the device says something else.
    private func broadcast(_ shake: Announcement, from device: Device, sendings: Int = 1) {
        send(shake.hint(at: device.clock(at: now)), from: device, to: nil)
        guard let gap = pace.gap(after: sendings) else { return }
        after(gap) { [self, serial = device.broadcasts] in
            if device.broadcasts == serial { broadcast(shake, from: device, sendings: sendings + 1) }
        }
    }

    private func send(_ hint: Hint, from device: Device, to peer: String?) {
        guard let read = Hint(bytes: hint.bytes) else { return audit.fail("\(device.runID) sent an unreadable hint") }
        guard let radio else { return network.announce(read, from: device, to: peer) }
        if peer == nil { radio.announce(read, from: device) }
    }

    private func perform(_ effects: [Matcher.Effect], for device: Device) {
        for effect in effects {
            let run = device.runID
            /// Answers the matcher later, unless it has crashed by then.
            func answer(in seconds: Double, _ event: @escaping () -> Matcher.Event?) {
                after(seconds) { [self] in
                    if device.runID == run, let event = event() { give(event, to: device) }
                }
            }
            switch effect {
            case .announce(let shake):
                device.broadcasts += 1
                guard let shake else { break }
                audit.noteAnnounced(shake.hint(at: device.clock(at: now)), by: device)
                broadcast(shake, from: device)
            case .tell(let hint, let peer): send(hint, from: device, to: peer)
            case .dial(let peer):
                if let radio { radio.dial(peer, from: device) } else { network.dial(peer, from: device) }
            case .send(let frame, let link): network.send(frame, on: link)
            case .close(let link): network.close(link)
            case .wake(let reading):
                device.timer += 1
                let timer = device.timer
                answer(in: device.trueTime(of: reading) - now + 1e-6) { device.timer == timer ? .woke : nil }
            case .readMotion(let from, let to):
                answer(in: 0) { .motion(device.motion.filter { $0.time >= from && $0.time <= to }) }
            case .store(let delivery):
                let check = audit.noteStoreRequest(delivery, from: devices.first { $0.key == delivery.key }, by: device)
                // Like the real inbox, this one takes its calls in order.
                device.storingUntil = max(now, device.storingUntil) + chance.number(in: 0.002...0.02)
                answer(in: device.storingUntil - now) {
                    if device.storeFailure == nil {
                        device.commit(delivery)
                        check()
                    }
                    return delivery.isWhole
                        ? .storeFinished(request: delivery.request, failure: device.storeFailure) : nil
                }
            case .report(let report):
                audit.noteReport(report, by: device)
                if let onReport { onReport(device, report) } else { device.reports.append((now, report)) }
            }
        }
    }
}
