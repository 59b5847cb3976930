import CShakeLinux
import Glibc
import ShakeMotion
import ShakeSystem

/// Reads an IIO accelerometer, and its gyroscope, on a thread of its own.
@EventLoop
final class IIOReader: SensorReader {
    private let worker: IIOWorker
    private var report: (@EventLoop (ReaderEvent) -> Void)?

    init(_ device: IIODevice, gyroscope: IIODevice?, report: @escaping @EventLoop (ReaderEvent) -> Void)
        throws(SystemError)
    {
        let worker = try IIOWorker()
        self.worker = worker
        self.report = report
        startThread(named: "iio") { [self] in
            worker.run(device, gyroscope: gyroscope) {
                EventLoop.post { for event in worker.takeEvents() { self.report?(event) } }
            }
        }
    }

    func close() {
        report = nil
        worker.stop()
    }
}

private final class IIOWorker: Sendable {
    /// Batches that may wait for a busy event loop: five seconds' worth.
    private static let backlogLimit = 250
    /// The kernel wakes nobody when an IIO device goes, so a silent one is read this often, in seconds.
    private static let idleCheck = 2.0
    /// How long the loop waits for the settings to be put back, should a driver hang.
    private static let longestStop = 3.0

    private let stopping: Flag
    private let stopped: Flag
    private let events = Locked<[ReaderEvent]>([])

    init() throws(SystemError) {
        stopping = try Flag()
        stopped = try Flag()
    }

    func takeEvents() -> [ReaderEvent] {
        events.withLock { events in
            defer { events = [] }
            return events
        }
    }

    func stop() {
        stopping.raise()
        _ = stopped.wait(Self.longestStop)
    }

    /// Calls `announce` when events begin to wait.
    func run(_ device: IIODevice, gyroscope: IIODevice?, announce: () -> Void) {
        func send(_ event: ReaderEvent) {
            let isFirst = events.withLock { events in
                if events.count == Self.backlogLimit { events.removeLast() }
                events.append(event)
                return events.count == 1
            }
            if isFirst { announce() }
        }
        defer { stopped.raise() }
        do {
            let main = try IIOCapture(device)
            defer { main.close() }
            if let rate = main.rate, RateCheck.isTooSlow(rate) { send(.tooSlow(rate)) }
            let extra = gyroscope.flatMap { try? IIOCapture($0) }
            defer { extra?.close() }
            try stream(main, gyroscope: extra) { send(.samples($0)) }
        } catch {
            send(.failed(error))
        }
    }

    private func stream(_ main: IIOCapture, gyroscope: IIOCapture?, send: ([MotionSample]) -> Void) throws(SystemError)
    {
        var gyroscope = gyroscope
        var rotationRate: SIMD3<Double>? = gyroscope == nil ? nil : .zero
        var next = Clocks.monotonic
        while !stopping.wait(next - Clocks.monotonic) {
            next = max(next + batchInterval, Clocks.monotonic)
            // Shakes are still found without the gyroscope.
            let turns = try? gyroscope?.read()
            if turns == nil {
                gyroscope = nil
                rotationRate = nil
            }
            let readings = try (turns ?? []) + main.read()
            let samples = readings.sorted { $0.time < $1.time }.compactMap { reading in
                rotationRate = reading.rotationRate ?? rotationRate
                return reading.acceleration.map {
                    MotionSample(time: reading.time, acceleration: $0, rotationRate: rotationRate)
                }
            }
            if !samples.isEmpty {
                send(samples)
            } else if let descriptor = main.descriptor {
                _ = stopping.wait(Self.idleCheck, orFor: descriptor)
            }
        }
    }
}

/// Something that one thread tells another, once.
private final class Flag: Sendable {
    private let descriptor: Int32

    init() throws(SystemError) {
        descriptor = try systemCall("start reading a sensor") { eventfd(0, Int32(EFD_CLOEXEC)) }
    }

    deinit {
        close(descriptor)
    }

    func raise() {
        eventfd_write(descriptor, 1)
    }

    /// Whether the flag is raised, after waiting for that, for `other` to be readable or for the time to pass.
    func wait(_ seconds: Double, orFor other: Int32 = -1) -> Bool {
        var waits = [descriptor, other].map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
        _ = try? systemCall("wait") { poll(&waits, 2, Int32((max(seconds, 0) * 1000).rounded(.up))) }
        return waits[0].revents != 0
    }
}
