import Glibc
import ShakeEvdev
import ShakeMotion
import ShakeSystem

/// Reads an evdev sensor on the event loop: in batches while it streams, and with no timer while it is silent.
@EventLoop
final class EvdevReader: SensorReader {
    /// The kernel keeps 128 events for a reader. A batch takes a third of that, leaving room for a late turn.
    private static let eventsInBatch = 42.0
    /// A device that never pauses still lets the loop attend to others.
    private static let eventsInTurn = 1024
    /// Drivers that poll their chip default to 50 or 100 ms.
    private static let pollMilliseconds = 20.0

    private var node: EvdevNode?
    private var decoder: EvdevDecoder
    private let report: @EventLoop (ReaderEvent) -> Void
    private var settings = SavedSettings()
    private var watch: DescriptorWatch?
    private lazy var batchTimer = LoopTimer { [weak self] in self?.drain() }
    private var lastDrain = 0.0

    init(_ device: InputDevice, report: @escaping @EventLoop (ReaderEvent) -> Void) throws(SystemError) {
        let node = try EvdevNode(path: device.node)
        // The survey judged it a moment ago, but the node may since have passed to another device.
        guard let sensor = try? EvdevSensor(node.description, chosenByUser: true) else {
            throw SystemError("read \(device.node)", code: ENODEV)
        }
        self.node = node
        self.report = report
        decoder = EvdevDecoder(sensor)
        watch = try DescriptorWatch(node.descriptor) { [weak self] _ in self?.drain() }
        let rate = raisePollingRate(of: device.folder)
        EventLoop.post { self.begin(sensor.device, rate: rate) }
    }

    func close() {
        watch?.cancel()
        batchTimer.cancel()
        node = nil
        settings.restore()
    }

    /// Returns the rate in hertz at which the driver then polls, if it does.
    private func raisePollingRate(of folder: SysfsFolder) -> Double? {
        guard let interval = folder.number("poll") else { return nil }
        let wanted = max(Self.pollMilliseconds, folder.number("min") ?? 0)
        if interval == 0 || interval > wanted { try? settings.set("poll", of: folder, to: wanted.fixed(0)) }
        return folder.number("poll").map { $0 > 0 ? 1000 / $0 : 0 }
    }

    private func begin(_ device: EvdevDescription, rate: Double?) {
        if node != nil, let rate, RateCheck.isTooSlow(rate) { report(.tooSlow(rate)) }
        // A still sensor without a clock may send nothing at all, so its present reading is the first sample.
        guard node != nil, lastDrain == 0, !device.hasTimestamp, device.axes.values.contains(where: { $0.value != 0 })
        else { return }
        let end = EvdevEvent(type: EvdevCode.synchronization, code: EvdevCode.report, value: 0, time: Clocks.monotonic)
        if let sample = decoder.decode(end) { report(.samples([sample])) }
    }

    private func drain() {
        guard let node else { return }
        var samples: [MotionSample] = []
        var count = 0
        var failure: SystemError?
        do {
            while count < Self.eventsInTurn, let event = try node.next() {
                count += 1
                if let sample = decoder.decode(event) { samples.append(sample) }
            }
        } catch {
            failure = error
        }
        planNextRead(after: count)
        if !samples.isEmpty { report(.samples(samples)) }
        if let failure, self.node != nil { report(.failed(failure)) }
    }

    private func planNextRead(after count: Int) {
        let now = Clocks.monotonic
        let elapsed = now - lastDrain
        lastDrain = now
        let wasBatching = watch?.interest.isEmpty == true
        // Batches save nothing unless each holds a few frames. libevdev may hold events that the kernel no longer has.
        guard count == Self.eventsInTurn || (count > 0 && (wasBatching || elapsed < batchInterval * 0.6)) else {
            watch?.interest = .readable
            return
        }
        watch?.interest = []
        let filling = count == Self.eventsInTurn ? 0 : elapsed * Self.eventsInBatch / Double(count)
        batchTimer.fire(at: now + min(batchInterval, filling))
    }
}
