import ShakeMotion
import ShakeSystem

/// Where motion comes from: a sensor or a recording. Nothing downstream can tell which.
@EventLoop
package protocol MotionSource: AnyObject {
    /// Begins to deliver events, in order, possibly before it returns.
    func start(_ deliver: @escaping @EventLoop (MotionEvent) -> Void) throws
    /// Lets go of the device and puts its settings back. Nothing is delivered afterwards.
    func stop()
    /// The evdev node that it reads, or read until it was stopped. A controller's motors and buttons are found from it.
    var inputDevice: InputDevice? { get }
}

extension MotionSource {
    package var inputDevice: InputDevice? { nil }
}

/// What a `MotionSource` reports.
package enum MotionEvent: Sendable {
    /// Samples now come from this device.
    case attached(name: String)
    /// One or more samples, oldest first, timed on `Clocks.monotonic`.
    case samples([MotionSample])
    /// No samples are coming for now, so an open shake has ended.
    case silent
    /// The device of this name is gone. An open shake has ended, and another device may follow.
    case detached(String)
    /// Something for a person to read, with its fix where there is one.
    case notice(String)
    /// Nothing more will come. Only a replay ends.
    case finished
}
