import CShakeLinux
import FoundationEssentials
import Glibc
import ShakeSystem

/// Answers `ControlClient` on a socket in the data folder, which only the folder's owner may use.
@EventLoop
final class ControlServer {
    typealias Responder = @EventLoop (ControlRequest) async -> ControlReply

    private static let connectionLimit = 32

    private let folder: DataFolder
    private let listener: Int32
    private let respond: Responder
    private var watch: DescriptorWatch?
    private var connections: [Int32: ControlConnection] = [:]

    init(in folder: DataFolder, respond: @escaping Responder) throws {
        self.folder = folder
        self.respond = respond
        let action = "make the control socket in \(folder.path)"
        let listener = try systemCall(action) { ControlSocket.make(blocking: false) }
        self.listener = listener
        do {
            // The folder is locked, so a socket that is there was left by a crash.
            unlinkat(folder.descriptor, ControlSocket.name, 0)
            try systemCall(action) { ControlSocket.withAddress(in: folder.descriptor) { bind(listener, $0, $1) } }
            try systemCall(action) { fchmodat(folder.descriptor, ControlSocket.name, 0o600, 0) }
            try systemCall(action) { listen(listener, Int32(Self.connectionLimit)) }
            watch = try DescriptorWatch(listener) { [weak self] _ in self?.accept() }
        } catch {
            close(listener)
            throw error
        }
    }

    /// Requests that have been accepted still get their replies.
    func stop() {
        guard let watch else { return }
        watch.cancel()
        self.watch = nil
        close(listener)
        unlinkat(folder.descriptor, ControlSocket.name, 0)
    }

    private func accept() {
        let descriptor = shake_accept(listener, nil, nil)
        guard descriptor >= 0 else { return }
        guard connections.count < Self.connectionLimit else {
            close(descriptor)
            return
        }
        let connection = ControlConnection(descriptor, respond: respond) { self.connections[descriptor] = nil }
        connections[descriptor] = connection
        connection.start()
    }
}

/// Reads one request to its end, and writes the reply.
@EventLoop
private final class ControlConnection {
    private static let requestLimit = 1024
    private static let timeLimit = 10.0

    private let descriptor: Int32
    private let respond: ControlServer.Responder
    private var onClose: (() -> Void)?
    private var watch: DescriptorWatch?
    private var timer: LoopTimer?
    private var request: [UInt8] = []
    private var reply: ArraySlice<UInt8> = []

    init(_ descriptor: Int32, respond: @escaping ControlServer.Responder, onClose: @escaping () -> Void) {
        self.descriptor = descriptor
        self.respond = respond
        self.onClose = onClose
    }

    func start() {
        timer = LoopTimer(after: Self.timeLimit) { [weak self] in self?.finish() }
        wait(for: .readable) { self.read() }
    }

    private func wait(for interest: DescriptorWatch.Readiness, then step: @escaping @EventLoop () -> Void) {
        guard onClose != nil else { return }
        watch = try? DescriptorWatch(descriptor, for: interest) { _ in step() }
        if watch == nil { finish() }
    }

    private func read() {
        var chunk = [UInt8](repeating: 0, count: Self.requestLimit)
        let count = Glibc.read(descriptor, &chunk, chunk.count)
        request += chunk.prefix(max(count, 0))
        if count < 0 && errno != EAGAIN || request.count > Self.requestLimit { return finish() }
        guard count == 0 else { return }
        watch?.cancel()
        Task {
            var answer = ControlReply(
                refusal: "The running device doesn't know this request. Start it again to update it.")
            if let known = try? JSONDecoder().decode(ControlRequest.self, from: Data(request)),
                known.version == ControlRequest.status.version
            {
                answer = await respond(known)
            }
            reply = ArraySlice((try? JSONEncoder().encode(answer)) ?? Data())
            wait(for: .writable) { self.write() }
        }
    }

    private func write() {
        let count = reply.withUnsafeBytes { send(descriptor, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL)) }
        reply = reply.dropFirst(max(count, 0))
        if reply.isEmpty || count < 0 && errno != EAGAIN { finish() }
    }

    private func finish() {
        guard let onClose else { return }
        self.onClose = nil
        watch?.cancel()
        close(descriptor)
        onClose()
    }
}
