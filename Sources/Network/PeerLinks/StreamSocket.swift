import Glibc
import ShakeSystem

/// A connected socket on the event loop, with back pressure both ways. TCP's pipes and Bluetooth's are built on it.
@EventLoop
package final class StreamSocket {
    package enum Event {
        case received(UnsafeRawBufferPointer)
        case writable
        /// The `errno` is nil if the peer closed the connection.
        case ended(errno: Int32?)
    }

    // One buffer serves every socket, since bytes are handed on before the next read.
    private static let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: 1 << 17, alignment: 64)
    private static let retryDelay = 0.02

    package var isReading = true { didSet { updateInterest() } }
    /// The most that one read takes.
    package var readLimit = Int.max
    package private(set) var isBlocked: Bool
    /// Whether the kernel has called the socket writable, and nothing has been sent since.
    package private(set) var isReportedWritable = false

    private let descriptor: Int32
    private let onEvent: @EventLoop (Event) -> Void
    private var watch: DescriptorWatch?
    private var failure: Int32?
    private lazy var retryTimer = LoopTimer { [weak self] in self?.updateInterest() }

    /// Takes over the descriptor, unless it throws. If it starts blocked, `.writable` tells when it is ready.
    package init(_ descriptor: Int32, isBlocked: Bool, onEvent: @escaping @EventLoop (Event) -> Void)
        throws(SystemError)
    {
        self.descriptor = descriptor
        self.isBlocked = isBlocked
        self.onEvent = onEvent
        watch = try DescriptorWatch(descriptor, for: interest) { self.handle($0) }
    }

    /// Returns how many bytes were taken. If that is not all, `.writable` or `.ended` follows.
    package func send(_ bytes: UnsafeRawBufferPointer) -> Int {
        guard watch != nil, failure == nil else { return 0 }
        let count = Glibc.send(descriptor, bytes.baseAddress, bytes.count, Int32(MSG_NOSIGNAL))
        // The failure is reported once what had arrived has been read.
        if count < 0, errno != EAGAIN, errno != EINTR { failure = errno }
        if count > 0 { isReportedWritable = false }
        isBlocked = count < bytes.count
        updateInterest()
        return max(count, 0)
    }

    /// No event follows.
    package func close() {
        guard let watch = watch.take() else { return }
        watch.cancel()
        Glibc.close(descriptor)
    }

    private var interest: DescriptorWatch.Readiness {
        [isReading ? .readable : [], isBlocked && retryTimer.deadline == nil ? .writable : []]
    }

    private func updateInterest() {
        watch?.interest = interest
    }

    private func handle(_ readiness: DescriptorWatch.Readiness) {
        // A broken socket wakes the loop until it is closed, so it is read out even while paused.
        let isBroken = failure != nil || !readiness.isDisjoint(with: .broken)
        if isBroken || readiness.contains(.readable) && isReading { receive(isBroken: isBroken) }
        guard watch != nil, !isBroken, isBlocked, readiness.contains(.writable) else { return }
        isBlocked = false
        isReportedWritable = true
        onEvent(.writable)
        // A socket that is called writable and takes nothing would wake the loop without end.
        if isBlocked, isReportedWritable { retryTimer.fire(after: Self.retryDelay) }
        isReportedWritable = false
        updateInterest()
    }

    private func receive(isBroken: Bool) {
        let count = recv(descriptor, Self.buffer.baseAddress, min(readLimit, Self.buffer.count), 0)
        let code = count < 0 ? errno : nil
        if count > 0 {
            onEvent(.received(UnsafeRawBufferPointer(rebasing: Self.buffer[..<count])))
        } else if isBroken || code != EAGAIN && code != EINTR {
            close()
            onEvent(.ended(errno: failure ?? code))
        }
    }
}
