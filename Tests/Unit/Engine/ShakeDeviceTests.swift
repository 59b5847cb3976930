import ShakeMatch
import ShakeTestSupport
import Testing

@Suite(.timeLimit(.minutes(5)))
struct ShakeDeviceTests {
    private let folder: ScratchFolder

    init() throws {
        folder = try ScratchFolder()
    }

    private func options(_ name: String) -> ShakeDevice.Options {
        var options = ShakeDevice.Options()
        options.dataFolder = folder.path + "/" + name
        options.motion = .none
        // It stands still, so that a busy machine can't make a wait run out.
        options.clock = VirtualClock()
        options.listen = "127.0.0.1:0"
        options.discovery = false
        return options
    }

    /// Shakes as soon as a peer is near, says yes to any code, and returns once `isDone` does.
    private func follow(_ device: ShakeDevice, until isDone: (DeviceEvent) -> Bool) async {
        for await event in device.events {
            if case .peerFound = event { await device.shake(seconds: 5) }
            if case .confirm(_, let peer, true) = event { await device.answer(accept: true, peer: peer) }
            if isDone(event) { return }
        }
        Issue.record("The events ended early")
    }

    @Test(arguments: [false, true])
    func twoDevicesExchangeWhatTheyShare(confirm: Bool) async throws {
        let aiko = try await ShakeDevice(profile: Profile(userName: "Aiko", userID: "aiko"), options: options("aiko"))
        var second = options("ben")
        await follow(aiko) { event in
            if case .ready(let address) = event { second.peers = [address] }
            return true
        }
        second.share = [.name]
        second.noConfirm = !confirm
        let ben = try await ShakeDevice(profile: Profile(userName: "Ben", note: "private"), options: second)
        await withDiscardingTaskGroup { group in
            for device in [aiko, ben] {
                group.addTask { await follow(device) { if case .finished = $0 { true } else { false } } }
            }
        }
        #expect(try await aiko.contacts().map(\.profile) == [Profile(userName: "Ben")])
        #expect(try await ben.contacts().map(\.profile) == [Profile(userName: "Aiko", userID: "aiko")])
        await aiko.stop()
        await ben.stop()
    }

    @Test func aFolderServesOneDeviceAtATime() async throws {
        let profile = Profile(userName: "Aiko")
        let first = try await ShakeDevice(profile: profile, options: options("aiko"))
        await #expect(throws: ShakeError.folderInUse(folder.path + "/aiko")) {
            try await ShakeDevice(profile: profile, options: options("aiko"))
        }
        await first.stop()
        for await _ in first.events {}
        try await ShakeDevice(profile: profile, options: options("aiko")).stop()
    }

    @Test func aDeviceNeedsAProfileUnlessItOnlyReceives() async throws {
        var options = options("nobody")
        let giving = options
        await #expect(throws: ShakeError.card(.noCard)) { try await ShakeDevice(options: giving) }
        options.share = []
        try await ShakeDevice(options: options).stop()
    }
}
