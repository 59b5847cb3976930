import CShakeLinux
import Glibc
import PeerLinks
import ShakeSystem

/// A TCP connection. A peer that vanishes is noticed in about 25 s, where Linux alone would take hours.
@EventLoop
package final class TCPPipe: BytePipe {
    private static let stallMilliseconds: UInt32 = 20_000

    package let remote: SocketAddress
    package var origin: String { remote.host }
    package var isWithinThisMachine: Bool { remote.isLoopback || remote.host == local?.host }
    package var isReading = true { didSet { socket?.isReading = isReading } }
    /// The `errno` that ended the pipe.
    private(set) var failure: Int32?
    /// Called once, however the pipe ends.
    var onClose: (@EventLoop () -> Void)?

    private let isDialer: Bool
    private var descriptor: Int32
    /// Nil until the pipe has started.
    private var socket: StreamSocket?
    private var unsentPreamble: ArraySlice<UInt8> = []
    private var onEvent: (@EventLoop (PipeEvent) -> Void)?
    private lazy var stallTimer = LoopTimer { [weak self] in self?.checkForStall() }

    init(accepted descriptor: Int32, from remote: SocketAddress) {
        self.descriptor = descriptor
        self.remote = remote
        isDialer = false
    }

    /// Starts to connect. `.writable` tells that it has; `.ended` that it couldn't.
    ///
    /// The `preamble` goes ahead of the first bytes that are written.
    init(connectingTo remote: SocketAddress, preamble: [UInt8] = []) {
        self.remote = remote
        isDialer = true
        unsentPreamble = preamble[...]
        descriptor = makeSocket(remote.family, SOCK_STREAM)
        let result = descriptor < 0 ? -1 : remote.withSockaddr(family: remote.family) { connect(descriptor, $0, $1) }
        if result < 0, errno != EINPROGRESS { failure = errno }
    }

    package var local: SocketAddress? { SocketAddress { getsockname(descriptor, $0, $1) } }

    package func start(onEvent: @escaping @EventLoop (PipeEvent) -> Void) {
        self.onEvent = onEvent
        guard socket == nil else { return }
        if failure == nil {
            setOption(descriptor, IPPROTO_TCP, TCP_NODELAY, 1)
            setOption(descriptor, Int(SOL_SOCKET), SO_KEEPALIVE, 1)
            setOption(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, 10)
            setOption(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, 2)
            setOption(descriptor, IPPROTO_TCP, TCP_KEEPCNT, 7)
            do {
                socket = try StreamSocket(descriptor, isBlocked: isDialer) { self.handle($0) }
                socket?.isReading = isReading
            } catch {
                failure = error.code
            }
        }
        if failure != nil { EventLoop.post { self.end() } }
    }

    /// Reads exactly this many bytes. `completion` must then start the pipe or close it.
    func readPreamble(count: Int, completion: @escaping @EventLoop ([UInt8]) -> Void) {
        var preamble: [UInt8] = []
        start { [self] event in
            guard case .received(let bytes) = event else { return }
            preamble += bytes
            socket?.readLimit = preamble.count < count ? count - preamble.count : .max
            if preamble.count == count { completion(preamble) }
        }
        socket?.readLimit = count
    }

    package func write(_ bytes: UnsafeRawBufferPointer) -> Int {
        guard let socket else { return 0 }
        if stallTimer.deadline == nil { stallTimer.fire(after: 5) }
        if !unsentPreamble.isEmpty { unsentPreamble.removeFirst(unsentPreamble.withUnsafeBytes { socket.send($0) }) }
        return unsentPreamble.isEmpty ? socket.send(bytes) : 0
    }

    package func close() {
        onEvent = nil
        stallTimer.cancel()
        if let socket = socket.take() { socket.close() } else if descriptor >= 0 { Glibc.close(descriptor) }
        descriptor = -1
        onClose.take()?()
    }

    /// Closes the pipe, and tells its user.
    func end() {
        let onEvent = onEvent
        close()
        onEvent?(.ended(problem: failure.map { SystemError("", code: $0).reason }))
    }

    private func handle(_ event: StreamSocket.Event) {
        switch event {
        case .received(let bytes): onEvent?(.received(bytes))
        case .writable: onEvent?(.writable)
        case .ended(let code):
            failure = code
            end()
        }
    }

    /// Keep-alives stop while data is in flight, and TCP_USER_TIMEOUT would also cut off a peer that only pauses.
    private func checkForStall() {
        var info = tcp_info()
        var length = socklen_t(MemoryLayout.size(ofValue: info))
        guard getsockopt(descriptor, Int32(IPPROTO_TCP), TCP_INFO, &info, &length) == 0 else { return }
        let isUnanswered = info.tcpi_retransmits > 0 || info.tcpi_probes > 1
        if isUnanswered, info.tcpi_state != TCP_SYN_SENT, info.tcpi_last_ack_recv > Self.stallMilliseconds {
            failure = ETIMEDOUT
            end()
        } else if isUnanswered || socket?.isBlocked == true || info.tcpi_unacked > 0 {
            stallTimer.fire(after: 5)
        }
    }
}
