import CShakeBluetooth
import Glibc
import PeerLinks
import ShakeSystem

/// An L2CAP channel, or the promise of one that is being dialled.
@EventLoop
final class RadioPipe: BytePipe {
    private static let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: 1 << 16, alignment: 64)

    /// BlueZ's object for the far end.
    let device: String
    var origin: String { device.suffix(17).split(separator: "_").joined(separator: ":") }
    var isReading = true { didSet { updateInterest() } }
    /// Called once, however it ends.
    var onClose: (@EventLoop () -> Void)?

    private var socket: (descriptor: Int32, watch: DescriptorWatch, largestWrite: Int)?
    private var isBlocked = false
    private var onEvent: (@EventLoop (PipeEvent) -> Void)?

    init(to device: String) {
        self.device = device
    }

    /// A pipe that ends as soon as it has been started.
    static func failing(_ problem: String) -> RadioPipe {
        let pipe = RadioPipe(to: "")
        EventLoop.post { pipe.end(problem: problem) }
        return pipe
    }

    var isConnected: Bool { socket != nil }

    /// Takes a connected socket.
    func adopt(_ descriptor: Int32) {
        // Closing discards what is unsent, so little may wait here: a link must know what has really left.
        L2CAP.setOption(SO_SNDBUF, level: SOL_SOCKET, of: descriptor, to: Int32(8192))
        let mtu: UInt16 = L2CAP.option(BT_SNDMTU, level: SOL_BLUETOOTH, of: descriptor)
        do {
            socket = (descriptor, try DescriptorWatch(descriptor) { self.handle($0) }, max(Int(mtu), 23))
            updateInterest()
        } catch {
            Glibc.close(descriptor)
            EventLoop.post { self.end(problem: error.reason) }
        }
    }

    func start(onEvent: @escaping @EventLoop (PipeEvent) -> Void) {
        self.onEvent = onEvent
    }

    func write(_ bytes: UnsafeRawBufferPointer) -> Int {
        var taken = 0
        // Even on a stream, the kernel refuses more than the peer's MTU at once. A failure shows when reading.
        while let socket, let start = bytes.baseAddress, taken < bytes.count {
            let size = min(bytes.count - taken, socket.largestWrite)
            let count = send(socket.descriptor, start + taken, size, Int32(MSG_NOSIGNAL))
            guard count > 0 else { break }
            taken += count
        }
        isBlocked = taken < bytes.count
        updateInterest()
        return taken
    }

    func close() {
        onEvent = nil
        if let socket = socket.take() {
            socket.watch.cancel()
            Glibc.close(socket.descriptor)
        }
        onClose.take()?()
    }

    func end(problem: String?) {
        let onEvent = onEvent
        close()
        onEvent?(.ended(problem: problem))
    }

    private func updateInterest() {
        socket?.watch.interest = [isReading ? .readable : [], isBlocked ? .writable : []]
    }

    private func handle(_ readiness: DescriptorWatch.Readiness) {
        guard let descriptor = socket?.descriptor else { return }
        // A broken socket wakes the loop until it is closed, so it is read out even while paused.
        let isBroken = !readiness.isDisjoint(with: .broken)
        if isBroken || readiness.contains(.readable) && isReading {
            let count = recv(descriptor, Self.buffer.baseAddress, Self.buffer.count, 0)
            if count > 0 {
                onEvent?(.received(UnsafeRawBufferPointer(rebasing: Self.buffer[..<count])))
            } else if count == 0 || errno == ECONNRESET {
                // A reset is how every channel ends.
                return end(problem: nil)
            } else if isBroken || errno != EAGAIN && errno != EINTR {
                return end(problem: SystemError("").reason)
            }
        }
        if !isBroken, isBlocked, readiness.contains(.writable) {
            isBlocked = false
            onEvent?(.writable)
            updateInterest()
        }
    }
}
