import ShakeEvdev
import ShakeSensors
import ShakeSystem

/// An app's own samples as a source of motion.
@EventLoop
final class AppMotion: MotionSource {
    /// A pause this long counts as the sensor falling silent.
    private static let silenceSeconds = 0.5

    private let samples: AsyncStream<MotionSample>
    private var reading: Task<Void, Never>?

    init(_ samples: AsyncStream<MotionSample>) {
        self.samples = samples
    }

    func start(_ deliver: @escaping @EventLoop (MotionEvent) -> Void) {
        deliver(.attached(name: "the app"))
        reading = Task { [samples] in
            let silence = LoopTimer { deliver(.silent) }
            var clock = SensorClock()
            for await var sample in samples where sample.time.isFinite && !Task.isCancelled {
                let microseconds = Int64((sample.time.truncatingRemainder(dividingBy: 0x1p32) * 1e6).rounded())
                sample.time = clock.time(ofFrameAt: Clocks.monotonic, stamped: UInt32(truncatingIfNeeded: microseconds))
                deliver(.samples([sample]))
                silence.fire(after: Self.silenceSeconds)
            }
            silence.cancel()
            if !Task.isCancelled { deliver(.finished) }
        }
    }

    func stop() {
        reading?.cancel()
    }
}
