import Glibc
import ShakeBus
import ShakeSystem
import ShakeTestSupport
import Testing

/// A real `dbus-daemon` on a socket of its own, which becomes this process's session bus.
private final class PrivateBus {
    private let folder: ScratchFolder
    private var process: pid_t = 0

    init() throws {
        folder = try ScratchFolder()
        setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=\(folder.path)/bus", 1)
    }

    deinit {
        stop()
    }

    func start() throws {
        let words = ["dbus-daemon", "--session", "--nofork", "--nopidfile", "--address=unix:path=\(folder.path)/bus"]
        let arguments = words.map { strdup($0) }
        defer { for argument in arguments { free(argument) } }
        try #require(posix_spawnp(&process, words[0], nil, nil, arguments + [nil], [nil]) == 0)
    }

    func stop() {
        guard process != 0 else { return }
        kill(process, SIGKILL)
        waitpid(process, nil, 0)
        process = 0
    }
}

@EventLoop
private final class Listener {
    private(set) var events: [BusClient.Event] = []
    private(set) var client: BusClient?

    init(to service: String) {
        client = BusClient(of: service, on: .session) { [weak self] in self?.events.append($0) }
    }

    func call(_ message: BusMessage) async -> Result<[BusValue], BusError> {
        await withCheckedContinuation { continuation in client?.call(message) { continuation.resume(returning: $0) } }
    }
}

private func toDaemon(_ member: String, _ arguments: BusValue...) -> BusMessage {
    BusMessage(path: "/org/freedesktop/DBus", interface: "org.freedesktop.DBus", member: member, arguments)
}

@EventLoop
@Suite(.serialized)
struct BusClientTests {
    @Test func valuesCrossTheBusAndTheServiceIsFollowed() async throws {
        let bus = try PrivateBus()
        let user = Listener(to: "test.Service")
        let provider = Listener(to: "org.freedesktop.DBus")
        defer { for listener in [user, provider] { listener.client?.close() } }
        try await until { user.events == [.absent(.noBus)] }
        try bus.start()
        try await until { user.events.last == .absent(.noService) && provider.events.contains(.appeared) }
        #expect(
            await provider.call(toDaemon("RequestName", .string("test.Service"), .uint32(0))) == .success([.uint32(1)]))
        try await until { user.events.last == .appeared }

        let values: [BusValue] = [
            .bool(true), .byte(255), .int32(-1), .uint32(.max), .string("né"), .path("/a"), .bytes([]), .bytes([0, 1]),
            .strings(["a", ""]), .strings([]),
        ]
        let entries = Dictionary(uniqueKeysWithValues: values.enumerated().map { ("key \($0)", $1) })
        let signal = BusMessage(
            path: "/a", interface: "test.Service", member: "News", values + [.dictionary(["in": .dictionary(entries)])])
        provider.client?.emit(signal)
        try await until { user.events.last == .signal(signal) }

        // The provider answers nobody but its own service.
        let refusal = await user.call(BusMessage(path: "/a", interface: "test.Service", member: "Do"))
        let unknown = "org.freedesktop.DBus.Error.UnknownMethod"
        #expect(refusal == .failure(BusError(name: unknown, unknown)))
        let malformed = await user.call(BusMessage(path: "/a", interface: "test.Service", member: "Do", [.path("?")]))
        #expect(malformed == .failure(BusError("D-Bus can't take the call")))

        provider.client?.close()
        try await until { user.events.last == .absent(.noService) }
        bus.stop()
        try await until { user.events.last == .absent(.noBus) }
    }
}
