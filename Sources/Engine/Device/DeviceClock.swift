import ShakeSystem

/// The time that a device lives by. Tests give it a virtual one.
@EventLoop
package protocol DeviceClock: Sendable {
    /// Seconds on a steady clock, which is also that of the motion's samples.
    var now: Double { get }
    func makeTimer(_ handler: @escaping @EventLoop () -> Void) -> any DeviceTimer
}

@EventLoop
package protocol DeviceTimer {
    /// Replaces any earlier setting.
    func fire(at time: Double)
    func cancel()
}

package struct SystemClock: DeviceClock {
    package nonisolated init() {}

    package var now: Double { Clocks.monotonic }
    package func makeTimer(_ handler: @escaping @EventLoop () -> Void) -> any DeviceTimer { LoopTimer(handler) }
}

extension LoopTimer: DeviceTimer {}
