import Glibc
import ShakeMatch
import ShakeSensors
import ShakeSystem

@EventLoop
final class Hand: MotionSource {
    private var deliver: (@EventLoop (MotionEvent) -> Void)?
    private let clock: VirtualClock

    init(_ clock: VirtualClock) { self.clock = clock }

    func start(_ deliver: @escaping @EventLoop (MotionEvent) -> Void) { self.deliver = deliver }
    func stop() {}

    /// The last seconds of a wave, all at once.
    func wave(hertz: Double, size: Double, seconds: Double = 2) {
        let start = clock.now - seconds
        let times = stride(from: 0.0, to: seconds, by: 0.02)
        deliver?(
            .samples(
                times.map { MotionSample(time: start + $0, acceleration: [size * sin(2 * .pi * hertz * $0), 0, 1]) }))
    }

    func putDown() { deliver?(.silent) }
}
