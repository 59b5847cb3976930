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
    /// Whether the motion is played back, and is nobody's hand.
    var isRecording: Bool { get }
    /// False once a recording has played its last shake.
    var hasShakesToCome: Bool { get }
    /// True while a recording plays only once it has found a peer.
    var isWaitingForPeers: Bool { get }
    /// Recordings line up with each other by this. It may come before `start`.
    func hear(_ news: PeerNews)
}

extension MotionSource {
    package var inputDevice: InputDevice? { nil }
    package var isRecording: Bool { false }
    package var hasShakesToCome: Bool { true }
    package var isWaitingForPeers: Bool { false }
    package func hear(_ news: PeerNews) {}
}

/// What a device tells its `MotionSource` about the network. Devices are named by their run ids.
package enum PeerNews {
    case joined(as: String)
    case found(String)
    case lost(String)
    /// A hint that the device itself has no use for.
    case hint([UInt8], from: String)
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
    /// A hint to send to one peer's motion source, or with nil to all.
    case hint([UInt8], to: String?)
    /// Nothing more will come. Only a replay ends.
    case finished
}
