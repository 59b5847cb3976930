import CShakeBluetooth
import Glibc
import PeerLinks
import ShakeSystem

/// An L2CAP channel, which may still be connecting.
@EventLoop
final class RadioPipe: BytePipe {
    private static let smallestWrite = 64

    /// BlueZ's object for the far end.
    let device: String
    var origin: String { device.suffix(17).split(separator: "_").joined(separator: ":") }
    var isReading = true { didSet { socket?.isReading = isReading } }
    /// Called once, however it ends.
    var onClose: (@EventLoop () -> Void)?

    private var socket: StreamSocket?
    private var largestWrite = 0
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
        // Even on a stream, the kernel refuses more than the peer's MTU at once.
        largestWrite = max(Int(mtu), 23)
        do {
            // It starts blocked, since a dialer's first write came before the channel did.
            socket = try StreamSocket(descriptor, isBlocked: true) { self.handle($0) }
            socket?.isReading = isReading
        } catch {
            Glibc.close(descriptor)
            EventLoop.post { self.end(problem: error.reason) }
        }
    }

    func start(onEvent: @escaping @EventLoop (PipeEvent) -> Void) {
        self.onEvent = onEvent
    }

    func write(_ bytes: UnsafeRawBufferPointer) -> Int {
        guard let socket else { return 0 }
        var taken = 0
        while taken < bytes.count {
            let count = socket.send(UnsafeRawBufferPointer(rebasing: bytes[taken...].prefix(largestWrite)))
            taken += count
            guard count == 0 else { continue }
            // The kernel takes a write whole or not at all, and charges for each packet that it cuts it into.
            // With an adapter's packets as small as 27 bytes, a large write doesn't fit even an empty buffer.
            guard socket.isReportedWritable, largestWrite > Self.smallestWrite else { break }
            largestWrite /= 2
        }
        return taken
    }

    func close() {
        onEvent = nil
        socket.take()?.close()
        onClose.take()?()
    }

    func end(problem: String?) {
        let onEvent = onEvent
        close()
        onEvent?(.ended(problem: problem))
    }

    private func handle(_ event: StreamSocket.Event) {
        switch event {
        case .received(let bytes): onEvent?(.received(bytes))
        case .writable: onEvent?(.writable)
        // A reset is how every channel ends.
        case .ended(nil), .ended(ECONNRESET), .ended(ENOTCONN): end(problem: nil)
        case .ended(let code?): end(problem: SystemError("", code: code).reason)
        }
    }
}
