import ShakeMotion
import ShakeRecordings
import ShakeSystem

/// Where lines of motion come from, and how to read them.
package struct MotionStream: Sendable {
    /// `-` is standard input.
    let path: String
    /// For a serial port.
    let baud: Int?
    let reading: RecordingOptions

    package init(path: String, baud: Int? = nil, reading: RecordingOptions = .init()) {
        self.path = path
        self.baud = baud
        self.reading = reading
    }

    /// Safe to print on a terminal.
    package var name: String { path == "-" ? "standard input" : path.printable(first: 200) }
}

/// Motion as lines of text from a serial port, a FIFO or standard input. A port that is unplugged is waited for.
@EventLoop
package final class StreamSource: MotionSource {
    /// Seconds without a sample that end a shake: longer than for a sensor, since lines may come in bursts.
    private static let silence = 1.2
    /// Seconds that a stream has for its first byte before we say so.
    private static let firstByteTime = 5.0
    private static let retryInterval = 0.5

    private let stream: MotionStream
    private var deliver: (@EventLoop (MotionEvent) -> Void)?
    private var port: StreamPort?
    private var watch: DescriptorWatch?
    private var reader: LiveReader
    private var rateCheck = RateCheck()
    private var zeroCheck: ZeroCheck
    /// What was said since the stream last worked, so that waiting doesn't repeat it.
    private var shownNotices: Set<String> = []
    private lazy var retryTimer = LoopTimer { [weak self] in self?.reopen() }
    private lazy var batchTimer = LoopTimer { [weak self] in self?.watch?.interest = .readable }
    private lazy var silenceTimer = LoopTimer { [weak self] in self?.deliver?(.silent) }
    private lazy var firstByteTimer = LoopTimer { [weak self] in self?.warn("It has sent nothing so far.") }

    package init(_ stream: MotionStream) {
        self.stream = stream
        zeroCheck = ZeroCheck(options: stream.reading)
        reader = LiveReader(options: stream.reading)
    }

    private var name: String { stream.name }

    /// Throws `SensorError` if the path can't be read as a stream. One that is missing or busy is waited for.
    package func start(_ deliver: @escaping @EventLoop (MotionEvent) -> Void) throws {
        stop()
        self.deliver = deliver
        do {
            try open()
        } catch {
            guard error.mayPass else { throw error }
            wait(saying: error.description)
        }
    }

    package func stop() {
        deliver = nil
        retryTimer.cancel()
        release()
    }

    private func listen(to opened: StreamPort) throws(SensorError) {
        release()
        do {
            watch = try DescriptorWatch(opened.descriptor) { [weak self] _ in self?.drain() }
        } catch {
            throw StreamPort.problem(error, with: stream)
        }
        port = opened
        reader = LiveReader(options: stream.reading)
        rateCheck = RateCheck()
        zeroCheck = ZeroCheck(options: stream.reading)
        firstByteTimer.fire(after: Self.firstByteTime)
    }

    private func release() {
        watch?.cancel()
        for timer in [batchTimer, silenceTimer, firstByteTimer] { timer.cancel() }
        watch = nil
        port = nil
    }

    private func wait(saying notice: String) {
        retryTimer.fire(after: Self.retryInterval)
        if shownNotices.insert(notice).inserted { deliver?(.notice(notice)) }
    }

    private func open() throws(SensorError) {
        guard let found = try StreamPort.open(stream) else {
            return wait(saying: "Waiting for \(name) to be plugged in.")
        }
        try listen(to: found)
        deliver?(.attached(name: name))
    }

    private func reopen() {
        do {
            try open()
        } catch {
            // udev sets a new port's permissions a moment after it appears, so this may pass.
            wait(saying: error.description)
        }
    }

    private func drain() {
        guard let port else { return }
        guard let bytes = port.read() else { return handleEnd(of: port) }
        watch?.interest = []
        batchTimer.fire(after: batchInterval)
        guard !bytes.isEmpty else { return }
        firstByteTimer.cancel()
        let samples = reader.read(bytes, at: Clocks.monotonic)
        let wasAllZeros = zeroCheck.isAllZeros
        zeroCheck.add(bytes, at: Clocks.monotonic)
        if zeroCheck.isAllZeros, !wasAllZeros {
            warn(
                "All its readings are zero, so the chip is asleep or not connected. Check the wiring. An MPU6050 "
                    + "sleeps until 0 is written to its register 0x6B.")
        }
        if wasAllZeros, !zeroCheck.isAllZeros, silenceTimer.deadline == nil, stream.reading.columns == nil {
            // The reader is still working out the unit, and would take the zeros for the sensor at rest.
            reader = LiveReader(options: stream.reading)
        }
        for notice in reader.takeNotices() where !zeroCheck.isAllZeros { warn(notice) }
        guard !samples.isEmpty else { return }
        shownNotices = []
        silenceTimer.fire(after: Self.silence)
        deliver?(.samples(samples))
        if let rate = rateCheck.add(samples) {
            warn(
                "It gives \(rate.fixed(0)) samples a second, and shakes are missed below "
                    + "\(ShakeDetector.minimumRate.fixed(0)). Print more often, or raise the baud rate.")
        }
    }

    private func handleEnd(of ended: StreamPort) {
        // The FIFO is opened anew before it is closed, so that its next writer never finds it without a reader.
        if ended.kind == .fifo, let next = try? StreamPort.open(stream), (try? listen(to: next)) != nil {
            firstByteTimer.cancel()
            deliver?(.silent)
            return
        }
        release()
        if ended.kind != .pipe { retryTimer.fire(after: Self.retryInterval) }
        deliver?(.detached(name))
        if ended.kind == .pipe { deliver?(.finished) }
    }

    private func warn(_ warning: String) {
        deliver?(.notice("\(name): \(warning)"))
    }
}
