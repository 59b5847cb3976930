import CShakeLinux
import Glibc
import PeerLinks
import ShakeSystem

/// A TCP connection. A peer that vanishes is noticed in about 25 s, where Linux alone would take hours.
@EventLoop
package final class TCPPipe: BytePipe {
    // One buffer serves every pipe, since bytes are handed on before the next read.
    private static let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: 1 << 17, alignment: 64)
    private static let stallLimit: UInt32 = 20_000

    package let remote: SocketAddress
    package var origin: String { remote.host }
    package var isWithinThisMachine: Bool { remote.isLoopback || remote.host == local?.host }
    package var isReading = true { didSet { updateInterest() } }
    /// The `errno` that ended the pipe.
    private(set) var failure: Int32?
    /// Called once, however the pipe ends.
    var onClose: (@EventLoop () -> Void)?

    private var descriptor: Int32
    private var isBlocked = false
    private var unsentPreamble: ArraySlice<UInt8> = []
    private var readLimit = buffer.count
    private var watch: DescriptorWatch?
    private var onEvent: (@EventLoop (PipeEvent) -> Void)?
    private lazy var stallTimer = LoopTimer { [weak self] in self?.checkForStall() }

    init(accepted descriptor: Int32, from remote: SocketAddress) {
        self.descriptor = descriptor
        self.remote = remote
    }

    /// Starts to connect. `.writable` tells that it has; `.ended` that it couldn't.
    ///
    /// The `preamble` goes ahead of the first bytes that are written.
    init(connectingTo remote: SocketAddress, preamble: [UInt8] = []) {
        self.remote = remote
        unsentPreamble = preamble[...]
        isBlocked = true
        descriptor = makeSocket(remote.family, SOCK_STREAM)
        let result = descriptor < 0 ? -1 : remote.withSockaddr(family: remote.family) { connect(descriptor, $0, $1) }
        if result < 0, errno != EINPROGRESS { failure = errno }
    }

    package var local: SocketAddress? { SocketAddress { getsockname(descriptor, $0, $1) } }

    package func start(onEvent: @escaping @EventLoop (PipeEvent) -> Void) {
        self.onEvent = onEvent
        guard watch == nil else { return }
        if failure == nil {
            setOption(descriptor, IPPROTO_TCP, TCP_NODELAY, 1)
            setOption(descriptor, Int(SOL_SOCKET), SO_KEEPALIVE, 1)
            setOption(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, 10)
            setOption(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, 2)
            setOption(descriptor, IPPROTO_TCP, TCP_KEEPCNT, 7)
            do {
                watch = try DescriptorWatch(descriptor, for: interest) { self.handle($0) }
            } catch {
                failure = error.code
            }
        }
        if failure != nil { EventLoop.post { self.end() } }
    }

    /// Reads exactly this many bytes. `completion` must then start the pipe or close it.
    func readPreamble(count: Int, completion: @escaping @EventLoop ([UInt8]) -> Void) {
        var preamble: [UInt8] = []
        readLimit = count
        start { [self] event in
            guard case .received(let bytes) = event else { return }
            preamble += bytes
            readLimit = preamble.count < count ? count - preamble.count : Self.buffer.count
            if preamble.count == count { completion(preamble) }
        }
    }

    package func write(_ bytes: UnsafeRawBufferPointer) -> Int {
        if !unsentPreamble.isEmpty { unsentPreamble.removeFirst(unsentPreamble.withUnsafeBytes { send($0) }) }
        return unsentPreamble.isEmpty ? send(bytes) : 0
    }

    private func send(_ bytes: UnsafeRawBufferPointer) -> Int {
        guard descriptor >= 0, failure == nil else { return 0 }
        let count = Glibc.send(descriptor, bytes.baseAddress, bytes.count, Int32(MSG_NOSIGNAL))
        // The socket now reads as broken, and the failure is told once what had arrived has been read.
        if count < 0, errno != EAGAIN, errno != EINTR { failure = errno }
        isBlocked = count < bytes.count
        updateInterest()
        if stallTimer.deadline == nil { stallTimer.fire(after: 5) }
        return max(count, 0)
    }

    package func close() {
        onEvent = nil
        watch?.cancel()
        watch = nil
        stallTimer.cancel()
        if descriptor >= 0 { Glibc.close(descriptor) }
        descriptor = -1
        onClose.take()?()
    }

    private var interest: DescriptorWatch.Readiness {
        [isReading ? .readable : [], isBlocked ? .writable : []]
    }

    private func updateInterest() {
        watch?.interest = interest
    }

    private func handle(_ readiness: DescriptorWatch.Readiness) {
        // A broken socket wakes the loop until it is closed, so it is read out even while paused.
        let isBroken = failure != nil || !readiness.isDisjoint(with: .broken)
        if isBroken || readiness.contains(.readable) && isReading {
            let count = recv(descriptor, Self.buffer.baseAddress, readLimit, 0)
            if count > 0 {
                onEvent?(.received(UnsafeRawBufferPointer(rebasing: Self.buffer[..<count])))
            } else if count == 0 || failure != nil || errno != EAGAIN && errno != EINTR {
                if count < 0, failure == nil { failure = errno }
                return end()
            }
        }
        if !isBroken, isBlocked, readiness.contains(.writable) {
            isBlocked = false
            onEvent?(.writable)
            updateInterest()
        }
    }

    /// Keep-alives stop while data is in flight, and TCP_USER_TIMEOUT would also cut off a peer that only pauses.
    private func checkForStall() {
        var info = tcp_info()
        var length = socklen_t(MemoryLayout.size(ofValue: info))
        guard getsockopt(descriptor, Int32(IPPROTO_TCP), TCP_INFO, &info, &length) == 0 else { return }
        let isUnanswered = info.tcpi_retransmits > 0 || info.tcpi_probes > 1
        if isUnanswered, info.tcpi_state != TCP_SYN_SENT, info.tcpi_last_ack_recv > Self.stallLimit {
            failure = ETIMEDOUT
            end()
        } else if isUnanswered || isBlocked || info.tcpi_unacked > 0 {
            stallTimer.fire(after: 5)
        }
    }

    /// Closes the pipe, and tells its user.
    func end() {
        let onEvent = onEvent
        close()
        onEvent?(.ended(problem: failure.map { SystemError("", code: $0).reason }))
    }
}
