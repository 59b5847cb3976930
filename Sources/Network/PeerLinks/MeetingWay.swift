import ShakeSystem

/// A way for devices to meet: the local network, a broker, Bluetooth or memory. It carries hints and raw bytes, and
/// trusts neither.
@EventLoop
package protocol MeetingWay: AnyObject, Sendable {
    /// What a message to a person calls it.
    var name: String { get }

    /// False if devices can be present without being found, so that the size of the room is unknown.
    var findsEveryone: Bool { get }

    var pace: Pace { get }

    /// What a person can give another device to reach this one, once started. Empty if there is no such thing.
    var address: String { get }

    /// From here until `stop`, what the way hears and accepts goes to `onEvent`. A device that is paused and resumed
    /// starts the same way again.
    func start(as id: RunID, onEvent: @escaping @EventLoop (WayEvent) -> Void) throws

    /// Withdraws, within a second or so whatever the network does.
    func stop() async

    /// Sends a hint that may be lost, repeated or forged. Nil means everyone.
    func announce(_ hint: [UInt8], to peer: RunID?)

    /// Sends a hint to everyone as one of a numbered series, of which a listener needs only one.
    ///
    /// A hint may tell its own age, so it is made at the last moment. The series is never zero.
    func announce(inSeries series: UInt8, _ makeHint: @escaping @EventLoop () -> [UInt8])

    /// Sets a hint that a radio repeats to everyone until it is replaced. Other ways ignore it.
    func show(_ hint: [UInt8])

    /// While it isn't awake, a radio neither advertises nor scans. It starts awake. Other ways ignore it.
    func setAwake(_ isAwake: Bool)

    /// The routes by which to dial a peer, best first. None if this way doesn't know the peer.
    func routes(to peer: RunID) -> [Route]

    /// Adds this way's peers and problems, for the commands `status`, `peers` and `doctor`.
    func describe(in report: inout NetworkReport)
}

extension MeetingWay {
    package var name: String { "The network" }
    package var pace: Pace { .localNetwork }
    package var address: String { "" }
    package func announce(inSeries series: UInt8, _ makeHint: @escaping @EventLoop () -> [UInt8]) {
        announce(makeHint(), to: nil)
    }
    package func show(_ hint: [UInt8]) {}
    package func setAwake(_ isAwake: Bool) {}
}

package enum WayEvent {
    case found(RunID)
    case lost(RunID)
    /// Whether the way has listened for long enough to have found whom it can. It starts as false.
    case settled(Bool)
    case hint([UInt8], from: RunID)
    /// Somebody has dialed us.
    case accepted(any BytePipe)
    /// Something for a person to read. Notices on one topic are rate-limited together.
    case notice(String, topic: String)
}

/// One thing to try when dialing.
package struct Route {
    /// For messages, such as "192.168.1.7:4100".
    package let name: String
    /// Returns at once, with a pipe that may still be connecting.
    package let open: @EventLoop () -> any BytePipe

    package init(name: String, open: @escaping @EventLoop () -> any BytePipe) {
        self.name = name
        self.open = open
    }
}

/// Ordered, reliable bytes in both directions, with back pressure. No call may send an event before it returns.
@EventLoop
package protocol BytePipe: AnyObject, Sendable {
    /// Who is at the far end, as well as the way can tell: a host, say. A flood from one origin crowds out only itself.
    var origin: String { get }

    /// Whether the far end is known to be another program on this machine.
    var isWithinThisMachine: Bool { get }

    /// While false, the pipe holds back what arrives and slows the sender down. It starts as true.
    var isReading: Bool { get set }

    /// Called once, before any write.
    func start(onEvent: @escaping @EventLoop (PipeEvent) -> Void)

    /// Takes as many bytes as it can and returns their count. If that is not all, `.writable` or `.ended` follows.
    func write(_ bytes: UnsafeRawBufferPointer) -> Int

    /// Ends the pipe and its events. What it has taken is still delivered if possible.
    func close()
}

extension BytePipe {
    package var isWithinThisMachine: Bool { false }
}

package enum PipeEvent {
    /// The bytes are valid only during the call.
    case received(UnsafeRawBufferPointer)
    case writable
    /// Nothing more will arrive. The problem, such as "connection refused", is nil if the peer closed the pipe.
    case ended(problem: String?)
}
